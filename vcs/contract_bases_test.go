package vcs_test

import (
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
