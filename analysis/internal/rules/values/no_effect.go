package values

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

var _ = Family.Add(&rules.Rule{
	ID:       "values-no-effect",
	Severity: model.Note,
	Summary:  "A Helm value changed, and no rendered object did.",
	Why:      "The value belongs to a feature that is switched off, or other values override it. Merging changes nothing in the cluster.",
	Remedy:   "Switch the feature on, or change the value where it wins. Nothing needs doing if the value is there for later.",
	Example: exampleChart + `
-- chart/values-prod.yaml --
 metrics:
-  port: 9100
+  port: 9102
`,
	Transition: true,
	YieldsTo:   []string{"values-dotted-key", "values-unknown-key", "values-type", "latent-render-failure"},
	Requires:   []rules.Requirement{whatif.Charts, whatif.Values},
	Check:      checkEffects,
})

func checkEffects(pass *rules.Pass) {
	changed := map[string]bool{}
	for _, change := range pass.Changes {
		changed[change.Either().Unit] = true
	}
	// Values that several releases share have an effect if they have one anywhere.
	var idle []whatif.Pair
	busy := map[string]bool{}
	for _, pair := range whatif.New(pass).Reached() {
		if pair.Before != nil && pair.Before.Unit.Stop == nil && pair.After.Unit.Stop == nil && !changed[pair.After.Unit.ID] {
			idle = append(idle, pair)
			continue
		}
		busy[written{release: pair.After}.place()] = true
		for i := range pair.After.Layers {
			busy[written{release: pair.After, layer: &pair.After.Layers[i]}.place()] = true
		}
	}
	for _, pair := range idle {
		if pair.After.Incomplete != "" || pair.After.Describe() == nil {
			continue
		}
		for _, w := range writtenFor(pair.After) {
			if busy[w.place()] {
				continue
			}
			if keys := editedKeys(w, pair.Before); len(keys) > 0 {
				pass.Report(model.Problem{At: w.subject(keys[0]), Message: idleMessage(w, keys)})
			}
		}
	}
}

// editedKeys lists the keys that got a value which the release did not have, and that no other rule speaks of.
func editedKeys(w written, before *whatif.Release) []object.Path {
	formerly := formerValues(w, before)
	var keys []object.Path
	w.values.Walk(func(node object.Node) bool {
		if node.IsMap() {
			return true
		}
		key := node.Path()
		was := before.Values().At(key)
		same := func(old object.Node) bool { return string(old.JSON()) == string(node.JSON()) }
		switch {
		case !w.sets(key) || !node.AllKnown() || isBlank(node) || same(was) || w.areDefaults() && !was.Written():
		case slices.ContainsFunc(formerly, func(old written) bool { return same(old.values.At(key)) }):
		case slices.ContainsFunc(formerly, func(old written) bool { return isRenamed(old, w, node) }):
		case ignores(w.release, key) && !wasStray(before, key):
		default:
			keys = append(keys, key)
		}
		return false
	})
	return keys
}

// formerValues lists what base had in the same place, or in one that is gone and so may have moved here.
func formerValues(w written, before *whatif.Release) []written {
	now := writtenFor(w.release)
	return slices.DeleteFunc(writtenFor(before), func(old written) bool {
		return old.place() != w.place() && slices.ContainsFunc(now, func(kept written) bool { return kept.place() == old.place() })
	})
}

// isRenamed reports whether the value stood under a key that is gone, and that the chart read then.
func isRenamed(old, now written, value object.Node) bool {
	renamed := false
	old.values.Walk(func(node object.Node) bool {
		if key := node.Path(); !node.IsMap() && !now.values.At(key).Written() && string(node.JSON()) == string(value.JSON()) {
			renamed = renamed || !wasStray(old.release, key)
		}
		return node.IsMap()
	})
	return renamed
}

func idleMessage(w written, keys []object.Path) string {
	key, values := keys[0], w.release.Values()
	subject := quoted(key)
	if len(keys) > 1 {
		subject = fmt.Sprintf("%s and %d more", subject, len(keys)-1)
	}
	message := fmt.Sprintf("%s changed, and chart %s renders the same objects as before", subject, chartName(w.release))
	switch {
	case ignores(w.release, key):
		return message + ": it never reads that key."
	case string(values.At(key).JSON()) != string(w.values.At(key).JSON()):
		return message + ": other values of the release override it."
	}
	for length := range key {
		if flag := values.At(key[:length]).Get("enabled"); flag.Value == false && !flag.Path().HasPrefix(key) {
			return message + ": " + quoted(flag.Path()) + " is false."
		}
	}
	return message + "."
}
