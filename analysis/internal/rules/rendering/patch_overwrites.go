package rendering

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "patch-overwrites",
	Severity: model.Warning,
	Summary:  "A Kustomize patch wipes what it was to add to, or undoes another patch.",
	Why: "A JSON patch's `add` on a map or list that exists replaces all of it. That is reported when the new value " +
		"has none of the old keys or names, unless it looks like a choice, as of a tag in place of a branch.\n\n" +
		"Of two merge patches in one kustomization that set a field of one object, the later wins. " +
		"That is reported when the change writes the value that is lost, or when a copied patch still has the old " +
		"name and leaves a new object unpatched.",
	Remedy: "Add each key by its own path, or an item with `/-`. To drop what is there, write `op: replace`. " +
		"Give each of two patches the name of its own object, or set the field in one of them only.",
	Example: `
-- shop/kustomization.yaml --
 resources:
   - settings.yaml
+patches:
+  - target:
+      kind: ConfigMap
+    patch: |
+      - op: add
+        path: /data
+        value: {LOG_LEVEL: debug}
-- shop/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: shop}
 data: {CURRENCY: EUR}
`,
	// A patch has no name to be known by on both sides, so the rule looks at base itself.
	Transition: true,
	Check: func(pass *rules.Pass) {
		head := newPatchReader(pass.Head)
		old := sync.OnceValue(func() oldPatches { return patchesAtBase(pass) })
		changes := map[string][]model.Change{}
		for _, change := range pass.Changes {
			if change.After != nil {
				changes[change.After.Unit] = append(changes[change.After.Unit], change)
			}
		}
		for _, u := range pass.Units {
			patches := head.patchesOf(u.After)
			if len(patches) == 0 || (u.Before != nil && u.Before.Stop != nil) {
				continue
			}
			reportWipes(pass, patches, changes[u.After.ID], old)
			reportUndone(pass, u.After, patches, changes[u.After.ID], old)
		}
	},
})

// oldPatches holds the patches of all reached units at base, so that one which only moved is not new.
type oldPatches []patchDocument

func patchesAtBase(pass *rules.Pass) (old oldPatches) {
	base := newPatchReader(pass.Base)
	for _, u := range pass.Units {
		for _, p := range base.patchesOf(u.Before) {
			old = append(old, p.documents...)
		}
	}
	return old
}

func reportWipes(pass *rules.Pass, patches []patch, changes []model.Change, old func() oldPatches) {
	for _, p := range patches {
		for _, d := range p.documents {
			for _, operation := range d.Items() {
				if !addsWhole(operation) {
					continue
				}
				for _, change := range changes {
					if lost := wiped(pass, p, operation, change, old); len(lost) > 0 {
						pass.Report(wipeProblem(p.at(d, operation.Get("path").Path()), operation, change.After, lost))
					}
				}
			}
		}
	}
}

// collections lists the fields that people add to. Other lists, such as subjects, are set as a whole, and a map of
// one key is often a choice, such as a tag or a branch.
var collections = []string{
	"annotations", "labels", "data", "stringData", "spec", "values", "substitute",
	"env", "containers", "initContainers", "volumes", "volumeMounts", "valuesFrom", "substituteFrom", "dependsOn",
}

func lastStep(pointer string) string { return pointer[strings.LastIndex(pointer, "/")+1:] }

// addsWhole reports whether an operation adds a map under a key, or a collection of named items.
func addsWhole(operation object.Node) bool {
	last, value := lastStep(operation.Get("path").Str()), operation.Get("value")
	_, notIndex := strconv.Atoi(last)
	return operation.Get("op").Str() == "add" && last != "-" && notIndex != nil && len(members(value)) > 0 &&
		(value.IsMap() || slices.Contains(collections, last))
}

// members lists the keys of a map, or the names of a list's items.
func members(node object.Node) []string {
	names := node.Keys()
	for _, item := range node.Items() {
		if name := item.Get("name").Str(); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// wiped lists what an object had at an operation's path and lost to it.
func wiped(pass *rules.Pass, p patch, operation object.Node, change model.Change, old func() oldPatches) []string {
	pointer, added := operation.Get("path").Str(), members(operation.Get("value"))
	now := members(atPointer(change.After.Root(), pointer))
	if !p.mayTarget(change.After) || slices.ContainsFunc(added, lackedBy(now)) {
		return nil
	}
	// What the object's file has is the better witness, since the change may have removed a key from it too.
	had := members(atPointer(asWritten(pass.Head.Tree(), change.After), pointer))
	if change.Before != nil {
		before := members(atPointer(change.Before.Root(), pointer))
		written := members(atPointer(asWritten(pass.Base.Tree(), change.Before), pointer))
		had = slices.DeleteFunc(before, func(name string) bool {
			return slices.Contains(written, name) && !slices.Contains(had, name)
		})
	}
	lost := slices.DeleteFunc(slices.Clone(had), func(name string) bool { return slices.Contains(now, name) })
	overlaps := slices.ContainsFunc(added, func(name string) bool { return slices.Contains(had, name) })
	isChoice := len(had) == 1 && !slices.Contains(collections, lastStep(pointer))
	if len(lost) == 0 || overlaps || isChoice ||
		old().add(pointer) || (change.Before == nil && siblingAdds(pass, change.After, pointer)) {
		return nil
	}
	return lost
}

func lackedBy(names []string) func(string) bool {
	return func(name string) bool { return !slices.Contains(names, name) }
}

// add reports whether any of the patches has an `add` at the path.
func (old oldPatches) add(pointer string) bool {
	return slices.ContainsFunc(old, func(d patchDocument) bool {
		return slices.ContainsFunc(d.Items(), func(operation object.Node) bool {
			return operation.Get("op").Str() == "add" && operation.Get("path").Str() == pointer
		})
	})
}

// siblingAdds reports whether another overlay did the same to the object at base, which makes it the custom.
func siblingAdds(pass *rules.Pass, o *object.Object, pointer string) bool {
	base := newPatchReader(pass.Base)
	for _, sibling := range pass.Base.Readers(o.Origin.Path) {
		if slices.ContainsFunc(base.patchesOf(sibling), func(p patch) bool {
			return p.mayTarget(o) && oldPatches(p.documents).add(pointer)
		}) {
			return true
		}
	}
	return false
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func atPointer(node object.Node, pointer string) object.Node {
	for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		if index, err := strconv.Atoi(step); err == nil && node.IsList() {
			node = node.At(object.Path{{Item: true, Index: index}})
		} else {
			node = node.Get(pointerEscapes.Replace(step))
		}
	}
	return node
}

func wipeProblem(at model.Subject, operation object.Node, o *object.Object, lost []string) model.Problem {
	const named = 3
	pointer, list := operation.Get("path").Str(), "`"+strings.Join(lost[:min(len(lost), named)], "`, `")+"`"
	if len(lost) > named {
		list += fmt.Sprintf(" and %d more", len(lost)-named)
	}
	instead := pointer + "/-"
	if value := operation.Get("value"); value.IsMap() {
		instead = pointer + "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(value.Keys()[0])
	}
	return model.Problem{
		At: at, Key: o.String() + pointer,
		Message: fmt.Sprintf("This `add` replaces all of `%s`, so %s loses %s. "+
			"Add at `%s`, or write `op: replace` if that is meant.", pointer, o.Title(), list, instead),
	}
}

func sameValue(a, b object.Node) bool { return bytes.Equal(a.JSON(), b.JSON()) }
