// Package alone judges a changed file by itself, where no render reaches it: does it parse, does what it
// names exist, and which objects does it hold? It also tells the files that look deployed from the others.
package alone

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/linediff"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

// Sides is the two revisions that a file is judged between.
type Sides struct {
	Base, Head model.Revision
}

// Syntax lists the faults of syntax that the change brought to a file. isValues says that Helm reads it as values.
func (s Sides) Syntax(file string, isValues bool) []*unit.Stop {
	base, head := s.Base.Tree(), s.Head.Tree()
	inChart := IsChartTemplate(head, file)
	templated := inChart || naming.IsGoTemplate(file)
	if head.Stat(file) != tree.File || (!templated && !manifests.HasExtension(file)) {
		return nil
	}
	after, err := head.ReadFile(file)
	if err != nil {
		return []*unit.Stop{unit.StopFor(err)}
	}
	before := base.Content(file)
	switch {
	case tree.Withheld(after) != "":
		return nil
	case templated:
		return s.templateFaults(file, helm.Parse{Path: file, AnyFunction: !inChart})
	}
	faults := yamlFaults(file, after)
	if len(faults) == 0 {
		if err := manifests.Damage(before, after); err != nil && !isValues {
			return []*unit.Stop{unit.StopInFile(unit.Source{}, file, err)}
		}
		return nil
	}
	old := yamlFaults(file, before)
	// A manifest or a values file that parsed is no template, whatever braces it gains.
	wasPlain := before != nil && len(old) == 0 &&
		(isValues || naming.IsValues(file) || len(objectsIn(before, file)) > 0)
	switch {
	case !manifests.LooksTemplated(after), wasPlain, isValues && before == nil:
		return without(faults, old)
	case before == nil && !naming.IsHelmfile(file):
		// Its language is not known.
		return nil
	}
	return s.templateFaults(file, helm.Parse{Path: file, AnyFunction: true})
}

func yamlFaults(file string, content []byte) (faults []*unit.Stop) {
	if json.Valid(tree.Text(content)) {
		return nil
	}
	for _, err := range object.EachDocument(content) {
		if err != nil {
			faults = append(faults, unit.StopInFile(unit.Source{}, file, err))
		}
	}
	return faults
}

// without leaves out, for each old fault, one that reads the same.
func without(faults, old []*unit.Stop) []*unit.Stop {
	had := map[string]int{}
	for _, fault := range old {
		had[fault.Gist()]++
	}
	return slices.DeleteFunc(faults, func(fault *unit.Stop) bool {
		had[fault.Gist()]--
		return had[fault.Gist()] >= 0
	})
}

func (s Sides) templateFaults(file string, question helm.Parse) []*unit.Stop {
	before, after := s.Base.Tree().Content(file), s.Head.Tree().Content(file)
	if fault := s.Head.Render("", question).Stop; fault != nil {
		// What did not parse as a Go template at base either is in another language, or was broken already.
		if fault.Status == unit.StatusFailed && before != nil {
			old := s.Base.Render("", question).Stop
			if old != nil && (question.AnyFunction || old.Gist() == fault.Gist()) {
				return nil
			}
		}
		return []*unit.Stop{fault}
	}
	printsYAML := manifests.HasExtension(strings.TrimSuffix(file, ".gotmpl")) &&
		!strings.HasPrefix(path.Base(file), "_")
	old, text := string(tree.Text(before)), string(tree.Text(after))
	if before == nil || !printsYAML || !onlyLiteralLinesDiffer(old, text) {
		return nil
	}
	return without(yamlFaults(file, []byte(syntax.Skeleton(text))), yamlFaults(file, []byte(syntax.Skeleton(old))))
}

// onlyLiteralLinesDiffer reports whether no action lies in a hunk, or prints the line above one.
// Only then is a new fault in the template's literal YAML sure to be one in what it prints.
func onlyLiteralLinesDiffer(old, text string) bool {
	before, after := linediff.Split(old), linediff.Split(text)
	return !slices.ContainsFunc(linediff.Diff(before, after), func(hunk linediff.Hunk) bool {
		lines := slices.Concat(before[hunk.Before.Start:hunk.Before.End], after[hunk.After.Start:hunk.After.End])
		above := after[max(hunk.After.Start-1, 0):hunk.After.Start]
		return strings.Contains(strings.Join(lines, ""), "{{") || syntax.PrintsLines(strings.Join(above, ""))
	})
}

// SameValues reports whether a values file holds the same on both sides, as when only a comment changes.
func (s Sides) SameValues(file string) bool {
	before, errBefore := object.Documents(s.Base.Tree().Content(file))
	after, errAfter := object.Documents(s.Head.Tree().Content(file))
	same := func(a, b object.Document) bool { return bytes.Equal(a.JSON, b.JSON) }
	return manifests.HasExtension(file) && errBefore == nil && errAfter == nil && len(before) > 0 &&
		slices.EqualFunc(before, after, same)
}

// Names lists what the change broke in a kustomization: its form, and entries that name nothing.
func (s Sides) Names(kustomization string) []*unit.Stop {
	base, head, dir := s.Base.Tree(), s.Head.Tree(), path.Dir(kustomization)
	faults := slices.DeleteFunc(kustomize.Check(head, dir), func(fault *unit.Stop) bool {
		return fault.Missing != "" && (head.Submodule(fault.Missing) != "" || tree.IgnoredByGit(head, fault.Missing))
	})
	if len(faults) == 0 || kustomize.FileIn(base, dir) == "" {
		return faults
	}
	return without(faults, kustomize.Check(base, dir))
}

// Objects returns the objects that a file holds as it is written, on each side.
// fragment says that they may be patches.
func (s Sides) Objects(file string, fragment bool) (before, after []*object.Object) {
	read := func(files *tree.Tree) []*object.Object {
		if !manifests.HasExtension(file) || IsChartTemplate(files, file) {
			return nil
		}
		return manifests.Intact(files.Content(file), object.Origin{Path: file, Fragment: fragment})
	}
	return read(s.Base.Tree()), read(s.Head.Tree())
}

func objectsIn(content []byte, file string) []*object.Object {
	return manifests.Intact(content, object.Origin{Path: file})
}
