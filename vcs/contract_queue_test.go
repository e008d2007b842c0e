package vcs_test

import (
	"fmt"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestGitHubsQueueIsListedInOrder(t *testing.T) {
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		wantQueue := func(what string, requests ...*forgetest.MergeRequest) {
			t.Helper()
			var want []vcs.QueueEntry
			for _, m := range requests {
				want = append(want, vcs.QueueEntry{Number: m.Ref.Number, Commit: m.QueuedCommit()})
			}
			// Without the permission, as in a job, the queue's branches tell the same.
			for _, level := range []string{"read", ""} {
				f.Grant("merge_queues", level)
				got, err := s.client.Queue(t.Context(), s.Ref.Repo, "main")
				check(t, err)
				equal(t, fmt.Sprintf("%s, with the permission %q", what, level), got, want)
			}
		}
		wantQueue("no queue")

		first := s.repo.Open(forgetest.Change{Files: forgetest.Files{"b.yaml": "b: 1\n"}})
		last := s.repo.Open(forgetest.Change{Files: forgetest.Files{"c.yaml": "c: 1\n"}})
		ahead := first.Enqueue()
		s.Enqueue()
		former := last.Enqueue()
		s.repo.Commit("gh-readonly-queue/main/pr-9-0123abcd", nil) // left over from an earlier queue
		wantQueue("three entries", first, s.MergeRequest, last)

		s.Dequeue()
		wantQueue("after one left", first, last)
		awaitEvent(t, f, vcs.MergeDequeued, func(e vcs.Event) bool { return e.Head == former })
		rebuilt := awaitEvent(t, f, vcs.MergeQueued, func(e vcs.Event) bool { return e.Head == last.QueuedCommit() })
		equal(t, "its base", rebuilt.Base, ahead)

		check(t, s.client.SetStatus(t.Context(), s.Ref.Repo, vcs.Status{Commit: rebuilt.Head, State: vcs.StateSuccess}))
		equal(t, "merged where each must pass", s.repo.RunQueue(forgetest.AllGreen), nil)
		equal(t, "merged where the last must pass", s.repo.RunQueue(forgetest.HeadGreen), []int{2, 3})
		wantQueue("after the merge")

		f.PredateQueues()
		wantQueue("an old server")
	}, forgetest.GitHubApp, forgetest.GitHubToken)
}
