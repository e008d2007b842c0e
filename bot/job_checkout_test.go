package bot

import (
	"encoding/pem"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestAJobOnAKeptCheckoutFetchesTheTargetAgain(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitLab))
	repo := b.NewRepo(fleet)
	mr := repo.Open(change{Files: soundShop})
	job := newRunner(t, b.Forge, repo, mr)
	job.run(report.Pass)

	// Someone else's fault reaches the target, and the request is rebased onto it.
	repo.Commit("main", brokenCart)
	job.env["CI_COMMIT_SHA"] = mr.Rebase()
	repo.Git("-C", job.dir, "fetch", "--quiet", "origin", "refs/merge-requests/1/head")
	// This time the checkout has no login of its own.
	repo.Git("-C", job.dir, "remote", "set-url", "origin", b.URL+"/"+repo.Path+".git")
	job.run(report.Pass)
	wantNoText(t, b.summary(mr), "cart")
}

func TestAGitLabJobTrustsTheRunnersAuthority(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitLab))
	repo := b.NewRepo(fleet)
	mr := repo.Open(change{Files: soundShop})
	job := newRunner(t, b.Forge, repo, mr)
	plain, err := url.Parse(b.URL)
	must(t, err)
	private := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(plain))
	defer private.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw})
	must(t, os.WriteFile(authority, certificate, 0o600))
	job.env["CI_SERVER_URL"], job.env["CI_SERVER_TLS_CA_FILE"] = private.URL, authority
	job.run(report.Pass)
	wantText(t, b.summary(mr), "✅")
}
