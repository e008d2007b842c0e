package github

import (
	"context"
	"net/http"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

// TokenExpiry implements vcs.Forge. An App's key does not expire.
func (c *Client) TokenExpiry(ctx context.Context) (time.Time, error) {
	if c.app != nil {
		return time.Time{}, nil
	}
	_, resp, err := c.session(vcs.Repo{}).Users.Get(ctx, "")
	if err != nil {
		return time.Time{}, err
	}
	// For some fine-grained tokens GitHub has sent the time of the answer in place of the expiry.
	if now, err := http.ParseTime(resp.Header.Get("Date")); err == nil && resp.TokenExpiration.Sub(now) < time.Minute {
		return time.Time{}, nil
	}
	return resp.TokenExpiration.Time, nil
}
