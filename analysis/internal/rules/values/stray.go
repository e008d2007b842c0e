package values

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// stray is a key that is written, and that no template can read.
type stray struct {
	written
	object.Node
}

// unread lists the outermost keys under a value that the chart cannot get to.
func unread(node object.Node, view usage.View) []object.Node {
	// A map that the chart takes for a scalar is a matter of type, not of keys.
	if view.Whole() || len(view.Names()) == 0 {
		return nil
	}
	var found []object.Node
	for _, item := range node.Items() {
		found = append(found, unread(item, view.Child(usage.Any))...)
	}
	for name, field := range node.Fields() {
		inner := view.Child(name)
		below := unread(field, inner)
		// Some lookup by a computed name gets here, but finds nothing that it wants.
		onlyPassed := !inner.Named && !inner.Whole() && !inner.Tested() && len(inner.Names()) > 0 && !field.IsList() &&
			!slices.ContainsFunc(field.Keys(), func(name string) bool { return inner.Child(name).Read() })
		switch {
		case object.HasPlaceholder(name):
		case !inner.Read() || onlyPassed:
			found = append(found, field)
		default:
			found = append(found, below...)
		}
	}
	return found
}

// newStrays lists the keys that the chart ignores at head, and that base did not have or did read.
func newStrays(pair whatif.Pair) []stray {
	chart := pair.After.Describe()
	if chart == nil {
		return nil
	}
	var found []stray
	for _, w := range writtenFor(pair.After) {
		for _, node := range unread(w.values, chart.Root.View()) {
			if key := node.Path(); w.sets(key) && !wasStray(pair.Before, key) {
				found = append(found, stray{w, node})
			}
		}
	}
	return found
}

// wasStray reports whether base had the key, and is not known to have read it.
func wasStray(before *whatif.Release, key object.Path) bool {
	if before == nil || !before.Values().At(key).Written() {
		return false
	}
	if before.Describe() == nil {
		return true
	}
	// A chart that took all its values at once could get to the key, which does not show that it did.
	root := before.Describe().Root.View()
	return ignores(before, key) || root.Whole() && !viewAt(root, key).Named
}

// oldDefault reports whether the key was among a local chart's defaults before the change brought a further release of that chart.
func (s stray) oldDefault(base model.Revision) bool {
	content, err := base.Tree().ReadFile(s.file())
	documents, _ := object.Documents(content)
	return s.areDefaults() && err == nil && len(documents) > 0 && object.WrapJSON(documents[0].JSON).At(s.Path()).Written()
}

// ignores reports whether a key of the release's values is, or lies under, one that its chart cannot read.
func ignores(release *whatif.Release, key object.Path) bool {
	only := object.Wrap(map[string]any{key[0].Key: release.Values().Get(key[0].Key).Value})
	return slices.ContainsFunc(unread(only, release.Describe().Root.View()), func(node object.Node) bool { return key.HasPrefix(node.Path()) })
}

// nested is the path that a key with dots in it spells, if the chart has that path.
func (s stray) nested() object.Path {
	return spelledPath(s.release.Describe(), s.Path())
}

func spelledPath(chart *helm.Description, key object.Path) object.Path {
	names := strings.Split(key[len(key)-1].Key, ".")
	if len(names) < 2 || slices.Contains(names, "") {
		return nil
	}
	parent := parentOf(key)
	nested := parent.Child(names...)
	first := viewAt(chart.Root.View(), parent.Child(names[0]))
	if object.Wrap(chart.Defaults).At(nested).Written() || first.Named && viewAt(chart.Root.View(), nested).Read() {
		return nested
	}
	return nil
}

// proofs remembers which keys a chart was seen to ignore, so that its many releases cost one trial.
type proofs map[provenKey]bool

type provenKey struct {
	chart *helm.Description
	key   string
}

// confirmed keeps the strays of one release whose removal leaves its objects as they are.
func (p proofs) confirmed(strays []stray) []stray {
	identity := func(s stray) provenKey { return provenKey{s.release.Describe(), s.Path().String()} }
	changesNothing := func(strays ...stray) bool {
		var settings []whatif.Setting
		for _, s := range strays {
			settings = append(settings, whatif.Setting{Key: s.Path()})
		}
		effects, rendered := strays[0].release.Vary(settings...)
		return rendered && len(effects) == 0
	}
	open := slices.DeleteFunc(slices.Clone(strays), func(s stray) bool { return p[identity(s)] })
	all := len(open) > 1 && changesNothing(open...)
	for _, s := range open {
		p[identity(s)] = all || changesNothing(s)
	}
	return slices.DeleteFunc(strays, func(s stray) bool { return !p[identity(s)] })
}
