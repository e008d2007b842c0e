package validity

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

func imagesOf(o *object.Object) []object.Node {
	images := o.PodTemplate().Find("spec.volumes[].image.reference")
	for _, container := range o.Containers() {
		images = append(images, container.Get("image"))
	}
	return images
}

// checkImages reports the image references that the API server takes and the kubelet cannot parse.
func checkImages(pass *rules.Pass, c candidate) {
	o := c.After
	for _, image := range imagesOf(o) {
		reason, flaw := schema.CheckImage(image)
		if reason == "" || !pass.Runs(o) || hasImageTrigger(o) {
			continue
		}
		problem := model.Problem{
			At: model.Field(image), Key: "image",
			Message: fmt.Sprintf("In `%s`, %s is no image reference: %s. Its pods will not start.",
				o.ID, schema.Quote(image), reason),
		}
		was := c.Before.Root().At(image.Path())
		oldReason, _ := schema.CheckImage(was)
		worked := was.Str() != "" && was.Known() && oldReason == ""
		switch own := pass.Head.Unit(o.Unit); {
		case flaw == schema.Token && !worked && !c.way.Applier.Known():
			continue
		case flaw == schema.Token, own == nil:
			problem.Severity = model.Warning
			problem.Message += " That holds unless something replaces it first."
		case flaw == schema.Blank && !worked && awaitsImage(pass, own, c):
			pass.Note("An image of `" + o.String() + "` was not checked: it waits for a value.")
			continue
		}
		pass.Report(problem)
	}
}

// hasImageTrigger reports whether OpenShift writes the object's images.
func hasImageTrigger(o *object.Object) bool {
	return o.Annotation("image.openshift.io/triggers") != "" ||
		len(o.Root().Find("spec.triggers[].imageChangeParams")) > 0
}

// awaitsImage reports whether a blank is left for whoever deploys the unit: it is a chart that nothing in git
// installs, or it had such a blank at base too.
func awaitsImage(pass *rules.Pass, own *unit.Rendered, c candidate) bool {
	if own.Kind == unit.KindHelm && !c.way.Applier.Known() {
		return true
	}
	before := pass.Base.Unit(own.ID)
	return !pass.Audit && before != nil && slices.ContainsFunc(before.Objects, func(old *object.Object) bool {
		return slices.ContainsFunc(imagesOf(old), func(image object.Node) bool {
			_, flaw := schema.CheckImage(image)
			return flaw == schema.Blank
		})
	})
}

// checkAmounts reports the amounts of memory and storage that the API server takes, and that are a few bytes.
func checkAmounts(pass *rules.Pass, c candidate) {
	for _, amount := range schema.TinyAmounts(c.After) {
		if c.way.Handling.Ignored != "" || credential.InField(amount.At) {
			continue
		}
		at := model.Field(amount.At)
		problem := model.Problem{
			Severity: model.Warning, At: at, Key: "amount",
			Message: fmt.Sprintf("In `%s`, %s is %s, which means %s bytes.", c.After.ID, schema.Name(at.Field),
				schema.Quote(amount.At), strconv.FormatFloat(amount.Bytes, 'f', -1, 32)),
		}
		if amount.Fatal {
			problem.Severity = model.Error
			problem.Message += " No container can start with that."
		}
		if amount.Meant != "" {
			problem.Message += " Did you mean `" + amount.Meant + "`?"
			problem.Fixes = model.FixBy("Write `"+amount.Meant+"`",
				model.Edit{Op: model.Set, At: at, Value: amount.Meant})
		}
		pass.Report(problem)
	}
}
