package request

import (
	"crypto/rand"

	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

// The priorities of work. A person waits for what is interactive.
const (
	Interactive = iota
	Background
)

// ReviewSpec asks for a review.
type ReviewSpec struct {
	Subject  Subject
	ID       string `json:"Ticket"`
	Delivery string
	Request  vcs.MergeRequest
	Priority int
	// Loans are those of the entries, for a merge queue's commit.
	Loans []review.Loan `json:",omitempty"`
}

// ReviewOutcome is how a review ended.
type ReviewOutcome struct {
	// ID is that of the ReviewSpec.
	ID string `json:"Ticket"`
	// Token names the stored result. It is empty after a failure.
	Token string
	// Target is the tip that was judged, and Clusters are those that the change reaches.
	Target   string
	Clusters []string
	// Loans lists the private bases that the review read.
	Loans   []review.Loan `json:",omitempty"`
	Failure Failure
	// Routine is set when nobody waits for the outcome, and it is the first or the same as the last.
	Routine bool `json:",omitempty"`
}

// AffectedBy reports whether the review could end otherwise after a move of the target. A move is measured with no
// private base, so it does not show what it reaches through one.
func (o ReviewOutcome) AffectedBy(move review.Move) bool {
	return len(o.Loans) > 0 || move.Affects(o.Clusters)
}

// Failure says why a review gave no result.
type Failure struct {
	Reason string
	// Transient is set for an outage, after which the review is repeated unasked.
	Transient bool `json:"Passing"`
	// BrokenConfig is set when the target's configuration is at fault. The review is repeated when the target moves.
	BrokenConfig bool `json:",omitempty"`
}

// WorthRetrying reports whether catch-up repeats the review. A configuration can also become valid through an upgrade.
func (f Failure) WorthRetrying() bool { return f.Transient || f.BrokenConfig }

// StartReview has an open request reviewed, and makes its status pending until then.
func (s *State) StartReview(priority int) {
	if s.Request.Open {
		s.queueReview(priority)
		s.Current, s.Failure, s.Unpublished = false, Failure{}, true
	}
}

// queueReview has the request reviewed, and leaves its status as it is until then.
func (s *State) queueReview(priority int) {
	s.AwaitedReview = rand.Text()
	s.NewReview = &ReviewSpec{
		Subject: s.Subject, ID: s.AwaitedReview, Request: s.Request, Priority: priority, Loans: s.EntryLoans,
	}
}

func (s *State) applyOutcome(o ReviewOutcome) {
	if o.ID != s.AwaitedReview {
		return
	}
	s.Failure, s.Unpublished = o.Failure, true
	if o.Token != "" {
		s.LastReview, s.Current = o, true
	}
	if !o.Failure.Transient {
		s.AwaitedReview = ""
	}
}

// FollowMove reviews again if the target has moved in a way that the last review could not see. While a review is
// awaited, the move is kept for later.
func (s *State) FollowMove() {
	if s.Moved.Tip == "" || s.AwaitedReview != "" {
		return
	}
	affected := s.Moved.Tip != s.LastReview.Target && s.LastReview.AffectedBy(s.Moved)
	// After a review that failed, it is not known what the change reaches together with the target.
	outdated := s.Current && (affected || s.Failure.Reason != "")
	if s.Request.Open && (outdated || s.Failure.BrokenConfig) {
		s.queueReview(Background)
	}
	s.Moved = review.Move{}
}
