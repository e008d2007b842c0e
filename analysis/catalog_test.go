package analysis_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/kube/operator"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/report"
)

// TestCatalog runs each file's examples. Every check must fail in one, or a slip in it would go unseen.
func TestCatalog(t *testing.T) {
	for name, text := range catalog.BuiltInTexts() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file, err := catalog.Parse(text)
			must(t, err)
			must(t, operator.Validate(file))
			if file.Group != strings.TrimSuffix(name, "core") && file.Group != name {
				t.Errorf("the file is not named after its group, %q", file.Group)
			}
			if len(file.Sources) == 0 || slices.ContainsFunc(file.Sources, isNoLink) {
				t.Errorf("the sources must be links: %q", file.Sources)
			}
			if testing.Short() {
				t.Skip("the cases run the same code as the examples")
			}
			examples, err := catalog.Examples(text)
			must(t, err)
			var messages []string
			for _, example := range examples {
				messages = append(messages, runCatalogExample(t, example)...)
			}
			if !strings.Contains(string(text), "\nsameAs:") {
				checkAllShown(t, file, messages)
			}
		})
	}
}

func isNoLink(source string) bool { return !strings.HasPrefix(source, "https://") }

func runCatalogExample(t *testing.T, example catalog.Example) (messages []string) {
	c := exampleCase(report.Rule{Example: "-- shop/objects.yaml --\n" + example.Change})
	for _, finding := range c.review(t, c.head).Findings {
		if finding.Severity != report.Note {
			messages = append(messages, finding.Message)
		}
	}
	for _, wanted := range example.Finds {
		if !slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(message, wanted) }) {
			t.Errorf("no finding says %q:\n%s", wanted, strings.Join(messages, "\n"))
		}
	}
	sound := &reviewCase{base: files{}}
	for _, finding := range sound.review(t, c.base).Findings {
		if finding.Severity != report.Note {
			t.Errorf("the base of the example for %q is not sound: %s", example.Finds, finding.Message)
		}
	}
	if len(example.Finds) == 0 {
		t.Error("an example lacks `finds`")
	}
	return messages
}

var blank = regexp.MustCompile(`\\\{\\\{.+?\\\}\\\}`)

func checkAllShown(t *testing.T, file *catalog.File, messages []string) {
	unshown := map[string]bool{}
	for kind, entry := range file.Entries() {
		isCustom := strings.Contains(kind.Group, ".") && !strings.HasSuffix(kind.Group, ".k8s.io")
		if isCustom && len(messages) == 0 && (len(entry.References)+len(entry.Makes) > 0 || entry.HoldsData != "") {
			unshown["anything"] = true
		}
		for _, check := range entry.AllChecks() {
			says := regexp.MustCompile(blank.ReplaceAllString(regexp.QuoteMeta(check.Says), "[^…]*"))
			unshown[check.Says] = !slices.ContainsFunc(messages, says.MatchString)
		}
	}
	for says, isUnshown := range unshown {
		if isUnshown {
			t.Errorf("no example shows %q", says)
		}
	}
}
