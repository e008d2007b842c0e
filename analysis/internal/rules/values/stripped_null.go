package values

import (
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// reportStrippedNulls reports each new null in a valuesObject that is dropped before Helm can see it.
func reportStrippedNulls(pass *rules.Pass) {
	renderer := whatif.New(pass)
	for _, sides := range pass.Units {
		if sides.After == nil {
			continue
		}
		old := strippedNulls(sides.Before)
		for _, null := range strippedNulls(sides.After) {
			_, key := splitAtValues(null)
			isSame := func(was object.Node) bool { _, wasKey := splitAtValues(was); return slices.Equal(wasKey, key) }
			if !slices.ContainsFunc(old, isSame) && !movedHere(pass, sides, null) {
				reportNull(pass, null, renderer.Releases(pass.Head, sides.After))
			}
		}
	}
}

// strippedNulls looks at a unit's owner, or at the ApplicationSet that makes it.
func strippedNulls(u *unit.Rendered) []object.Node {
	if u == nil || u.Parent == nil || u.Generator {
		return nil
	}
	written := u.Unit
	if written.Parent.Generator && written.Parent.Owner != nil {
		written = written.Parent
	}
	if written.Parent == nil {
		return argocd.StrippedNulls(written.Owner, unit.Applier{})
	}
	return argocd.StrippedNulls(written.Owner, written.Parent.Applier)
}

// movedHere reports whether a new unit has a null that base had in the same file, as when an Application is renamed.
func movedHere(pass *rules.Pass, sides model.UnitChange, null object.Node) bool {
	return sides.Before == nil && slices.ContainsFunc(pass.Changes, func(change model.Change) bool {
		old := change.Before
		return old != nil && old.Origin.Path == null.Object.Origin.Path &&
			old.Root().At(null.Path()).Written() && !old.Root().At(null.Path()).Exists()
	})
}

// splitAtValues gives the valuesObject that holds a null, and the null's key in it.
func splitAtValues(null object.Node) (values object.Node, key object.Path) {
	field := null.Path()
	end := slices.IndexFunc(field, func(step object.Step) bool { return step.Key == "valuesObject" }) + 1
	return null.Object.Root().At(field[:end]), field[end:]
}

func reportNull(pass *rules.Pass, null object.Node, releases []*whatif.Release) {
	values, key := splitAtValues(null)
	how := "is applied client-side, which drops it"
	if null.Object.Kind == "ApplicationSet" {
		how = "drops it from its template"
	}
	problem := model.Problem{
		Message: fmt.Sprintf("The null at %s never reaches Helm: %s %s.", quoted(key), null.Object.Title(), how),
		At:      model.Field(null), Key: "null is dropped", Group: null.Object.String(),
	}
	switch {
	case slices.ContainsFunc(releases, func(r *whatif.Release) bool { return r.Values().At(key).Exists() }):
		problem.Severity = model.Warning
		problem.Message += " The value that it should remove stays."
	case !slices.ContainsFunc(releases, func(r *whatif.Release) bool { return r.Describe() == nil }):
		// There is nothing for it to remove.
		return
	}
	problem.Message += " Write the values as text, under `values: |`."
	field := values.Path()
	asText := null.Object.Root().At(field[:len(field)-1]).Get("values")
	if text, err := yaml.Marshal(values.Value); err == nil && !asText.Written() {
		problem.Fixes = model.FixBy("Write the values as text",
			model.Edit{Op: model.Set, At: model.Field(asText), Value: string(text)},
			model.Edit{Op: model.Delete, At: model.Field(values)})
	}
	pass.Report(problem)
}
