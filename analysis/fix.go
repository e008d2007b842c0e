package analysis

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/locate/fix"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/report"
)

// ApplyFixes returns the new content of each file that the findings' fixes edit, and the findings whose fixes
// those are. A fix that clashes with an earlier one is left out whole. head is the tree that was reviewed;
// nothing is written.
func ApplyFixes(head *Tree, findings []report.Finding) (files map[string][]byte, applied []report.Finding, err error) {
	if files, applied, err = applyFixes(head, findings, nil); err != nil {
		return nil, nil, err
	}
	// Each fix was proved by itself. Two of them can still add the same key, and the later would undo the earlier.
	oneFixOnly := map[string]bool{}
	for file, content := range files {
		had := yamlFaults(head.files.Content(file))
		oneFixOnly[file] = slices.ContainsFunc(yamlFaults(content), func(f string) bool {
			return !slices.Contains(had, f)
		})
	}
	return applyFixes(head, applied, oneFixOnly)
}

// applyFixes gives each file in oneFixOnly only the first fix that edits it.
func applyFixes(
	head *Tree, findings []report.Finding, oneFixOnly map[string]bool,
) (files map[string][]byte, applied []report.Finding, err error) {
	var edits fix.Set
	full := map[string]bool{}
	// A submodule's files belong to another repository.
	barred := func(e report.Edit) bool { return full[e.Path] || head.files.Submodule(e.Path) != "" }
	for _, finding := range findings {
		if finding.Fix == nil || slices.ContainsFunc(finding.Fix.Edits, barred) || !edits.Add(finding.Fix.Edits) {
			continue
		}
		applied = append(applied, finding)
		for _, edit := range finding.Fix.Edits {
			full[edit.Path] = oneFixOnly[edit.Path]
		}
	}
	files, err = edits.Apply(head.files)
	return files, applied, err
}

// yamlFaults names the keys that a file has twice, and has "" for a document that does not parse.
func yamlFaults(content []byte) (faults []string) {
	for document, err := range object.EachDocument(content) {
		if err != nil {
			faults = append(faults, "")
		}
		for _, duplicate := range document.Duplicates {
			faults = append(faults, duplicate.Path.String())
		}
	}
	return faults
}
