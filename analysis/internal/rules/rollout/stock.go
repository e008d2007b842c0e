package rollout

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/delivery"
)

// asNoteIfStock makes a note of a problem that a vendor's object has as it comes, since no line of the repository
// brought it in. has looks for the problem in an object's twin, which the chart prints on its defaults beside others.
func asNoteIfStock(
	pass *rules.Pass, problem model.Problem, has func(twin *object.Object, beside []*object.Object) bool,
) model.Problem {
	if o := problem.At.Object; delivery.Vendors(o) && isStock(pass, o, has) {
		problem.Severity = model.Note
		problem.Message += " It comes so from its publisher."
	}
	return problem
}

func isStock(pass *rules.Pass, o *object.Object, has func(*object.Object, []*object.Object) bool) bool {
	u := pass.Head.Unit(o.Unit)
	if u == nil {
		return false
	}
	i := slices.IndexFunc(u.Releases, func(release unit.Release) bool { return release.Name == o.Origin.Release })
	if i < 0 {
		// Remote manifests have no defaults to compare with.
		return has(o, slices.DeleteFunc(slices.Clone(u.Objects), func(other *object.Object) bool {
			return !delivery.Vendors(other)
		}))
	}
	bare := u.Releases[i]
	bare.Layers, bare.SkipSchemaValidation = nil, true
	result := pass.Head.Render(u.Cluster, helm.Spec{Release: bare})
	// A chart that needs values does not show whose doing it is.
	return result.Stop != nil || slices.ContainsFunc(result.Objects, func(twin *object.Object) bool {
		return twin.Kind == o.Kind && twin.Origin.Template == o.Origin.Template && has(twin, result.Objects)
	})
}
