package inbox

import (
	"context"
	"regexp"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
)

// tokenShape matches what rand.Text returns.
var tokenShape = regexp.MustCompile(`^[A-Z2-7]+$`)

// loadResult returns a stored review and its subject's key, or store.ErrNotFound once it has expired.
func (in *Inbox) loadResult(ctx context.Context, token string) (*review.Result, string, error) {
	if !tokenShape.MatchString(token) {
		return nil, "", store.ErrNotFound
	}
	stored, err := in.DB.Result(ctx, token)
	if err != nil {
		return nil, "", err
	}
	result, err := review.Decode(stored.Data)
	return result, stored.Subject, err
}

// Report returns the report at an address, with what has been accepted of it since, and the repository that it is of.
func (in *Inbox) Report(ctx context.Context, address string) (*report.Report, review.Repository, error) {
	result, key, err := in.loadResult(ctx, address)
	if err != nil {
		return nil, review.Repository{}, err
	}
	state, err := in.DB.State(ctx, key)
	if err != nil {
		return nil, review.Repository{}, err
	}
	gate.Standing{Result: result, Acceptances: state.Acceptances}.MarkAccepted()
	return result.Report, state.Subject.Repository, nil
}
