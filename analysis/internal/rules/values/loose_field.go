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
		chart := release.Describe()
		var loose []stray
		var keys []object.Path
		for _, w := range writtenFor(release) {
			for _, node := range looseFields(w.values, object.Wrap(chart.Defaults), chart.Root.View()) {
				if w.sets(node.Path()) {
					loose, keys = append(loose, stray{w, node}), append(keys, node.Path())
				}
			}
		}
		if len(loose) == 0 || release.Render().Stop == nil || release.RenderWithout(keys...).Stop != nil {
			continue
		}
		for _, s := range loose {
			pass.Report(s.advised(model.Problem{
				At: s.keySubject(s.Path()),
				Message: fmt.Sprintf("Chart %s takes each key under %s for the name of an entry, so it fails on %s.",
					chartName(release), quoted(parentOf(s.Path())), quoted(s.Path())),
			}, s.inEntries()))
		}
	}
}

// looseFields lists the values that are no maps, in a map whose entries have a field of that name.
func looseFields(given, defaults object.Node, view usage.View) []object.Node {
	var found []object.Node
	for name, field := range given.Fields() {
		switch inner := view.Child(name); {
		case field.IsMap():
			found = append(found, looseFields(field, defaults.Get(name), inner)...)
		case len(given.Path()) > 0 && !inner.Named && !defaults.Get(name).Written() && view.Child(usage.Any).Child(name).Named:
			found = append(found, field)
		}
	}
	return found
}

// inEntries guesses which entry a loose field belongs to.
func (s stray) inEntries() guess {
	parent := parentOf(s.Path())
	defaults := object.Wrap(s.release.Describe().Defaults)
	var places []realKey
	for name, entry := range s.release.Values().At(parent).Fields() {
		if key := parent.Child(name, s.Key()); entry.IsMap() {
			places = append(places, realKey{path: key, standard: defaults.At(key)})
		}
	}
	if len(places) == 1 && !s.values.At(places[0].path).Written() {
		return guess{keys: []object.Path{places[0].path}, sure: true}
	}
	return guess{keys: (&guesser{given: s.values}).likeliest(s.Node, places, func(realKey) int { return 1 })}
}
