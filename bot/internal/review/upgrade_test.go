package review

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs/git"
)

// commitOn writes a file on top of a commit, if one is named, and returns the new commit.
func commitOn(t *testing.T, dir, parent, file, text string) string {
	t.Helper()
	run := func(args ...string) string {
		options := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.test"}
		out, err := exec.Command("git", append(options, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v: %s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	if parent == "" {
		run("init", "--quiet")
	} else {
		run("checkout", "--quiet", parent)
	}
	if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	run("add", "--all")
	run("commit", "--quiet", "--no-gpg-sign", "--message=change")
	return run("rev-parse", "HEAD")
}

func TestARaisedVersionMeetsARemovedAPIInAnyOrder(t *testing.T) {
	const (
		cluster = "clusters:\n  - name: prod\n    paths: [.]\n    kubernetesVersion: "
		flow    = "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: FlowSchema\nmetadata: {name: batch}\n" +
			"spec: {priorityLevelConfiguration: {name: workload-low}}\n"
	)
	dir := t.TempDir()
	start := commitOn(t, dir, "", ".leadline.yaml", cluster+"1.31\n")
	uses := commitOn(t, dir, start, "flow.yaml", flow)
	raises := commitOn(t, dir, start, ".leadline.yaml", cluster+"1.32\n")
	both := commitOn(t, dir, uses, ".leadline.yaml", cluster+"1.32\n")
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = repo.Close() }()
	reviewer := Reviewer{Repo: repo, ParseConfig: analysis.ParseConfig}
	for name, test := range map[string]struct {
		target, head, file string
		line               int
	}{
		"the request raises it":          {uses, both, ".leadline.yaml", 4},
		"the target gains the API later": {uses, raises, ".leadline.yaml", 4},
		"the target is raised later":     {raises, uses, "flow.yaml", 1},
	} {
		result, err := reviewer.Review(t.Context(), test.target, test.head)
		if err != nil {
			t.Fatal(err)
		}
		onTheLine := func(f report.Finding) bool {
			at := result.Placements[f.Fingerprint].Anchor
			return f.Blocking && at.Path == test.file && at.Line == test.line
		}
		if findings := result.Report.Findings; len(findings) != 1 || !slices.ContainsFunc(findings, onTheLine) {
			t.Errorf("%s: %+v at %+v", name, findings, result.Placements)
		}
	}
}
