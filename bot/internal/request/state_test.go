package request

import (
	"reflect"
	"testing"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

var opened = vcs.MergeRequest{Open: true, Head: "head", TargetBranch: "main"}

// reviewing is an open request whose first review is running.
func reviewing() *State {
	s := &State{}
	s.Observe(opened, Interactive)
	s.NewReview, s.Unpublished = nil, false
	return s
}

// reviewed is an open request whose review reached the cluster prod, and is published.
func reviewed() *State {
	s := reviewing()
	s.finish(ReviewOutcome{Token: "RESULT", Target: "tip", Clusters: []string{"prod"}})
	s.Unpublished = false
	return s
}

// failed is an open request whose first review failed.
func failed(failure Failure) *State {
	s := reviewing()
	s.finish(ReviewOutcome{Failure: failure})
	s.Unpublished = false
	return s
}

func (s *State) finish(o ReviewOutcome) {
	o.ID = s.AwaitedReview
	s.Apply(Message{Outcome: &o})
}

func (s *State) move(tip string, clusters ...string) {
	s.Apply(Message{Moved: &review.Move{Tip: tip, Clusters: clusters}})
	s.FollowMove()
}

func TestWhatTheForgeSaysStartsAReviewOnlyIfItDiffers(t *testing.T) {
	for name, test := range map[string]struct {
		before, now           func(*vcs.MergeRequest)
		review, keepsOverride bool
	}{
		"nothing":      {now: func(*vcs.MergeRequest) {}, keepsOverride: true},
		"a new title":  {now: func(r *vcs.MergeRequest) { r.Title = "Other" }, keepsOverride: true},
		"a push":       {now: func(r *vcs.MergeRequest) { r.Head = "newer" }, review: true},
		"a new target": {now: func(r *vcs.MergeRequest) { r.TargetBranch = "next" }, review: true},
		"to draft":     {now: func(r *vcs.MergeRequest) { r.Draft = true }, keepsOverride: true},
		"closed":       {now: func(r *vcs.MergeRequest) { r.Open = false }, keepsOverride: true},
		"out of draft": {before: func(r *vcs.MergeRequest) { r.Draft = true }, review: true, keepsOverride: true},
		"reopened":     {before: func(r *vcs.MergeRequest) { r.Open = false }, review: true, keepsOverride: true},
	} {
		s, now := reviewed(), opened
		s.Override, s.Acceptances = &gate.Decision{}, []gate.Acceptance{{}}
		if test.before != nil {
			test.before(&s.Request)
		} else {
			test.now(&now)
		}
		s.Observe(now, Background)
		if (s.NewReview != nil) != test.review || s.Current == test.review || s.Unpublished != test.review {
			t.Errorf("%s: a review is wanted: %t, and the state is %+v", name, test.review, s)
		}
		if (s.Override != nil) != test.keepsOverride || len(s.Acceptances) != 1 {
			t.Errorf("%s: the override is %v, and the acceptances are %v", name, s.Override, s.Acceptances)
		}
		want := ReviewSpec{ID: s.AwaitedReview, Request: now, Priority: Background}
		if test.review && !reflect.DeepEqual(*s.NewReview, want) {
			t.Errorf("%s: the review is %+v, want %+v", name, s.NewReview, want)
		}
	}
}

func TestOnlyTheAwaitedOutcomeCounts(t *testing.T) {
	for name, supersede := range map[string]func(*vcs.MergeRequest){
		"a push":  func(r *vcs.MergeRequest) { r.Head = "newer" },
		"closing": func(r *vcs.MergeRequest) { r.Open = false },
	} {
		s, now := reviewing(), opened
		stale := ReviewOutcome{ID: s.AwaitedReview, Token: "STALE"}
		supersede(&now)
		s.Observe(now, Interactive)
		s.Apply(Message{Outcome: &stale})
		if s.Current || s.LastReview.Token != "" {
			t.Errorf("after %s the older review counts: %+v", name, s)
		}
	}
	s := reviewing()
	s.finish(ReviewOutcome{Token: "RESULT"})
	if !s.Current || !s.Unpublished || s.LastReview.Token != "RESULT" || s.AwaitedReview != "" {
		t.Errorf("the awaited review gives %+v", s)
	}
}

func TestAnOutageIsRetriedAndKeepsItsErrorMeanwhile(t *testing.T) {
	outage := Failure{Reason: "down", Transient: true}
	s := failed(outage)
	s.finish(ReviewOutcome{Token: "RESULT"})
	if !s.Current || s.Failure != (Failure{}) {
		t.Errorf("a later attempt at the same review gives %+v", s)
	}

	s = failed(outage)
	s.Apply(Message{})
	if s.NewReview == nil || s.NewReview.Priority != Background || s.Failure != outage || s.Unpublished {
		t.Errorf("catching up after an outage gives %+v", s)
	}

	s = failed(Failure{Reason: "unknown key", BrokenConfig: true})
	s.Apply(Message{})
	if s.NewReview == nil {
		t.Error("catching up does not try a configuration again, which an upgrade may have made valid")
	}

	s = failed(Failure{Reason: "too slow"})
	s.Apply(Message{})
	if s.NewReview != nil {
		t.Error("catching up repeats a review that failed for good")
	}
}

func TestAMoveOfTheTargetReviewsAgainWhatItCanAffect(t *testing.T) {
	closed, failedAfterMove := reviewed(), reviewed()
	closed.Request.Open = false
	failedAfterMove.Failure.Reason = "too slow"
	for name, test := range map[string]struct {
		state        *State
		tip, cluster string
		want         bool
	}{
		"the same cluster":          {reviewed(), "newer", "prod", true},
		"another cluster":           {reviewed(), "newer", "staging", false},
		"the tip that was reviewed": {reviewed(), "tip", "prod", false},
		"a closed request":          {closed, "newer", "prod", false},
		"the last repeat failed":    {failedAfterMove, "newer", "staging", true},
		"the first review failed":   {failed(Failure{Reason: "too slow"}), "newer", "prod", false},
		"a broken configuration":    {failed(Failure{Reason: "broken", BrokenConfig: true}), "newer", "staging", true},
	} {
		s := test.state
		s.move(test.tip, test.cluster)
		// The status stays as it is until the new review is done.
		if (s.NewReview != nil) != test.want || s.Unpublished || s.Moved.Tip != "" {
			t.Errorf("%s: a review is wanted: %t, and the state is %+v", name, test.want, s)
		}
	}
}

func TestMovesDuringAReviewAreKeptUntilItEnds(t *testing.T) {
	s := reviewing()
	s.move("second", "prod")
	s.move("third", "staging")
	if s.NewReview != nil {
		t.Fatal("a move replaced the running review")
	}
	s.finish(ReviewOutcome{Token: "RESULT", Target: "first", Clusters: []string{"prod"}})
	s.FollowMove()
	if s.NewReview == nil || !s.Current {
		t.Errorf("the first move was lost: %+v", s)
	}
}

func TestEvents(t *testing.T) {
	open, closed := Position{"newer", "next", true}, Position{"newer", "next", false}
	for kind, holds := range map[vcs.EventKind]func(*State) bool{
		vcs.Rerun:       func(s *State) bool { return s.NewReview != nil && !s.Current && s.Unpublished },
		vcs.GateChanged: func(s *State) bool { return s.NewReview == nil && s.Recheck && !s.Unpublished },
		vcs.Pushed:      func(s *State) bool { return s.NewReview == nil && s.Announced == open },
		vcs.Updated:     func(s *State) bool { return s.Announced == open },
		// It is the forge's API that closes a request, since an event can be late.
		vcs.Closed:        func(s *State) bool { return s.Request.Open && s.Announced == closed },
		vcs.MergeDequeued: func(s *State) bool { return !s.Request.Open && s.PendingCommit == "" },
	} {
		s := reviewed()
		s.PendingCommit = "head"
		s.Apply(Message{Event: &vcs.Event{Kind: kind, Head: "newer", Branch: "next"}})
		if !holds(s) {
			t.Errorf("%s gives %+v", kind, s)
		}
	}
}

func TestAQueuesCommitHasOnlyWhatAllItsEntriesShare(t *testing.T) {
	author := vcs.User{ID: 1, Login: "author"}
	own, fork := State{Request: vcs.MergeRequest{Author: author}}, State{Request: vcs.MergeRequest{Fork: true}}
	for _, requests := range [][]State{{own, own}, {fork, own}} {
		var s State
		s.EnterMergeQueue(vcs.Event{Head: "merge", Branch: "main", GitRef: "refs/queue"}, nil, requests)
		want := requests[0].Request
		want.Open, want.Head, want.HeadRef, want.TargetBranch = true, "merge", "refs/queue", "main"
		if s.NewReview == nil || s.NewReview.Request != want {
			t.Errorf("the review is %+v, want one of %+v", s.NewReview, want)
		}
	}
}
