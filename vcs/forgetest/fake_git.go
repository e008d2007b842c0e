package forgetest

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"
)

func (f *fake) gitRepo(r *http.Request) *fakeRepo {
	path, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), ".git/")
	return f.find(path)
}

// serveGit serves the bot's git.
func (f *fake) serveGit(w http.ResponseWriter, r *http.Request) {
	status := f.admitGit(r)
	if status == http.StatusOK {
		r.URL.Path = f.pathOnDisk(r)
		f.runGit(w, r)
		return
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="forge"`)
	w.WriteHeader(status)
}

// pathOnDisk differs from the request's path after a rename, since the folder stays.
func (f *fake) pathOnDisk(r *http.Request) string {
	defer f.lock()()
	_, file, _ := strings.Cut(r.URL.Path, ".git/")
	return strings.TrimPrefix(f.gitRepo(r).dir, f.dir) + "/" + file
}

func (f *fake) admitGit(r *http.Request) int {
	defer f.lock()()
	repo := f.gitRepo(r)
	if repo == nil {
		return http.StatusNotFound
	}
	_, password, _ := r.BasicAuth()
	read, write := f.dialect.gitAccess(repo, password)
	github, isGitHub := f.dialect.(*fakeGitHub)
	pushes := strings.HasSuffix(r.URL.String(), "git-receive-pack")
	switch {
	case isGitHub && github.tooNew(password):
		return http.StatusNotFound
	case !read:
		return http.StatusUnauthorized
	case pushes && (!write || f.readOnly || repo.isFork() || repo.signedOnly):
		return http.StatusForbidden
	case r.URL.Query().Get("service") == "git-upload-pack" && strings.HasPrefix(r.UserAgent(), "git/"):
		for _, request := range repo.requests {
			request.refLag--
			if request.refLag == -1 {
				request.moveHeadRef()
			}
		}
	}
	return http.StatusOK
}

// runGit answers through git's own HTTP backend.
func (f *fake) runGit(w http.ResponseWriter, r *http.Request) {
	program, _ := exec.LookPath("git") // the repository was made with it
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	// CGI cannot take a body in chunks, which git sends above a megabyte.
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	backend := cgi.Handler{
		Path: program, Dir: f.dir, Stderr: io.Discard,
		Args: []string{
			"-c", "uploadpack.allowFilter", "-c", "uploadpack.allowAnySHA1InWant",
			"-c", "receive.hideRefs=refs", "-c", "receive.hideRefs=!refs/heads",
			"http-backend",
		},
		Env: append(gitEnvironment(), "GIT_PROJECT_ROOT="+f.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=user"),
	}
	// The answer is held back, so that a push is known by the time it returns.
	answer := httptest.NewRecorder()
	backend.ServeHTTP(answer, r)
	if strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
		f.mu.Lock()
		f.scanBranches(f.gitRepo(r))
		f.mu.Unlock()
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // the client may have gone
}
