package inbox

import (
	"context"
	"slices"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/vcs"
)

// siblings are the other open requests with a request's head, as when one branch is proposed to staging and to
// production. A status belongs to a commit, so they share it, and each sets the gravest of their verdicts.
type siblings struct {
	inbox  *Inbox
	state  *request.State
	writer stateWriter
}

// At returns the other open requests that have a verdict on one of these commits.
func (s siblings) At(ctx context.Context, commits ...string) ([]request.State, error) {
	states, err := s.inbox.DB.OpenStates(ctx, s.state.Subject.Repository)
	return slices.DeleteFunc(states, func(other request.State) bool {
		return other.Subject == s.state.Subject || !judges(other, commits)
	}), err
}

func judges(s request.State, commits []string) bool {
	return s.Verdict.Commit != "" && slices.Contains(commits, s.Verdict.Commit)
}

// Share stores the request's verdict, and then has the siblings at its old and its new commit set their status again.
// So whichever of them writes last has seen this verdict. So do the commits of a merge queue that hold the request.
func (s siblings) Share(ctx context.Context, now gate.CommitVerdict) error {
	if now != s.state.Verdict {
		s.state.PendingSiblings = append(s.state.PendingSiblings, s.state.Verdict.Commit, now.Commit)
		s.state.Verdict = now
	}
	if len(s.state.PendingSiblings) == 0 {
		return nil
	}
	if err := s.writer.Save(ctx); err != nil {
		return err
	}
	others, err := s.inbox.DB.OpenStates(ctx, s.state.Subject.Repository)
	if err != nil {
		return err
	}
	for _, other := range others {
		holdsIt := slices.ContainsFunc(other.Entries, func(e vcs.QueueEntry) bool {
			return e.Number == s.state.Subject.Number
		})
		if other.Subject == s.state.Subject || (!holdsIt && !judges(other, s.state.PendingSiblings)) {
			continue
		}
		if err := s.inbox.sendNow(ctx, other.Subject, request.Message{Republish: true}); err != nil {
			return err
		}
	}
	s.state.PendingSiblings = nil
	return s.writer.Save(ctx)
}
