package vcs_test

import (
	"net/http"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestWhoReadsAPrivateBase(t *testing.T) {
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		client, base := f.Client(), f.NewRepo(nil)
		named := vcs.Repo{Path: base.Path}
		wantPrivate := func(what string, want bool) {
			t.Helper()
			private, err := client.IsPrivate(t.Context(), named)
			check(t, err)
			equal(t, what+" counts as private", private, want)
		}
		wantReads := func(user forgetest.User, want bool) {
			t.Helper()
			reads, err := client.ReadsCode(t.Context(), named, f.Account(user))
			check(t, err)
			equal(t, string(user)+" reads", reads, want)
		}
		wantPrivate("a public repository", false)
		if f.Kind != forgetest.Gitea {
			base.SetVisibility(forgetest.Internal)
			wantPrivate("an internal repository", false)
		}
		base.SetVisibility(forgetest.Private)
		wantPrivate("a private repository", true)
		wantReads(forgetest.Reader, true)
		wantReads(forgetest.Outsider, false)
		if f.Kind == forgetest.Gitea {
			base.JoinTeam(forgetest.Outsider, "repo.code", "repo.pulls")
			wantReads(forgetest.Outsider, true)
		}
		base.TakeCodeFrom(forgetest.Reader)
		if f.Kind == forgetest.Gitea {
			base.JoinTeam(forgetest.Reader, "repo.pulls")
		}
		wantReads(forgetest.Reader, false)
	}, forgetest.GitHubApp, forgetest.GitLab, forgetest.Gitea)
}

func TestAnAppsTokenForGitOnlyReadsOneRepository(t *testing.T) {
	t.Parallel()
	f := forgetest.Start(t, forgetest.GitHubApp)
	base, other := f.NewRepo(nil), f.NewRepo(nil)
	access, err := f.Client().CloneAccess(t.Context(), vcs.Repo{Path: base.Path})
	check(t, err)
	for request, want := range map[string]bool{
		base.Path + ".git/info/refs?service=git-upload-pack":  true,
		base.Path + ".git/info/refs?service=git-receive-pack": false,
		other.Path + ".git/info/refs?service=git-upload-pack": false,
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, f.URL+"/"+request, nil)
		check(t, err)
		req.SetBasicAuth(access.Username, access.Password)
		resp, err := http.DefaultClient.Do(req)
		check(t, err)
		check(t, resp.Body.Close())
		equal(t, "opens "+request, resp.StatusCode == http.StatusOK, want)
	}
}
