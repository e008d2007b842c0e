package validity

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// withoutUnfinished drops the faults that only mean that an object is incomplete, if a patch, an overlay or a
// chart's user will complete it. Unknown fields and wrong types are kept.
func withoutUnfinished(pass *rules.Pass, c candidate, faults []schema.Fault) []schema.Fault {
	o := c.After
	if len(faults) == 0 {
		return nil
	}
	if o.Origin.Fragment {
		return wrongInAPatch(faults)
	}
	own := pass.Head.Unit(o.Unit)
	if own != nil && own.Owner == nil && own.Kind == unit.KindKustomize && pass.Head.Cluster(o.Cluster).Standalone() {
		faults = slices.DeleteFunc(faults, awaitsNamespace)
	}
	if own == nil {
		return faults
	}
	if !isFragment(pass, own, c, faults) && !awaitsValues(pass, own, o, faults) {
		return faults
	}
	pass.Note("Only the fields and types of `" + o.String() + "` were checked: " +
		"it is part of an object, or waits for values.")
	return wrongInAPatch(faults)
}

// wrongInAPatch keeps the faults that nothing merged with the object could mend.
func wrongInAPatch(faults []schema.Fault) []schema.Fault {
	faults = slices.DeleteFunc(faults, isFineInAPatch)
	for i := range faults {
		faults[i].Leaves = nil
	}
	return faults
}

// isFineInAPatch is true of every fault but an unknown field or a wrong type.
// It is also true of directives such as `$patch` and `$retainKeys`.
func isFineInAPatch(fault schema.Fault) bool {
	isDirective := func(step object.Step) bool { return strings.HasPrefix(step.Key, "$") }
	return !fault.Misshapen() || slices.ContainsFunc(fault.At.Path(), isDirective)
}

// awaitsNamespace reports whether a binding's subject lacks only the namespace that an overlay of its base gives it.
func awaitsNamespace(fault schema.Fault) bool {
	field := fault.At.Path()
	return fault.Missing() && len(field) == 3 && field[0].Key == "subjects" && field[2].Key == "namespace"
}

// essentialFields lists the fields whose absence suggests a patch, and not a whole object with a mistake.
var essentialFields = []string{"spec", "spec.selector", "spec.template", "spec.group", "spec.ports"}

// isFragment reports whether an object lacks an essential field, and is merged into one that exists.
func isFragment(pass *rules.Pass, own *unit.Rendered, c candidate, faults []schema.Fault) bool {
	lacksEssential := slices.ContainsFunc(faults, func(fault schema.Fault) bool {
		return fault.Missing() && slices.Contains(essentialFields, fault.At.Path().String())
	})
	switch o := c.After; {
	case !lacksEssential:
		return false
	case own.Applier.Known():
		return c.way.Handling.Partial
	case asksToBeMerged(o):
		return true
	default:
		return own.Owner == nil && own.Kind != unit.KindKustomize &&
			(isPatchFile(own, o) || wasPatch(pass, o.Origin.Path))
	}
}

// asksToBeMerged reports whether an object's annotations show an applier that git does not, and that merges it.
func asksToBeMerged(o *object.Object) bool {
	return strings.Contains(o.Annotation("argocd.argoproj.io/sync-options"), "ServerSideApply=true") ||
		strings.EqualFold(o.Annotation("kustomize.toolkit.fluxcd.io/ssa"), "merge")
}

// wasPatch reports whether the change moved a file away from the kustomization that read it.
func wasPatch(pass *rules.Pass, file string) bool {
	base, head := pass.Base.Tree(), pass.Head.Tree()
	return slices.ContainsFunc(pass.Files, func(old string) bool {
		return path.Base(old) == path.Base(file) && head.Stat(old) == tree.Missing &&
			base.Stat(file) == tree.Missing &&
			slices.ContainsFunc(pass.Base.Readers(old), func(u *unit.Rendered) bool {
				return u.Kind != unit.KindManifests
			})
	})
}

// isPatchFile goes by the file's name, or by a kustomization that a chart writes for a later build.
func isPatchFile(own *unit.Rendered, o *object.Object) bool {
	return strings.Contains(strings.ToLower(o.Origin.Path), "patch") ||
		slices.ContainsFunc(own.Objects, func(other *object.Object) bool {
			return other.Group == "kustomize.config.k8s.io"
		})
}

// awaitsValues reports whether a chart that nothing installs has left a blank where its user must give a value.
// In a chart that base had, an empty field is more likely the change's doing.
func awaitsValues(pass *rules.Pass, own *unit.Rendered, o *object.Object, faults []schema.Fault) bool {
	if own.Kind != unit.KindHelm || !pass.Head.Cluster(o.Cluster).Standalone() {
		return false
	}
	blankInName := strings.HasPrefix(o.Name, "-") || strings.HasSuffix(o.Name, "-")
	blankField := slices.ContainsFunc(faults, func(fault schema.Fault) bool {
		return fault.Missing() && fault.At.Written()
	})
	before := pass.Base.Unit(o.Unit)
	if before == nil {
		return blankInName || blankField
	}
	return blankInName && slices.ContainsFunc(before.Objects, func(old *object.Object) bool {
		return strings.Trim(old.Name, "-") != old.Name
	})
}
