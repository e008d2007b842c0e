package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const top = "../.."

func readDoc(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(top, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// printed runs this program, which TestMain put on the path, at the top of the checkout.
func printed(t *testing.T, args ...string) (output string, status int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "leadline", args...)
	cmd.Dir, cmd.Stderr = top, t.Output()
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func TestTheReadmeShowsWhatItsCommandPrints(t *testing.T) {
	commandAndSample := regexp.MustCompile("(?s)go run ./cmd/leadline ([^\n]+)\n.*?\n\n```\n(.+?)```")
	parts := commandAndSample.FindStringSubmatch(readDoc(t, "README.md"))
	if parts == nil {
		t.Fatal("the README lacks the command or its sample")
	}
	output, status := printed(t, append(strings.Fields(parts[1]), "--offline", "--cache-dir", t.TempDir())...)
	if !strings.HasSuffix(output, parts[2]) || status != 1 {
		t.Errorf("the command exits with %d, and prints:\n%s", status, output)
	}
}

func TestTheRuleReferenceIsCurrent(t *testing.T) {
	if output, _ := printed(t, "rules", "--format", "markdown"); output != readDoc(t, "docs/rules.md") {
		t.Error("run: go run ./cmd/leadline rules --format markdown > docs/rules.md")
	}
}

func TestLinksInTheManualLeadToFiles(t *testing.T) {
	pages, err := filepath.Glob(top + "/docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	for _, page := range append(pages, top+"/README.md") {
		text := readDoc(t, strings.TrimPrefix(page, top))
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
