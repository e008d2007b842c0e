package source

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs/git"
)

const stateFile = "base/state.yaml"

// serveGit makes a repository, and serves it with git's own server.
func serveGit(t *testing.T) (clone, string) {
	root := t.TempDir()
	server := httptest.NewServer(&cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}, Stderr: t.Output(),
	})
	t.Cleanup(server.Close)
	return newClone(filepath.Join(root, "base")), server.URL + "/base"
}

// checkHistory reads every kind of ref of clone.history.
func checkHistory(t *testing.T, f *Fetcher, source unit.Source, untagged string) {
	t.Helper()
	at := func(ref, versions string) unit.Source {
		source.Ref, source.Range = ref, versions
		return source
	}
	for ref, state := range map[string]string{
		"": "main", "HEAD": "main", "next": "next", "refs/heads/next": "next", "v1.0.0": "v1.0.0", "v1.1.0": "v1.1.0",
		untagged: "untagged", untagged[:8]: "untagged",
	} {
		wantFile(t, f, at(ref, ""), stateFile, state)
	}
	wantFile(t, f, at("", ">=1.0.0"), stateFile, "v1.1.0")
	wantStop(t, f, at("", "2.x"), failed, "no version matches")
	for _, ref := range []string{"v9", "main~1", "--help", strings.Repeat("1", 40)} {
		wantStop(t, f, at(ref, ""), failed, "it has no")
	}
}

func TestGitRefs(t *testing.T) {
	t.Parallel()
	origin, address := serveGit(t)
	checkHistory(t, fetcher(t, Options{}), unit.Source{Kind: unit.Git, URL: address}, origin.history())
}

func TestThisRepositoryAtOtherRefs(t *testing.T) {
	t.Parallel()
	origin := newClone(t.TempDir())
	untagged := origin.history()
	cloned := func(options ...string) *Fetcher {
		dir := t.TempDir()
		origin.git(append([]string{"clone", "--quiet", ".", dir}, options...)...)
		repo := must(git.Open(t.Context(), dir))
		t.Cleanup(func() { must(0, repo.Close()) })
		return fetcher(t, Options{Self: repo, Sources: config.Sources{Offline: true}})
	}
	checkHistory(t, cloned("--bare"), unit.Source{Kind: unit.SelfAt}, untagged)

	working := cloned("--no-tags")
	wantFile(t, working, unit.Source{Kind: unit.SelfAt, Ref: "next"}, stateFile, "next")
	wantStop(t, working, unit.Source{Kind: unit.SelfAt, Ref: "v1.0.0"}, skipped, "git fetch")
	wantStop(t, fetcher(t, Options{}), unit.Source{Kind: unit.SelfAt, Ref: "next"}, skipped, "folder")
}

func TestGitCacheServesOfflineAndRepairsItself(t *testing.T) {
	t.Parallel()
	origin, address := serveGit(t)
	origin.commit("first")
	source, dir := unit.Source{Kind: unit.Git, URL: address, Ref: "main"}, t.TempDir()
	offline := Options{CacheDir: dir, Sources: config.Sources{Offline: true}}
	wantStop(t, fetcher(t, offline), source, skipped, "offline")
	wantFile(t, fetcher(t, Options{CacheDir: dir}), source, stateFile, "first")
	wantFile(t, fetcher(t, offline), source, stateFile, "first")
	damage(t, dir, ".pack")
	wantStop(t, fetcher(t, offline), source, skipped, "offline")
	wantFile(t, fetcher(t, Options{CacheDir: dir}), source, stateFile, "first")
	wantFile(t, fetcher(t, offline), source, stateFile, "first")
}

func TestGitInAMirrorFolder(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	origin := newClone(filepath.Join(folder, "acme", "base"))
	origin.commit("mirrored")
	mirrors := []config.Mirror{{URL: "https://git.example.test", Place: folder}}
	f := fetcher(t, Options{Sources: config.Sources{Offline: true, Mirrors: mirrors}})
	for _, address := range []string{
		"https://git.example.test/acme/base.git",
		"git@git.example.test:acme/base",
		"ssh://git@git.example.test:22/acme/base",
	} {
		wantFile(t, f, unit.Source{Kind: unit.Git, URL: address}, stateFile, "mirrored")
	}
	other := unit.Source{Kind: unit.Git, URL: "https://git.example.test/acme/other"}
	wantStop(t, f, other, skipped, "no git repository")

	user := fetcher(t, Options{Sources: config.Sources{UserCredentials: true}})
	wantStop(t, user, unit.Source{Kind: unit.Git, URL: string(origin)}, skipped, "not fetched")
	wantStop(t, user, unit.Source{Kind: unit.Git, URL: "file://" + string(origin)}, skipped, "not fetched")
}

func TestGitRedirectIsChecked(t *testing.T) {
	t.Parallel()
	origin, address := serveGit(t)
	origin.commit("moved")
	old := newSite(t)
	old.redirect("/old/info/refs", address+"/info/refs?service=git-upload-pack")
	old.handle("/down/info/refs", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	allowing := func(hosts ...string) *Fetcher {
		return fetcher(t, Options{Sources: config.Sources{Guard: true, AllowHosts: hosts}})
	}
	source := unit.Source{Kind: unit.Git, URL: old.URL + "/old"}
	wantFile(t, allowing("127.0.0.1"), source, stateFile, "moved")
	wantStop(t, allowing(old.Listener.Addr().String()), source, skipped, "LEADLINE_ALLOW_HOSTS")
	wantStop(t, allowing("127.0.0.1"), unit.Source{Kind: unit.Git, URL: old.URL + "/down"}, errored, "503")
	if asked := old.count("/down/info/refs"); asked != 1+retries {
		t.Errorf("a server that is down was asked %d times, want %d", asked, 1+retries)
	}
}

func TestGitRepositoryMeetsTheSizeLimit(t *testing.T) {
	t.Parallel()
	origin, address := serveGit(t)
	var noise strings.Builder
	for noise.Len() < 128<<10 {
		noise.WriteString(rand.Text())
	}
	origin.commit(noise.String())
	// Each of thirty trees holds the next one twice.
	entry := "100644 blob " + origin.feed("", "hash-object", "-w", "--stdin")
	for range 30 {
		entry = "040000 tree " + origin.feed(fmt.Sprintf("%s\ta\n%[1]s\tb\n", entry), "mktree")
	}
	origin.git("branch", "doubling", origin.git("commit-tree", "-m", "double", strings.Fields(entry)[2]))

	f := fetcher(t, Options{Limits: config.Limits{SourceSize: 64 << 10}})
	for _, ref := range []string{"main", "doubling"} {
		wantStop(t, f, unit.Source{Kind: unit.Git, URL: address, Ref: ref}, errored, "sourceSize limit of 64 KiB")
	}
}
