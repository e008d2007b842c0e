// Package request holds what the bot knows of one merge request, and how events change that. It calls neither a forge
// nor the database.
//
// Its types are stored as JSON. A field that is renamed must keep its key, through a tag.
package request

import (
	"time"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

// State is what is known of a subject.
type State struct {
	Subject Subject
	// Request is the merge request as last read. For a merge queue's commit, Head and HeadRef name that commit.
	Request vcs.MergeRequest
	// HeadSince is when Request.Head was first seen.
	HeadSince time.Time `json:",omitzero"`
	// Entries are those that a merge queue's commit holds. Its own is the last.
	Entries []vcs.QueueEntry `json:",omitempty"`
	// EntryLoans are the private bases that their own reviews read.
	EntryLoans []review.Loan `json:",omitempty"`
	// AwaitsAhead is set while the override of a queue's entry waits for the verdict on the entries ahead.
	AwaitsAhead bool `json:",omitempty"`
	// LeftWith is the verdict that a queue's commit had when it left the queue.
	LeftWith vcs.State `json:",omitempty"`
	// Announced is what the last event said of the request, which the forge's API may not say yet.
	Announced Position
	// Delivery names the last event, for the log.
	Delivery string

	// AwaitedReview is the ID of the review that is queued or running, if any. The outcome of any other is dropped.
	AwaitedReview string `json:"Ticket"`
	// NewReview is a review that was asked for since the state was last saved. Saving the state queues it.
	NewReview *ReviewSpec `json:"-"`
	// LastReview is the last review that gave a result.
	LastReview ReviewOutcome `json:"Reviewed"`
	// Current is set while LastReview is of the request's head and target, and nobody has asked to repeat it.
	Current bool
	// Failure says why the last attempt at a review failed, if it did.
	Failure Failure
	// Moved is how the target has moved while a review ran.
	Moved review.Move

	Acceptances []gate.Acceptance
	// Override holds for Request.Head alone.
	Override *gate.Decision
	// HandledComments lists the comments whose commands were run or refused, so that none is run twice.
	HandledComments []string `json:"Heard"`
	Read            Reading  `json:",omitzero"`

	// Verdict is this request's own verdict, which other requests with the same head read.
	Verdict gate.CommitVerdict
	// PendingSiblings lists head commits whose other open requests still have to set their status again.
	PendingSiblings []string `json:"Unshared"`

	// Unpublished is set while the forge may not show all of the above.
	Unpublished bool
	// Recheck is set when the status has to be set again, since the forge's gate may have changed.
	Recheck bool `json:",omitempty"`
	// Cleared is the commit for which the gate's CI job may pass. If LastPipeline is set, it may in no later pipeline.
	Cleared      string `json:",omitempty"`
	LastPipeline int    `json:",omitempty"`
	// PendingCommit is a commit whose status the bot may have left pending.
	PendingCommit string `json:"Pending"`
	// Answers are the replies to commands that are not yet posted.
	Answers []Answer
	// GateNotice is what the summary says of a status that lacks part of its effect.
	GateNotice string `json:"Ungated"`
}

// Position is the part of a merge request that events report.
type Position struct {
	Head, Target string
	Open         bool
}

// PositionOf returns a merge request's position.
func PositionOf(r vcs.MergeRequest) Position {
	return Position{Head: r.Head, Target: r.TargetBranch, Open: r.Open}
}

// Answer is the reply to a comment with commands.
type Answer struct {
	To       vcs.Comment
	Text     string
	Reaction vcs.Reaction
	// Second is set for the answer to an edit of a comment that has one already.
	Second bool `json:",omitempty"`
	// Record is what a job keeps in its answer for the next job.
	Record string `json:"-"`
}
