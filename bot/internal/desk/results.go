package desk

import (
	"context"
	"fmt"
	"regexp"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
)

// tokenShape is what rand.Text returns.
var tokenShape = regexp.MustCompile(`^[A-Z2-7]+$`)

// result returns a stored review and its subject's key, or store.ErrNotFound once it has expired.
func (d *Desk) result(ctx context.Context, token string) (*review.Result, string, error) {
	if !tokenShape.MatchString(token) {
		return nil, "", store.ErrNotFound
	}
	stored, err := d.DB.Result(ctx, token)
	if err != nil {
		return nil, "", err
	}
	result, err := review.Decode(stored.Data)
	return result, stored.Subject, err
}

// Report returns the report that a token names, with what has been accepted of it since.
func (d *Desk) Report(ctx context.Context, token string) (*report.Report, error) {
	result, key, err := d.result(ctx, token)
	if err != nil {
		return nil, err
	}
	data, err := d.DB.State(ctx, key)
	if err != nil {
		return nil, err
	}
	s, err := decode[state](data)
	if err != nil {
		return nil, err
	}
	r, standing := result.Report, gate.Standing{Result: result, Acceptances: s.Acceptances}
	accepted := standing.Accepted()
	r.Verdict = standing.Judgement().Verdict
	for i, f := range r.Findings {
		if decision, isAccepted := accepted[f.Fingerprint]; isAccepted {
			r.Findings[i].Blocking = false
			r.Findings[i].Message += fmt.Sprintf(" Accepted by `%s`: %s", decision.By, decision.Reason)
		}
	}
	return r, nil
}

func (d *Desk) reportURL(token string) string {
	if d.Settings.PublicURL == "" {
		return ""
	}
	return d.Settings.PublicURL + "/reviews/" + token
}
