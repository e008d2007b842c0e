package inbox

import (
	"context"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
)

// Linker returns the link to a report's address, or "" if nobody could open it.
type Linker interface {
	Link(ctx context.Context, repo review.Repository, address string) string
}

// showLastReview has the address of a request's head show its last review. So another review of that head changes no
// link, and costs no write unless its result differs.
func (in *Inbox) showLastReview(ctx context.Context, tx store.Tx, s request.State) error {
	switch {
	case !s.Request.Open:
		// Its report did not expire while the request was open, and is not to vanish with the merge.
		return tx.KeepResult(ctx, s.LastReview.Token, time.Now().Add(in.ReportAge))
	case s.Current && s.LastReview.Token != "":
		return tx.ShowResult(ctx, s.Subject.Key(), s.Request.Head, s.LastReview.Token)
	}
	return nil
}

// lastReviewURL returns "" where there is to be no link.
func (in *Inbox) lastReviewURL(ctx context.Context, s request.State) (string, error) {
	address, err := in.DB.AddressOf(ctx, s.LastReview.Token)
	if err != nil {
		return "", err
	}
	return in.Links.Link(ctx, s.Subject.Repository, address), nil
}
