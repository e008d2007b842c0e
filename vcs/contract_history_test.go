package vcs_test

import (
	"slices"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func (s fixture) readBack(t *testing.T, body string) vcs.Comment {
	t.Helper()
	all, err := s.client.AllComments(t.Context(), s.Ref)
	check(t, err)
	i := slices.IndexFunc(all, func(c vcs.Comment) bool { return c.Body == body })
	if i < 0 {
		t.Fatalf("%q is not among %q", body, bodies(all))
	}
	return all[i]
}

func TestCommentsOfEveryKindAreReadBackWithTheirEdits(t *testing.T) {
	t.Parallel()
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		s.repo.Open(forgetest.Change{Files: forgetest.Files{"b.yaml": "b: 1\n"}}).Comment(forgetest.Writer, "Elsewhere")
		s.post(t, onLine(5, "Ours"))
		thread := s.listThreads(t)[0]
		top, mended := s.Comment(forgetest.Writer, "Top"), s.Comment(forgetest.Writer, "Tpyo")
		want := []string{"us: Ours", "writer: Top", "writer: Typo", "writer: Reply"}
		deeds := []func(){func() { s.Reply(forgetest.Writer, thread, "Reply") }}
		if f.Kind != forgetest.GitLab {
			deeds = append(deeds, func() { s.SubmitReview(forgetest.Maintainer, "Approved") })
			want = append(want, "maintainer: Approved")
		}
		for _, deed := range deeds {
			before, err := s.client.MergeRequest(t.Context(), s.Ref)
			check(t, err)
			if f.Kind == forgetest.Gitea {
				time.Sleep(time.Until(before.Updated.Add(1100 * time.Millisecond)))
			}
			deed()
			listed, err := s.client.OpenMergeRequests(t.Context(), s.Ref.Repo)
			check(t, err)
			after := listed[slices.IndexFunc(listed, func(r vcs.MergeRequest) bool { return r.Number == s.Ref.Number })]
			equal(t, "the time moves at once", after.Updated.After(before.Updated), f.Kind != forgetest.GitLab)
		}
		s.Edit(mended, "Typo")
		check(t, s.client.React(t.Context(), s.Ref, top, vcs.ReactionSeen))
		if f.Kind != forgetest.Gitea {
			s.Resolve(forgetest.Writer, thread)
		}

		all, err := s.client.AllComments(t.Context(), s.Ref)
		check(t, err)
		all = slices.DeleteFunc(all, func(c vcs.Comment) bool { return c.Own && c.Thread == "" })
		equal(t, "the comments", bodies(all), want)
		equal(t, "the reply's thread", all[3].Thread, thread.ID)
		for _, comment := range all {
			check(t, s.client.React(t.Context(), s.Ref, comment, vcs.ReactionDone))
			edited, err := s.client.Edited(t.Context(), s.Ref, s.readBack(t, comment.Body))
			check(t, err)
			equal(t, "edited: "+comment.Body, edited, comment.Body == "Typo")
		}
	}, forgetest.GitHubApp, forgetest.GitLab, forgetest.Gitea)
}

func TestTheForgeTellsWhichCommitACommentWasWrittenOn(t *testing.T) {
	t.Parallel()
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		want := func(body, commit string) {
			t.Helper()
			// Gitea records a push a moment after it has moved the head.
			f.Eventually("the head at "+body, func() bool {
				mr, err := s.client.MergeRequest(t.Context(), s.Ref)
				check(t, err)
				head, err := s.client.HeadAt(t.Context(), mr, s.readBack(t, body))
				check(t, err)
				return head == commit
			})
		}
		first := s.Head()
		s.Comment(forgetest.Writer, "First")
		second := s.Push(forgetest.Files{"b.yaml": "b: 1\n"})
		want("First", first)
		s.Comment(forgetest.Writer, "Second")
		want("Second", second)
		s.repo.Commit("staging", nil)
		s.Retarget("staging")
		want("Second", "")
		s.Comment(forgetest.Writer, "Third")
		want("Third", second)
	}, forgetest.GitHubApp, forgetest.GitLab, forgetest.Gitea)
}
