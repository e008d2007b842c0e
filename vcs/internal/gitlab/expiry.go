package gitlab

import (
	"context"
	"errors"
	"time"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

// TokenExpiry implements vcs.Forge. A token ends as its date begins, in UTC.
func (c *Client) TokenExpiry(ctx context.Context) (time.Time, error) {
	token, _, err := c.api.PersonalAccessTokens.GetSinglePersonalAccessToken(gl.WithContext(ctx))
	switch {
	case errors.Is(err, vcs.ErrNotFound), errors.Is(err, vcs.ErrInvalid):
		return time.Time{}, nil // an old server, or a token of another type, does not tell
	case err != nil || token.ExpiresAt == nil:
		return time.Time{}, err
	}
	return time.Time(*token.ExpiresAt), nil
}
