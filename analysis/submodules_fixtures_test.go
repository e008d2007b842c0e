package analysis_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs/git"
)

// gitHost serves the repositories acme/NAME.git with git's own server. Those named private* need a login.
type gitHost struct {
	*httptest.Server
	t           *testing.T
	root, cache string

	mu    sync.Mutex
	asked map[string]bool
	delay time.Duration
}

func newGitHost(t *testing.T) *gitHost {
	program, err := exec.LookPath("git")
	must(t, err)
	h := &gitHost{t: t, root: t.TempDir(), cache: t.TempDir(), asked: map[string]bool{}}
	backend := &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Stderr: t.Output(),
		Env: []string{"GIT_PROJECT_ROOT=" + h.root, "GIT_HTTP_EXPORT_ALL=1"},
	}
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/acme/"), ".git")
		h.mu.Lock()
		h.asked[name] = true
		delay := h.delay
		h.delay = 0
		h.mu.Unlock()
		time.Sleep(delay)
		if _, password, _ := r.BasicAuth(); strings.HasPrefix(name, "private") && password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(h.Close)
	return h
}

func (h *gitHost) address(name string) string { return h.URL + "/acme/" + name + ".git" }

// downloads lists the repositories that were asked for since the last call.
func (h *gitHost) downloads() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer clear(h.asked)
	return strings.Join(slices.Sorted(maps.Keys(h.asked)), " ")
}

func gitIn(t *testing.T, dir, input string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.test"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (h *gitHost) dir(name string) string { return filepath.Join(h.root, "acme", name+".git") }

// commit lays edits over a commit, or over none, and makes that the tip of a new branch.
// The text "@COMMIT" is a submodule, "-> TARGET" a link, and "" removes the path.
func (h *gitHost) commit(name, parent string, edits files) string {
	if _, err := os.Stat(h.dir(name)); err != nil {
		gitIn(h.t, h.root, "", "init", "--quiet", "--bare", "--template=", h.dir(name))
	}
	branches, _ := os.ReadDir(filepath.Join(h.dir(name), "refs", "heads"))
	stream := fmt.Sprintf("commit refs/heads/b%d\nmark :1\n", len(branches)) +
		"committer a <a@example.test> 0 +0000\ndata 0\n"
	if parent != "" {
		stream += "from " + parent + "\n"
	}
	for file, text := range edits {
		if commit, is := strings.CutPrefix(text, "@"); is {
			stream += "M 160000 " + commit + " " + file + "\n"
		} else if target, is := strings.CutPrefix(text, "-> "); is {
			stream += fmt.Sprintf("M 120000 inline %s\ndata %d\n%s\n", file, len(target), target)
		} else if text == "" {
			stream += "D " + file + "\n"
		} else {
			stream += fmt.Sprintf("M 100644 inline %s\ndata %d\n%s\n", file, len(text), text)
		}
	}
	return gitIn(h.t, h.dir(name), stream+"\nget-mark :1\n", "fast-import", "--quiet")
}

func (h *gitHost) open(dir string) *git.Repo {
	repo, err := git.Open(h.t.Context(), dir)
	must(h.t, err)
	h.t.Cleanup(func() { must(h.t, repo.Close()) })
	return repo
}

func (h *gitHost) tree(repo *git.Repo, commit string) *analysis.Tree {
	files, err := analysis.Commit(h.t.Context(), repo, commit)
	must(h.t, err)
	return files
}

func (h *gitHost) options() analysis.Options {
	return analysis.Options{Origins: []string{h.address("gitops")}, CacheDir: h.cache}
}

// review reviews edits to a commit of acme/gitops.
func (h *gitHost) review(base string, edits files, adjust ...func(*analysis.Options)) *report.Report {
	head, repo, options := h.commit("gitops", base, edits), h.open(h.dir("gitops")), h.options()
	for _, change := range adjust {
		change(&options)
	}
	result, err := analysis.Review(h.t.Context(), h.tree(repo, base), h.tree(repo, head), options)
	must(h.t, err)
	return result
}

func (h *gitHost) application(name, source string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: %[1]s}
  source: {repoURL: "%s", %s}
`, name, h.address("gitops"), source)
}

// gitmodules takes paths and addresses, in turn.
func gitmodules(pairs ...string) (text string) {
	for pair := range slices.Chunk(pairs, 2) {
		text += fmt.Sprintf("[submodule %q]\n\tpath = %[1]s\n\turl = %s\n", pair[0], pair[1])
	}
	return text
}

func portMap(name, port string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  port: " + port + "\n"
}

// wantOutcome compares the verdict, the changes, the units that stopped, the coverage and the findings above a note.
// The text report must hold each of says.
func wantOutcome(t *testing.T, result *report.Report, want string, says ...string) {
	t.Helper()
	got := []string{string(result.Verdict)}
	for _, change := range result.Changes {
		got = append(got, fmt.Sprintf("%s %s", change.Action, change.Object.Name))
	}
	for _, u := range result.Units {
		if u.Status != report.StatusRendered {
			got = append(got, fmt.Sprintf("%s %s", filepath.Base(u.ID), u.Status))
		}
	}
	for _, file := range result.Coverage {
		got = append(got, fmt.Sprintf("%s %s", file.Path, file.Status))
	}
	for _, f := range result.Findings {
		if f.Severity.Rank() > report.Severity("note").Rank() {
			got = append(got, fmt.Sprintf("%s at %s:%d", f.Rule, f.Location.Path, f.Location.StartLine))
		}
	}
	var text strings.Builder
	must(t, report.Text{}.Write(&text, result))
	unsaid := slices.DeleteFunc(says, func(part string) bool { return strings.Contains(text.String(), part) })
	if strings.Join(got, ", ") != want || len(unsaid) > 0 {
		t.Errorf("got  %s\nwant %s\nunsaid: %q\n%s", strings.Join(got, ", "), want, unsaid, &text)
	}
}
