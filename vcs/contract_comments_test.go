package vcs_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestComments(t *testing.T) {
	forgetest.Each(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		ours, err := s.client.CreateComment(t.Context(), s.Ref, "First")
		check(t, err)
		theirs := s.Comment(forgetest.Reader, "/leadline help")
		check(t, s.client.EditComment(t.Context(), s.Ref, ours, "Second"))
		listed, err := s.client.Comments(t.Context(), s.Ref)
		check(t, err)
		want := []string{"us: Second", "reader: /leadline help"}
		equal(t, "the client's view", bodies(listed), want)
		equal(t, "the forge's view", bodies(s.Comments()), want)

		for comment, body := range map[int64]string{ours.ID: "Second", theirs.ID: "/leadline help"} {
			event := awaitEvent(t, f, vcs.Commented, func(e vcs.Event) bool { return e.Comment.Body == body })
			equal(t, "the event's comment", event.Comment.ID, comment)
		}

		reactions := []vcs.Reaction{vcs.ReactionSeen, vcs.ReactionDone, vcs.ReactionRefused}
		check(t, s.client.React(t.Context(), s.Ref, theirs, vcs.ReactionSeen)) // the loop repeats it
		for _, reaction := range reactions {
			check(t, s.client.React(t.Context(), s.Ref, theirs, reaction))
		}
		equal(t, "reactions", s.Reactions(theirs), reactions)

		check(t, s.client.EditComment(t.Context(), s.Ref, ours, strings.Repeat("x", s.client.Capabilities().MaxBody)))
		err = s.client.EditComment(t.Context(), s.Ref, vcs.Comment{ID: 987654}, "Gone")
		equal(t, "editing a deleted comment is not found", errors.Is(err, vcs.ErrNotFound), true)
	})
}

func TestAnOversizedCommentIsInvalid(t *testing.T) {
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		_, err := s.client.CreateComment(t.Context(), s.Ref, strings.Repeat("x", s.client.Capabilities().MaxBody+2))
		if !errors.Is(err, vcs.ErrInvalid) || len(s.Comments()) > 0 {
			t.Errorf("got %v", err)
		}
	}, forgetest.GitHubToken, forgetest.GitLab)
}

func TestListingsAreReadToTheEnd(t *testing.T) {
	forgetest.Each(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		count := 105
		if f.Kind == forgetest.Gitea {
			count = 55 // its pages are smaller
		}
		for n := range count {
			s.Comment(forgetest.Reader, fmt.Sprint("Comment ", n))
		}
		listed, err := s.client.Comments(t.Context(), s.Ref)
		check(t, err)
		equal(t, "the count", len(listed), count)
		equal(t, "the comments", bodies(listed), bodies(s.Comments()))
		if f.Kind != forgetest.GitLab {
			s.SubmitReview(forgetest.Maintainer, "Last")
			s.readBack(t, "Last")
		}
	})
}

func TestFailuresNeverDoubleAComment(t *testing.T) {
	forgetest.Each(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		const comments, threads = "/(comments|notes)$", "/(reviews|discussions)$"

		f.Inject(forgetest.Fault{Method: http.MethodPost, Path: comments, Saved: true})
		_, err := s.client.CreateComment(t.Context(), s.Ref, "Saved")
		_, retry := vcs.Retryable(err)
		equal(t, "left to the caller to retry", retry, true)

		f.Inject(forgetest.Fault{Method: http.MethodPost, Path: comments, RetryAfter: time.Second})
		_, err = s.client.CreateComment(t.Context(), s.Ref, "Limited")
		check(t, err)

		f.Inject(forgetest.Fault{Method: http.MethodGet, Status: http.StatusBadGateway, Times: 2})
		listed, err := s.client.Comments(t.Context(), s.Ref)
		check(t, err)
		equal(t, "the comments", bodies(listed), []string{"us: Saved", "us: Limited"})

		f.Inject(forgetest.Fault{Method: http.MethodPost, Path: threads, Saved: true})
		review := vcs.Review{Head: s.Head(), Comments: []vcs.InlineComment{onLine(5, "Once")}}
		_, err = s.client.CreateThreads(t.Context(), s.Ref, review)
		_, retry = vcs.Retryable(err)
		equal(t, "left to the caller to retry", retry, true)
		equal(t, "threads", len(s.Threads()), 1)
	})
}

func TestALongRateLimitSilencesTheClient(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		eachOf(t, func(t *testing.T, f *forgetest.Forge) {
			repo, client := f.NewRepo(nil), f.Client()
			f.Inject(forgetest.Fault{Path: "/(pulls|merge_requests)$", Status: status, RetryAfter: time.Hour})
			calls := 0
			for attempt := range 2 {
				_, err := client.OpenMergeRequests(t.Context(), repo.Repo)
				if wait, _ := vcs.Retryable(err); wait < 50*time.Minute || errors.Is(err, vcs.ErrForbidden) {
					t.Fatalf("wait %s for %v", wait, err)
				}
				if attempt == 0 {
					calls = len(f.Requests())
				}
			}
			equal(t, "calls", len(f.Requests()), calls)
		}, forgetest.GitHubApp, forgetest.GitLab)
	}
}

func TestAReadOnlyTokenIsForbidden(t *testing.T) {
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		f.ReadOnly()
		if _, err := s.client.CreateComment(t.Context(), s.Ref, "No"); !errors.Is(err, vcs.ErrForbidden) {
			t.Errorf("got %v", err)
		}
	}, forgetest.GitHubToken, forgetest.GitLab)
}
