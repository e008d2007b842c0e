package references

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config/spelling"
)

var _ = Family.Add(&rules.Rule{
	ID:       "dangling-reference",
	Severity: model.Error,
	Summary:  "An object names another that is gone, or a key or port that it does not have.",
	Why: "The API server accepts a reference to nothing. The fault shows later: the next pod does not start, a route answers 503, " +
		"a release waits for its source. A target that git never had may be made by hand, so that is a warning, and only when something like it exists.",
	Remedy: "Correct the name, or keep the target until nothing refers to it. Mark a reference that can do without it `optional: true`.",
	Example: `
-- shop/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata:
-  name: settings
+  name: shop-settings
-- shop/pod.yaml --
 apiVersion: v1
 kind: Pod
 metadata: {name: shop}
 spec:
   containers:
     - name: shop
       image: shop:1.4.0
       envFrom:
         - configMapRef: {name: settings}
`,
	Fixes:      true,
	Transition: true,
	SinceBase:  true,
	YieldsTo:   []string{"render-failed"},
	Check: func(pass *rules.Pass) {
		checkReferences(pass)
		checkTargetPorts(pass)
	},
})

// need is one thing that a reference asks for: its target, or a key or port of it.
type need struct {
	cluster string
	target  object.ID
	part    string
}

func partsOf(ref reference.Reference) []object.Node {
	return slices.DeleteFunc(append([]object.Node{ref.Port}, ref.Keys...), func(part object.Node) bool { return part.Scalar() == "" || !part.Known() })
}

func needsOf(ref reference.Reference) []need {
	needs := []need{{cluster: ref.Name.Object.Cluster, target: ref.Target}}
	for _, part := range partsOf(ref) {
		needs = append(needs, need{ref.Name.Object.Cluster, ref.Target, part.Scalar()})
	}
	return needs
}

// checkReferences looks at the references that are new, and at those whose target lost something.
func checkReferences(pass *rules.Pass) {
	old := map[need]bool{}
	for _, change := range pass.Changes {
		if change.Before == nil {
			continue
		}
		for _, ref := range reference.From(change.Before) {
			for _, n := range needsOf(ref) {
				old[n] = old[n] || !ref.Optional
			}
		}
	}
	isNew := func(n need) bool { return !old[n] }
	for o := range pass.Changed() {
		for _, ref := range reference.From(o) {
			if slices.ContainsFunc(needsOf(ref), isNew) {
				checkReference(pass, ref, isNew)
			}
		}
	}
	referring := map[[2]string]map[string][]reference.Reference{}
	for _, change := range pass.Changes {
		if change.Before == nil || !losesSomething(change) {
			continue
		}
		lost := provided(change.Before)
		key := [2]string{change.Before.Cluster, lost.Kind}
		if referring[key] == nil {
			referring[key] = referencesByName(pass.Head.Cluster(change.Before.Cluster), lost.Kind)
		}
		for _, ref := range referring[key][lost.Name] {
			if sameTarget(ref.Target, lost) {
				checkReference(pass, ref, func(need) bool { return false })
			}
		}
	}
}

func referencesByName(cluster model.Inventory, kind string) map[string][]reference.Reference {
	byName := map[string][]reference.Reference{}
	for _, referrer := range cluster.List(reference.Referrers(kind)...) {
		for _, ref := range reference.From(referrer) {
			byName[ref.Target.Name] = append(byName[ref.Target.Name], ref)
		}
	}
	return byName
}

func losesSomething(change model.Change) bool {
	if change.After == nil {
		return true
	}
	if provided(change.Before) != provided(change.After) && change.After.Origin.Unhashed == "" {
		return true
	}
	before, wasComplete := offers(change.Before)
	after, complete := offers(change.After)
	return complete && (!wasComplete || slices.ContainsFunc(before, func(name string) bool { return !slices.Contains(after, name) }))
}

func checkReference(pass *rules.Pass, ref reference.Reference, isNew func(need) bool) {
	referrer := ref.Name.Object
	// cert-manager makes the Secret that an annotated Ingress or Gateway names.
	issued := ref.Target.Kind == "Secret" && bytes.Contains(referrer.Get("metadata", "annotations").JSON(), []byte("cert-manager.io/"))
	if ref.Optional || issued || builtIn(ref.Target) {
		return
	}
	switch found := providers(pass.Head, referrer, ref.Target); {
	case len(found) == 1:
		checkParts(pass, ref, found[0], isNew)
	case len(found) > 1:
	case reportGone(pass, ref):
	case isNew(needsOf(ref)[0]):
		if like, exists := findLookalike(pass.Head.Cluster(referrer.Cluster), ref); exists && !refersTo(referrer, provided(like.provider)) {
			pass.Report(model.Problem{
				Severity: model.Warning,
				Message: fmt.Sprintf("%s names %s `%s`, which is not in git, though %s is. Unless something else makes it, %s.%s",
					titled(referrer), ref.Target.Kind, ref.Target.Name, like.how, consequence(ref), like.hint),
				At: model.Field(ref.Name), Fixes: like.fixes,
			})
		}
	}
}

func refersTo(referrer *object.Object, target object.ID) bool {
	return target.Group != "source.toolkit.fluxcd.io" && slices.ContainsFunc(reference.From(referrer), func(ref reference.Reference) bool { return ref.Target == target })
}

