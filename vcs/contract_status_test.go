package vcs_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestOnlySuccessOpensTheGate(t *testing.T) {
	forgetest.Each(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		equal(t, "merged with no status", s.Merge(), false)
		for _, state := range []vcs.State{vcs.StatePending, vcs.StateFailure, vcs.StateError, vcs.StatePending} {
			check(t, s.setStatus(t, vcs.StateSuccess))
			check(t, s.setStatus(t, state))
			equal(t, "the description", s.Status().Description, "It is "+string(state))
			equal(t, "merged in state "+string(state), s.Merge(), false)

			before := writes(f)
			check(t, s.setStatus(t, state))
			equal(t, "writes after a repeat", writes(f), before)
		}
		check(t, s.setStatus(t, vcs.StateSuccess))
		former := s.Head()
		s.Push(forgetest.Files{"b.yaml": "b: 1\n"})
		late := vcs.Status{Commit: former, Number: 1, State: vcs.StateSuccess, Description: "Late"}
		if err := s.client.SetStatus(t.Context(), s.Ref.Repo, late); !errors.Is(err, vcs.ErrStale) {
			check(t, err)
		}
		equal(t, "merged on the former head's status", s.Merge(), false)

		check(t, s.client.SetStatus(t.Context(), s.Ref.Repo, vcs.Status{
			Commit: s.Head(), Number: 1, State: vcs.StateSuccess, URL: "https://leadline.example.com/reviews/1",
			Description: "Passed 🎉\n" + strings.Repeat("é", 300), Summary: strings.Repeat("é", 40_000),
		}))
		equal(t, "the link", s.Status().URL, "https://leadline.example.com/reviews/1")
		equal(t, "merged", s.Merge(), true)
	})
}

func TestGitHubsRerunButtonNamesAForksRequest(t *testing.T) {
	f := forgetest.Start(t, forgetest.GitHubApp)
	s := open(f, forgetest.Change{Fork: true})
	check(t, s.setStatus(t, vcs.StateError))
	s.Rerun()
	equal(t, "the request", awaitEvent(t, f, vcs.Rerun, nil).Number, s.Ref.Number)
}

func TestGitHubsMergeQueue(t *testing.T) {
	f := forgetest.Start(t, forgetest.GitHubApp)
	s := open(f, forgetest.Change{})
	tip := s.repo.Commit("main", forgetest.Files{"b.yaml": "b: 1\n"})
	commit := s.Enqueue()
	event := awaitEvent(t, f, vcs.MergeQueued, nil)
	equal(t, "the group", []string{event.Head, event.Base, event.Branch}, []string{commit, tip, "main"})
	equal(t, "the request", event.Number, s.Ref.Number)
	check(t, s.client.SetStatus(t.Context(), event.Repo, vcs.Status{Commit: commit, State: vcs.StateSuccess}))
	equal(t, "the status", s.repo.Status(commit).State, vcs.StateSuccess)
}
