package values

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// reportLooseFields explains a release that fails because an entry's field is written beside the entries,
// as route.hostnames for route.main.hostnames. Helm's own error names neither key.
func reportLooseFields(pass *rules.Pass, renderer *whatif.Renderer) {
	for _, pair := range renderer.Reached() {
		release := pair.After
		if release.Unit.Status() != unit.StatusFailed || release.Describe() == nil {
			continue
		}
		var loose []unreadKey
		var keys []object.Path
		for _, w := range valueSetsOf(release) {
			for _, node := range looseFields(w.values, release.Defaults(), release.Describe().Root.View()) {
				if w.sets(node.Path()) {
					loose, keys = append(loose, unreadKey{w, node}), append(keys, node.Path())
				}
			}
		}
		if len(loose) == 0 || release.Render().Stop == nil || release.RenderWithout(keys...).Stop != nil {
			continue
		}
		for _, s := range loose {
			pass.Report(s.withGuess(model.Problem{
				At: s.keySubject(s.Path()),
				Message: fmt.Sprintf("Chart %s takes each key under %s for the name of an entry, so it fails on %s.",
					chartName(release), quoted(parentOf(s.Path())), quoted(s.Path())),
			}, s.inEntries()))
		}
	}
}

// looseFields lists the values that are not maps, and lie in a map whose entries have a field of the same name.
func looseFields(given, defaults object.Node, view usage.View) []object.Node {
	var found []object.Node
	for name, field := range given.Fields() {
		switch inner := view.Child(name); {
		case field.IsMap():
			found = append(found, looseFields(field, defaults.Get(name), inner)...)
		case len(given.Path()) > 0 && !inner.Named && !defaults.Get(name).Written() &&
			view.Child(usage.Any).Child(name).Named:
			found = append(found, field)
		}
	}
	return found
}

// inEntries guesses which entry a loose field belongs to.
func (s unreadKey) inEntries() guess {
	parent := parentOf(s.Path())
	var candidates []chartKey
	for name, entry := range s.release.Values().At(parent).Fields() {
		if key := parent.Child(name, s.Key()); entry.IsMap() {
			candidates = append(candidates, chartKey{path: key, byDefault: s.release.Defaults().At(key)})
		}
	}
	if len(candidates) == 1 && !s.values.At(candidates[0].path).Written() {
		return guess{keys: []object.Path{candidates[0].path}, sure: true}
	}
	return guess{keys: (&guesser{given: s.values}).likeliest(s.Node, candidates, func(chartKey) int { return 1 })}
}