func consequence(ref reference.Reference) string {
	switch referrer := ref.Name.Object; {
	case referrer.PodTemplate().Exists() && ref.Blocking:
		return "its next pod cannot start"
	case referrer.PodTemplate().Exists():
		return "its next pod cannot pull its image"
	case ref.Target.Kind == "Service" || ref.Target.Kind == "Gateway":
		return "its traffic goes nowhere"
	case strings.HasSuffix(ref.Target.Kind, "Role"):
		return "it grants nothing"
	}
	return "it cannot become ready"
}

// reportGone reports a target that base had, and says whether there was one.
func reportGone(pass *rules.Pass, ref reference.Reference) bool {
	referrer := ref.Name.Object
	i := slices.IndexFunc(pass.Changes, func(change model.Change) bool {
		return change.Before != nil && change.Before.Cluster == referrer.Cluster && sameTarget(provided(change.Before), ref.Target)
	})
	if i < 0 || madeInAnotherWay(pass, ref) {
		return i >= 0
	}
	gone := pass.Changes[i].Before
	problem := model.Problem{
		Message: fmt.Sprintf("%s `%s` is gone, and %s still names it, so %s.", ref.Target.Kind, ref.Target.Name, titled(referrer), consequence(ref)),
		At:      model.Field(ref.Name), Also: []model.Subject{model.Field(gone.Get("metadata", "name")).AtBase()},
	}
	for _, change := range pass.Changes {
		if o := change.After; o != nil && o.Unit == gone.Unit && (change.Before == nil || change.Before == gone) && provided(o).Kind == ref.Target.Kind && o.Namespace == gone.Namespace {
			name := provided(o).Name
			problem.Fixes = append(problem.Fixes, model.FixBy(fmt.Sprintf("Refer to `%s`", name), model.Edit{Op: model.Replace, At: problem.At, Old: ref.Target.Name, New: name})...)
		}
	}
	if len(problem.Fixes) > 1 {
		problem.Fixes = nil
	}
	unseen := pass.Head.Cluster(referrer.Cluster).Unseen(ref.Target.Kind)
	if i := slices.IndexFunc(pass.Units, func(u model.UnitChange) bool { return slices.Contains(unseen, u.After) && mayProvide(u, ref.Target) }); i >= 0 {
		problem.Severity = model.Warning
		problem.Message += fmt.Sprintf(" That is, unless `%s` now brings it, which did not render.", pass.Units[i].After.ID)
	}
	pass.Report(problem)
	return true
}

// mayProvide is false for Flux's sources, which no chart is expected to bring.
func mayProvide(u model.UnitChange, target object.ID) bool {
	return target.Group != "source.toolkit.fluxcd.io" && (target.Namespace == "" || u.After.Namespace == "" || u.After.Namespace == target.Namespace)
}

// madeInAnotherWay reports whether the change adds a custom resource that can be taken to make the target.
func madeInAnotherWay(pass *rules.Pass, ref reference.Reference) bool {
	name := ref.Target.Name
	return ref.Target.Group == "" && slices.ContainsFunc(pass.Changes, func(change model.Change) bool {
		o := change.After
		if change.Before != nil || !mayBeOperated(o) || o.Cluster != ref.Name.Object.Cluster || refersTo(o, ref.Target) {
			return false
		}
		return o.Name == name || strings.HasPrefix(name, o.Name+"-") || bytes.Contains(o.Get("spec").JSON(), []byte(strconv.Quote(name)))
	})
}

func checkParts(pass *rules.Pass, ref reference.Reference, provider *object.Object, isNew func(need) bool) {
	referrer := ref.Name.Object
	offered, complete := offers(provider)
	for _, part := range partsOf(ref) {
		name := part.Scalar()
		if !complete || slices.Contains(offered, name) {
			continue
		}
		var lost []string
		problem := model.Problem{At: model.Field(part), Also: []model.Subject{model.Object(provider)}}
		if before := providers(pass.Base, referrer, ref.Target); len(before) > 0 {
			had, wasComplete := offers(before[0])
			if wasComplete && !slices.Contains(had, name) && !isNew(need{referrer.Cluster, ref.Target, name}) {
				continue
			}
			lost = without(offered, had)
		}
		noun, outcome := "key", consequence(ref)
		if ref.Target.Kind == "Service" {
			noun = "port"
		} else if part.Key() == "subPath" {
			outcome = "its next pod finds an empty folder where the file should be"
		}
		problem.Message = fmt.Sprintf("%s needs the %s `%s` of %s `%s`, which does not have it, so %s.", titled(referrer), noun, name, ref.Target.Kind, ref.Target.Name, outcome)
		problem.Fixes = partFixes(part, offered, lost)
		pass.Report(problem)
	}
}

// partFixes proposes the near name, or else the only one that is new, or else a Service's only port.
func partFixes(part object.Node, offered, gained []string) []model.Fix {
	_, numeric := part.Int()
	alike := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, err := strconv.Atoi(name); return (err == nil) != numeric })
	}
	meant := ""
	if candidates := alike(gained); len(candidates) == 1 {
		meant = candidates[0]
	} else if candidates = alike(offered); numeric && len(candidates) == 1 {
		meant = candidates[0]
	} else if !numeric {
		meant = spelling.Nearest(part.Scalar(), candidates)
	}
	if meant == "" {
		return nil
	}
	return model.FixBy(fmt.Sprintf("Use `%s`", meant), model.Edit{Op: model.Replace, At: model.Field(part), Old: part.Scalar(), New: meant})
}
