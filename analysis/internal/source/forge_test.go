package source

import (
	"context"
	"errors"
	"net/http"
	"net/http/cgi"
	"net/url"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

func TestALentLoginOpensOneRepositoryForOneReview(t *testing.T) {
	forge, elsewhere, root, cache := newSite(t), newSite(t), t.TempDir(), t.TempDir()
	base := newClone(filepath.Join(root, "private", "base"))
	commit := base.history()
	base.git("config", "uploadpack.allowAnySHA1InWant", "true")
	backend := &cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	}
	forge.handle("/private/base/info/refs", backend.ServeHTTP)
	forge.handle("/private/base/git-upload-pack", backend.ServeHTTP)
	forge.redirect("/private/moved/info/refs", elsewhere.URL+"/base/info/refs")

	var asked []string
	id := int64(1)
	review := func(sources config.Sources, refusal unit.Remedy, failure error) *Fetcher {
		sources.Guard, sources.AllowHosts, asked = true, []string{"127.0.0.1"}, nil
		lend := func(_ context.Context, path string) (Loan, error) {
			asked = append(asked, path)
			login := config.Credential{URL: forge.URL + "/" + path, Username: "bot", Password: "hunter2"}
			return Loan{ID: id, Login: login, Refusal: refusal}, failure
		}
		return fetcher(t, Options{Sources: sources, CacheDir: cache, Forge: Forge{Site: forge.URL, Lend: lend}})
	}
	sources := map[unit.Source]string{
		{Kind: unit.Git, URL: forge.URL + "/private/base", Ref: commit}:                    "untagged",
		{Kind: unit.Git, URL: "git@127.0.0.1:private/base.git", Ref: "v1.0.0"}:             "v1.0.0",
		{Kind: unit.Git, URL: "ssh://git@127.0.0.1:2222/private/base.git/", Ref: "v1.0.0"}: "v1.0.0",
	}
	entitled := review(config.Sources{}, "", nil)
	for source, state := range sources {
		wantFile(t, entitled, source, stateFile, state)
	}
	if strings.Join(asked, " ") != "private/base" {
		t.Errorf("the review asked for %q", asked)
	}
	for source := range sources {
		wantStop(t, review(config.Sources{}, "Ask for access.", nil), source, skipped, "Ask for access.")
		wantStop(t, fetcher(t, Options{CacheDir: cache, Forge: Forge{Site: forge.URL}}), source, skipped, "private")
	}

	direct := unit.Source{Kind: unit.Git, URL: forge.URL + "/private/base", Ref: "next"}
	if reason := wantStop(t, review(config.Sources{}, "", errors.New("hunter2")), direct, errored, ""); reason == "" ||
		strings.Contains(reason, "hunter2") {
		t.Errorf("an outage gives %q", reason)
	}
	wantStop(t, entitled, unit.Source{Kind: unit.Git, URL: forge.URL + "/private/moved"}, skipped, "has moved")
	wantStop(t, entitled, unit.Source{Kind: unit.Git, URL: forge.URL + "/private/hidden"}, skipped, "own account")
	wantStop(t, entitled, unit.Source{Kind: unit.Git, URL: elsewhere.URL + "/private/base"}, skipped, "credential")
	wantStop(t, entitled, fileAt(forge.URL+"/private/base/info/refs"), skipped, "credential")
	if elsewhere.logins > 0 || elsewhere.count("/base/info/refs") > 0 {
		t.Errorf("another server was asked for %v, with %d logins", elsewhere.asked, elsewhere.logins)
	}

	// Another repository takes the name.
	id++
	forge.handle("/private/base/info/refs", http.NotFound)
	for source := range sources {
		wantStop(t, review(config.Sources{}, "", nil), source, skipped, "does not exist")
	}

	own := grant(forge.URL+"/private", "**")
	own.Credentials[0].Password = "expired"
	wantStop(t, review(own, "", nil), direct, errored, "refused")
	wantStop(t, review(grant(forge.URL, "**"), "", nil), unit.Source{Kind: unit.Git, URL: forge.URL + "/private/gone"},
		skipped, "does not exist")
	if len(asked) > 0 {
		t.Errorf("beside the operator's credential, the review asked for %q", asked)
	}
}

var forgeAddresses = map[string]string{
	"https://git.example.com/lab/acme/base":              "acme/base",
	"http://git@GIT.example.com:80/lab/acme/a/.base.git": "acme/a/.base",
	"https://git.example.com:443/lab/acme/base.git/":     "acme/base",
	"ssh://git@altssh.git.example.com:443/acme/base":     "acme/base",
	"git@git.example.com:acme/base.git":                  "acme/base",

	"https://git.example.com/acme/base":              "",
	"https://git.example.com/lab/42":                 "",
	"https://git.example.com/lab/acme/base/../other": "",
	"https://git.example.com/lab/acme%2Fa/base":      "",
	"https://git.example.com/lab/acme/...git":        "",
	"https://git.example.com:8443/lab/acme/base":     "",
	"https://git.example.com@example.org/lab/a/base": "",
	"git@notgit.example.com:acme/base.git":           "",
}

func FuzzForgePath(f *testing.F) {
	for address := range forgeAddresses {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		got := Forge{Site: "https://git.example.com/lab"}.pathOf(address)
		if want, known := forgeAddresses[address]; known && got != want {
			t.Errorf("%s names %q, want %q", address, got, want)
		}
		if got != "" && (path.Clean("/"+got) != "/"+got || (&url.URL{Path: got}).EscapedPath() != got) {
			t.Errorf("%s names %q, which is no plain path", address, got)
		}
	})
}
