package validity

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
)

// checkPassedOn warns of slips in the parts of a pod that a custom resource hands to its operator.
func checkPassedOn(pass *rules.Pass, finder *definitions.Finder, change model.Change) {
	o := change.After
	if change.OnlyMetadata() || !schema.Custom(o) || o.IsWorkload() || schema.Bundled(o.APIVersion, o.Kind) != nil {
		return
	}
	faults := schema.RequestsAboveLimits(o.Root())
	if slips := schema.CheckFamiliar(o.Root()); len(slips) > 0 && finder.CRD(o) == nil {
		faults = append(faults, slips...)
	}
	for _, fault := range faults {
		pass.Report(slipProblem(fault, model.Field(fault.At), "In `"+o.String()+"`", "its operator"))
	}
}

// checkUnrenderedValues does the same for the values of the charts that are out of reach.
func checkUnrenderedValues(pass *rules.Pass) {
	for _, sides := range pass.Units {
		u := sides.After
		if u == nil || u.Status() != unit.StatusSkipped {
			continue
		}
		for i := range u.Releases {
			for j := range u.Releases[i].Layers {
				checkLayer(pass, u.ID, &u.Releases[i], &u.Releases[i].Layers[j])
			}
		}
	}
}

func checkLayer(pass *rules.Pass, unitID string, release *unit.Release, layer *unit.Layer) {
	if layer.Secret {
		return
	}
	values, where := object.WrapJSON(layer.Values), "In the values of `"+release.Name+"`"
	for _, fault := range append(schema.RequestsAboveLimits(values), schema.CheckFamiliar(values)...) {
		pass.Report(slipProblem(fault, model.Value(unitID, release, layer, fault.At.Path()), where, "the chart"))
	}
	for at, image := range rules.ImagesIn(layer) {
		written := values.At(at[:len(at)-1]).Get("repository")
		if !written.Exists() {
			continue
		}
		if reason, flaw := schema.CheckImage(object.Wrap(image)); reason != "" && flaw == schema.Malformed {
			fault := schema.Fault{At: written, Code: "image", Text: "gives no image reference: " + reason}
			if ofName, _ := schema.CheckImage(written); ofName == "" {
				fault.At = values.At(at)
			}
			pass.Report(slipProblem(fault, model.Value(unitID, release, layer, fault.At.Path()), where, "the chart"))
		}
	}
}

func slipProblem(fault schema.Fault, at model.Subject, where, reader string) model.Problem {
	problem := model.Problem{
		Severity: model.Warning, At: at, Key: "passed on " + fault.Code,
		Message: fmt.Sprintf("%s, %s %s. That holds if %s passes it on to a pod, as is usual.",
			where, schema.Name(fault.At.Path()), fault.Text, reader),
	}
	if len(fault.MeantPaths) == 1 {
		hint, title := describeMove(at.Field, fault.MeantPaths)
		problem.Message += " " + hint
		problem.Fixes = model.FixBy(title, model.Edit{Op: model.Move, At: at, To: fault.MeantPaths[0]})
	} else if fault.Value != nil {
		problem.Fixes = model.FixBy(describeValue(fault), model.Edit{Op: model.Set, At: at, Value: fault.Value})
	}
	return problem
}
