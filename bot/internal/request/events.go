package request

import (
	"time"

	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

// Message is one row of a subject's inbox. With only its time set, it asks for the request to be read from the forge.
type Message struct {
	At      time.Time
	Event   *vcs.Event     `json:",omitempty"`
	Outcome *ReviewOutcome `json:",omitempty"`
	Moved   *review.Move   `json:",omitempty"`
	// Republish has the status set again, although the request has not changed.
	Republish bool `json:",omitempty"`
}

// Observe takes in the merge request as the forge has it now. Events come late, twice and out of order, so it is the
// difference from the last reading that starts a review.
func (s *State) Observe(now vcs.MergeRequest, priority int) {
	before := s.Request
	s.Request = now
	if now.Head != before.Head || now.TargetBranch != before.TargetBranch {
		s.Override, s.Current = nil, false
	}
	switch {
	case !now.Open:
		s.AwaitedReview = ""
	case PositionOf(now) != PositionOf(before), before.Draft && !now.Draft:
		s.StartReview(priority)
	}
}

// Apply takes in a message. Comments and the event MergeQueued need more than the state, and are left to the caller.
func (s *State) Apply(m Message) {
	switch {
	case m.Event != nil:
		s.applyEvent(*m.Event)
	case m.Outcome != nil:
		s.applyOutcome(*m.Outcome)
	case m.Moved != nil:
		s.Moved = s.Moved.Then(*m.Moved)
	case m.Republish:
		s.Unpublished = true
	case s.Failure.WorthRetrying() && s.Request.Open:
		// The error status stays until this review gives a better one.
		s.queueReview(Background)
	}
}

func (s *State) applyEvent(event vcs.Event) {
	switch event.Kind {
	case vcs.Rerun:
		s.StartReview(Interactive)
	case vcs.Pipeline:
		s.Unpublished = true
	case vcs.MergeDequeued:
		s.Request.Open, s.AwaitedReview, s.PendingCommit = false, "", ""
	case vcs.Updated:
		s.Announced = Position{Head: event.Head, Target: event.Branch, Open: s.Request.Open}
	default:
		s.Announced = Position{Head: event.Head, Target: event.Branch, Open: event.Kind != vcs.Closed}
	}
}

// EnterMergeQueue starts the review of a merge queue's commit, with what people decided on the request that it is for.
func (s *State) EnterMergeQueue(event vcs.Event, queued State) {
	s.Acceptances, s.Override, s.QueueBase = queued.Acceptances, queued.Override, event.Base
	s.Request = vcs.MergeRequest{
		Ref: vcs.Ref{Repo: event.Repo}, Open: true,
		Head: event.Head, HeadRef: event.GitRef, TargetBranch: event.Branch,
		Author: queued.Request.Author, FilesURL: queued.Request.FilesURL,
	}
	s.StartReview(Interactive)
}
