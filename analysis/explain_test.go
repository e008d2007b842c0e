package analysis_test

import (
	"flag"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
)

var explainAll = flag.Bool("explain.all", false, "compare Explain with a review on every case")

// topKind matches the kind of an object that is written out.
var topKind = regexp.MustCompile(`(?m)^kind: \w+\r?\n`)

// touched edits every file so that nothing breaks. Each object changes, and any other file gains a line.
func touched(content files) files {
	edited := files{}
	for name, text := range content {
		edited[name] = text + "\n"
		if !strings.HasPrefix(strings.ToLower(path.Base(name)), "kustomization") || strings.Contains(text, "fluxcd.io") {
			edited[name] = topKind.ReplaceAllString(edited[name], "${0}edited: true\n")
		}
	}
	return edited
}

func TestExplainAgreesWithAReviewOfAnEdit(t *testing.T) {
	eachCaseAgain(t, func(t *testing.T, folder string, c *reviewCase) {
		if !*explainAll && folder != "layouts" && folder != "discovery" {
			return
		}
		root := t.TempDir()
		base, options := c.tree(t, root, "base", c.base), c.options(t, root)
		settings, _, err := analysis.ReadConfig(base, base)
		must(t, err)
		options.Config, options.KubeVersion = settings, ""
		explained, err := analysis.Explain(t.Context(), base, []string{"."}, options)
		must(t, err)
		head := c.tree(t, root, "head", touched(c.base))
		reviewed, err := analysis.Review(t.Context(), base, head, options)
		must(t, err)
		for _, want := range reviewed.Coverage {
			i := slices.IndexFunc(explained, func(file report.File) bool { return file.Path == want.Path })
			if i < 0 {
				t.Errorf("%s is not accounted for", want.Path)
			} else if got := explained[i]; got.Status != want.Status {
				t.Errorf("%s is %s (%s), and in a review %s (%s)", got.Path, got.Status, got.Reason, want.Status, want.Reason)
			}
		}
	})
}
