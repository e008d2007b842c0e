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

// unreadKey is a key that is written, and that no template can read.
type unreadKey struct {
	valueSet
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
		// A lookup by a computed name reaches this key, but reads none of the keys under it.
		onlyPassed := !inner.Named && !inner.Whole() && !inner.Tested() && len(inner.Names()) > 0 &&
			!field.IsList() && !readsAny(inner, field.Keys())
		switch {
		case object.HasPlaceholder(name):
		case !inner.Read() || onlyPassed:
			found = append(found, field)
		default:
			found = append(found, unread(field, inner)...)
		}
	}
	return found
}

// newUnreadKeys lists the keys that the chart ignores at head, and that base did not have or did read.
func newUnreadKeys(pair whatif.Pair) []unreadKey {
	chart := pair.After.Describe()
	if chart == nil {
		return nil
	}
	var found []unreadKey
	for _, w := range append(valueSetsOf(pair.After), fetchedValueSets(pair)...) {
		for _, node := range unread(w.values, chart.Root.View()) {
			if key := node.Path(); w.sets(key) && !wasUnread(pair.Before, key) {
				found = append(found, unreadKey{w, node})
			}
		}
	}
	return found
}

// wasUnread reports whether base had the key, and is not known to have read it.
func wasUnread(before *whatif.Release, key object.Path) bool {
	if !before.Has(key) {
		return false
	}
	if before.Describe() == nil {
		return true
	}
	// A chart that passes all its values on at once could read any key, which is no proof that it read this one.
	root := before.Describe().Root.View()
	return ignores(before, key) || (root.Whole() && !viewAt(root, key).Named)
}

// oldDefault reports whether a local chart had the key among its defaults at base. It is for a new release,
// which has no base of its own to compare with.
func (s unreadKey) oldDefault(base model.Revision) bool {
	content, err := base.Tree().ReadFile(s.file())
	return s.areDefaults() && err == nil && object.FirstDocument(content).At(s.Path()).Written()
}

// ignores reports whether a key of the release's values is, or lies under, one that its chart cannot read.
func ignores(release *whatif.Release, key object.Path) bool {
	only := object.Wrap(map[string]any{key[0].Key: release.Values().Get(key[0].Key).Value})
	return slices.ContainsFunc(unread(only, release.Describe().Root.View()), func(node object.Node) bool {
		return key.HasPrefix(node.Path())
	})
}

// nested returns the path that a key with dots in it spells, if the chart has that path.
func (s unreadKey) nested() object.Path {
	names := strings.Split(s.Key(), ".")
	if len(names) < 2 || slices.Contains(names, "") {
		return nil
	}
	parent := parentOf(s.Path())
	nested, view := parent.Child(names...), viewAt(s.release.Describe().Root.View(), parent)
	if s.release.Defaults().At(nested).Written() ||
		(view.Child(names[0]).Named && viewAt(view, object.Keys(names...)).Read()) {
		return nested
	}
	return nil
}

// ignoredKeys remembers which keys a chart was seen to ignore, so that its many releases cost one trial.
type ignoredKeys map[keyOfChart]bool

type keyOfChart struct {
	chart *helm.Description
	key   string
}

// confirmed keeps the unread keys of one release whose removal leaves its objects as they are.
func (p ignoredKeys) confirmed(keys []unreadKey) []unreadKey {
	identity := func(s unreadKey) keyOfChart { return keyOfChart{s.release.Describe(), s.Path().String()} }
	changesNothing := func(keys ...unreadKey) bool {
		var settings []whatif.Setting
		for _, s := range keys {
			settings = append(settings, whatif.Setting{Key: s.Path()})
		}
		return keys[0].release.SameWith(settings...)
	}
	open := slices.DeleteFunc(slices.Clone(keys), func(s unreadKey) bool { return p[identity(s)] })
	all := len(open) > 1 && changesNothing(open...)
	for _, s := range open {
		p[identity(s)] = all || changesNothing(s)
	}
	return slices.DeleteFunc(keys, func(s unreadKey) bool { return !p[identity(s)] })
}
