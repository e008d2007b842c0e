package vcs_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
	"github.com/leadline-bot/leadline/vcs/git"
)

func TestAnAppWaitsForANewTokenAndKeepsIt(t *testing.T) {
	t.Parallel()
	f := forgetest.Start(t, forgetest.GitHubApp)
	s := open(f, forgetest.Change{})
	mirror := git.NewMirrors(t.TempDir()).Open("fleet")
	defer mirror.Close()
	wantTokens := func(what string, want int) {
		t.Helper()
		if _, err := s.client.CreateComment(t.Context(), s.Ref, what); err != nil {
			t.Errorf("%s, the API: %v", what, err)
		}
		access, err := s.client.CloneAccess(t.Context(), s.Ref.Repo)
		check(t, err)
		remote := git.Remote{URL: access.URL, Username: access.Username, Password: access.Password}
		if err := mirror.Fetch(t.Context(), remote); err != nil {
			t.Errorf("%s, git: %v", what, err)
		}
		issued := 0
		for _, request := range f.Requests() {
			if strings.HasSuffix(request.Path, "/access_tokens") {
				issued++
			}
		}
		equal(t, "tokens issued "+what, issued, want)
	}
	f.IssueTokens(300*time.Millisecond, 20*time.Minute)
	f.Inject(forgetest.Fault{Path: "/comments$", Status: http.StatusForbidden}) // a new token is refused so too
	wantTokens("at first", 2)
	f.IssueTokens(0, time.Hour)
	wantTokens("once git's might not outlast a fetch", 3)
	wantTokens("while both have life left", 3)
	f.ExpireTokens()
	wantTokens("after both were revoked", 5)
}

func TestARunningCheckIsFoundBesideAFinishedOne(t *testing.T) {
	f := forgetest.Start(t, forgetest.GitHubApp)
	s := open(f, forgetest.Change{})
	// The newest run ends up beyond the first page.
	for range 51 {
		for _, state := range []vcs.State{vcs.StateFailure, vcs.StateSuccess} {
			check(t, s.setStatus(t, state))
			equal(t, "the state", s.Status().State, state)
		}
	}
	check(t, s.setStatus(t, vcs.StatePending))
	check(t, s.setStatus(t, vcs.StateSuccess))
	equal(t, "the state after a review with the same verdict", s.Status().State, vcs.StateSuccess)
}
