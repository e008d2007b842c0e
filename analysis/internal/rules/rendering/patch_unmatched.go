package rendering

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config/spelling"
)

var _ = Family.Add(&rules.Rule{
	ID:       "patch-unmatched",
	Severity: model.Warning,
	Summary:  "A Kustomize patch target or `images` entry matches nothing, or a new patch file is empty.",
	Why: "Kustomize passes over a patch whose target selects no object, and an image that no container uses, " +
		"without a word. The cluster keeps what the entry was meant to replace.",
	Remedy: "Correct the name, kind or selector, or delete the entry. " +
		"One that several units share is fine if it matches in any of them.",
	Example: `
-- shop/kustomization.yaml --
 resources:
   - account.yaml
+patches:
+  - target:
+      kind: ServiceAccount
+      name: shops
+    patch: |
+      - op: add
+        path: /automountServiceAccountToken
+        value: false
-- shop/account.yaml --
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: shop
`,
	// An entry has no name to be known by on both sides, so the rule looks at base itself.
	Transition: true,
	Standing:   true,
	Check: func(pass *rules.Pass) {
		checkSelections(pass)
		reportEmptyPatches(pass)
	},
})

// reportEmptyPatches finds a new patch file with nothing in it. One that was emptied is a patch switched off.
func reportEmptyPatches(pass *rules.Pass) {
	head := newPatchReader(pass.Head)
	wasEmpty := func(file string) bool {
		return pass.Head.Tree().Stat(file) == tree.Missing && pass.Base.Tree().Stat(file) == tree.File &&
			len(decodePatch(pass.Base.Tree().Content(file))) == 0
	}
	for _, u := range pass.Units {
		for _, p := range head.patchesOf(u.After) {
			if p.file == "" || len(p.documents) > 0 || pass.Base.Tree().Stat(p.file) != tree.Missing ||
				slices.ContainsFunc(pass.Files, wasEmpty) {
				continue
			}
			pass.Report(model.Problem{
				At: p.entry, Key: p.file, Group: p.file,
				Message: fmt.Sprintf("`%s` holds no patch, so this entry changes nothing.", p.file),
			})
		}
	}
}

// selection is a patch or image entry of a unit.
type selection struct {
	unit.Selection
	in *unit.Rendered
}

func checkSelections(pass *rules.Pass) {
	// Many units can share an entry, so each entry is judged only once.
	newlyUnmatched := map[string]bool{}
	for _, change := range pass.Units {
		seenAtBase := change.Before == nil || seenWhole(change.Before)
		if change.After == nil || !seenAtBase || !seenWhole(change.After) {
			continue
		}
		for _, tried := range change.After.Selections {
			s := selection{tried, change.After}
			if s.Matched || len(s.Field) == 0 || object.HasPlaceholder(s.Wanted) {
				continue
			}
			key := s.key()
			if _, asked := newlyUnmatched[key]; !asked {
				newlyUnmatched[key] = s.matchState(pass.Head) == unmatched &&
					slices.Contains([]matchState{absent, matched}, s.matchState(pass.Base))
			}
			if newlyUnmatched[key] {
				pass.Report(s.problem(pass))
			}
		}
	}
}

// seenWhole reports whether all of a unit's objects are known.
func seenWhole(u *unit.Rendered) bool {
	return u.Stop == nil &&
		!slices.ContainsFunc(u.Releases, func(release unit.Release) bool { return release.Incomplete != "" })
}

func (s selection) key() string {
	if s.File == "" {
		return s.in.Cluster + " " + s.in.Path + " " + string(s.in.Owner.Root().At(s.Field).JSON())
	}
	return s.File + " " + s.Wanted
}

// matchState says whether an entry matches anything in the units that share it.
type matchState int

const (
	absent matchState = iota
	unmatched
	matched
	// unseen means that it matches nowhere, and that a unit in which it could did not render.
	unseen
)

func (s selection) matchState(revision model.Revision) matchState {
	found := absent
	for u := range s.sharers(revision) {
		if !seenWhole(u) {
			found = unseen
		}
		for _, other := range u.Selections {
			if other.File != s.File || other.Wanted != s.Wanted {
				continue
			}
			if other.Matched {
				return matched
			}
			found = max(found, unmatched)
		}
	}
	return found
}

// sharers yields the units that use the same kustomization, or whose owner has the same entry, as happens when a
// parent's patch adds it. It renders a unit only when that is asked for.
func (s selection) sharers(revision model.Revision) iter.Seq[*unit.Rendered] {
	if s.File != "" {
		return slices.Values(revision.Readers(s.File))
	}
	clusters := []string{s.in.Cluster}
	for _, reader := range revision.Readers(s.in.Path) {
		if !slices.Contains(clusters, reader.Cluster) {
			clusters = append(clusters, reader.Cluster)
		}
	}
	entry := s.in.Owner.Root().At(s.Field).JSON()
	hasEntry := func(item object.Node) bool { return bytes.Equal(item.JSON(), entry) }
	return func(yield func(*unit.Rendered) bool) {
		for _, cluster := range clusters {
			for _, u := range revision.Cluster(cluster).Units() {
				entries := u.Owner.Root().At(s.Field[:len(s.Field)-1]).Items()
				shares := u.ID == s.in.ID || slices.ContainsFunc(entries, hasEntry)
				if shares && !yield(revision.Unit(u.ID)) {
					return
				}
			}
		}
	}
}

func (s selection) problem(pass *rules.Pass) model.Problem {
	at := model.Subject{Unit: s.in.ID, File: s.File}
	var entry object.Node
	if s.File == "" {
		at.Object, entry = s.in.Owner, s.in.Owner.Root().At(s.Field)
	} else if documents, _ := object.Documents(pass.Head.Tree().Content(s.File)); len(documents) > 0 {
		entry = object.WrapJSON(documents[0].JSON).At(s.Field)
	}
	message := fmt.Sprintf("No container uses the image `%s`, so Kustomize skips its `images` entry without a word.",
		s.Wanted)
	field, present := entry, s.images()
	if target := entry.Get("target"); target.Exists() {
		message = fmt.Sprintf("No object matches the target `%s`, so Kustomize skips the patch without a word.",
			s.Wanted)
		field, present = target, s.names(target.Get("kind").Str())
	}
	if name := field.Get("name"); name.Exists() {
		field = name
		if near := likeliest(name.Scalar(), present); near != "" {
			message += fmt.Sprintf(" The build has `%s`.", near)
		}
	}
	at.Field = field.Path()
	return model.Problem{Message: message, At: at, Key: s.Wanted, Group: s.File + " " + s.Wanted}
}

// likeliest is the only name there is, or else one that the wanted name is a misspelling of.
func likeliest(wanted string, present []string) string {
	slices.Sort(present)
	present = slices.Compact(present)
	if len(present) == 1 && present[0] != wanted {
		return present[0]
	}
	return spelling.Nearest(wanted, present)
}

func (s selection) names(kind string) (names []string) {
	for _, o := range s.in.Objects {
		if kind == "" || o.Kind == kind {
			names = append(names, o.Name)
		}
	}
	return names
}

func (s selection) images() (images []string) {
	for _, o := range s.in.Objects {
		for _, container := range o.Containers() {
			images = append(images, object.ParseImage(container.Get("image").Str()).Repository)
		}
	}
	return images
}
