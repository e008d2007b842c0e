package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

const (
	failed  = unit.StatusFailed
	skipped = unit.StatusSkipped
	errored = unit.StatusError
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fetcher(t *testing.T, options Options) *Fetcher {
	t.Helper()
	f := must(New(options))
	t.Cleanup(func() {
		if err := f.Close(); err != nil {
			t.Error(err)
		}
	})
	return f
}

// wantFile checks that a file of the source holds some text.
func wantFile(t *testing.T, f *Fetcher, source unit.Source, name, text string) {
	t.Helper()
	files, err := f.Fetch(t.Context(), source)
	if err != nil {
		t.Errorf("%s: %v", source, err)
		return
	}
	if content, err := files.ReadFile(name); !strings.Contains(string(content), text) {
		t.Errorf("%s: %s is %q (%v), want %q", source, name, content, err, text)
	}
}

func wantVersion(t *testing.T, f *Fetcher, source unit.Source, version string) {
	t.Helper()
	wantFile(t, f, source, "Chart.yaml", "version: "+version+"\n")
}

func wantStop(t *testing.T, f *Fetcher, source unit.Source, status unit.Status, reason string) string {
	t.Helper()
	_, err := f.Fetch(t.Context(), source)
	stop, isStop := errors.AsType[*unit.Stop](err)
	if !isStop || stop.Status != status || !strings.Contains(stop.Reason+" "+string(stop.Remedy), reason) {
		t.Errorf("%s: got %#v, want %s with %q", source, err, status, reason)
		return ""
	}
	return stop.Reason
}

func chartAt(address, version string) unit.Source {
	return unit.Source{Kind: unit.Chart, URL: address, Name: "shop", Range: version}
}

func fileAt(address string) unit.Source { return unit.Source{Kind: unit.Download, URL: address} }

func grant(address, repositories string) config.Sources {
	return config.Sources{Credentials: []config.Credential{
		{URL: address, Username: "reader", Password: "hunter2", Repositories: []string{repositories}},
	}}
}

// pack makes a tar.gz archive of names and contents, in turn. The content "-> target" gives a link,
// and "hole" a sparse file of 30 KiB, of which the archive holds nothing.
func pack(files ...string) string {
	var plain, packed bytes.Buffer
	entries := tar.NewWriter(&plain)
	for i := 0; i < len(files); i += 2 {
		header := &tar.Header{Name: files[i], Mode: 0o644, Size: int64(len(files[i+1]))}
		if target, link := strings.CutPrefix(files[i+1], "-> "); link {
			header = &tar.Header{Name: files[i], Typeflag: tar.TypeSymlink, Linkname: target}
		} else if files[i+1] == "hole" {
			header.Size = 0
			// The writer drops the records of sparse files, so they get their real names afterwards.
			header.PAXRecords = map[string]string{
				"NOT.sparse.size": "30720", "NOT.sparse.numblocks": "1", "NOT.sparse.map": "30720,0",
			}
		}
		must(0, entries.WriteHeader(header))
		must(entries.Write([]byte(files[i+1])[:header.Size]))
	}
	must(0, entries.Close())
	compressed := gzip.NewWriter(&packed)
	must(compressed.Write(bytes.ReplaceAll(plain.Bytes(), []byte("NOT.sparse"), []byte("GNU.sparse"))))
	must(0, compressed.Close())
	return packed.String()
}

func chartArchive(version string, more ...string) string {
	metadata := "apiVersion: v2\nname: shop\nversion: " + version + "\n"
	return pack(append([]string{"shop/Chart.yaml", metadata}, more...)...)
}

func writeFile(name, content string) {
	must(0, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)))
}

// site is a web server on loopback. What lies under /private/ needs the login of grant.
type site struct {
	*httptest.Server
	mu    sync.Mutex
	pages map[string]http.HandlerFunc
	asked map[string]int
	// logins counts the requests that came with a login.
	logins int
}

func newSite(t *testing.T) *site {
	s := &site{pages: map[string]http.HandlerFunc{}, asked: map[string]int{}}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, password, loggedIn := r.BasicAuth()
	s.mu.Lock()
	page := s.pages[r.URL.Path]
	s.asked[r.URL.Path]++
	if loggedIn {
		s.logins++
	}
	s.mu.Unlock()
	switch {
	case strings.HasPrefix(r.URL.Path, "/private/") && password != "hunter2":
		w.WriteHeader(http.StatusUnauthorized)
	case page == nil:
		w.WriteHeader(http.StatusNotFound)
	default:
		page(w, r)
	}
}

func (s *site) handle(path string, page http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = page
}

func (s *site) put(path, content string) {
	s.handle(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(content)) })
}

func (s *site) redirect(path, to string) {
	s.handle(path, http.RedirectHandler(to, http.StatusFound).ServeHTTP)
}

func (s *site) count(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked[path]
}

// publish makes dir a Helm repository with these versions of the chart shop, and returns its address.
func (s *site) publish(dir string, versions ...string) string {
	index := "apiVersion: v1\nentries:\n  shop:\n"
	for _, version := range versions {
		index += fmt.Sprintf("  - version: %s\n    urls:\n    - files/shop-%[1]s.tgz\n", version)
		s.put(dir+"/files/shop-"+version+".tgz", chartArchive(version))
	}
	s.put(dir+"/index.yaml", index)
	return s.URL + dir
}

// clone is a git repository with a working tree.
type clone string

func newClone(dir string) clone {
	must(0, os.MkdirAll(dir, 0o700))
	clone(dir).git("init", "--quiet", "--initial-branch=main")
	return clone(dir)
}

func (c clone) git(args ...string) string { return c.feed("", args...) }

func (c clone) feed(input string, args ...string) string {
	options := []string{"-C", string(c), "-c", "user.name=test", "-c", "user.email=test@example.com"}
	cmd := exec.Command("git", append(options, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		panic(fmt.Sprintf("git %s: %v: %s", args, err, out))
	}
	return strings.TrimSpace(string(out))
}

// commit writes base/state.yaml, and returns the commit's id.
func (c clone) commit(state string) string {
	writeFile(filepath.Join(string(c), "base", "state.yaml"), state)
	c.git("add", "--all")
	c.git("commit", "--quiet", "--message=change")
	return c.git("rev-parse", "HEAD")
}

// history makes the tags v1.0.0 and v1.1.0, and the branches next and main. Each state is the name of its ref.
func (c clone) history() (untagged string) {
	untagged = c.commit("untagged")
	c.commit("v1.0.0")
	c.git("tag", "v1.0.0")
	c.commit("v1.1.0")
	c.git("tag", "--annotate", "--message=release", "v1.1.0")
	c.commit("next")
	c.git("branch", "next")
	c.git("tag", "20250101")
	c.commit("main")
	return untagged
}
