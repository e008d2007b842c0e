package gitea

import (
	"context"
	"time"
)

// TokenExpiry implements vcs.Forge. Gitea's tokens do not expire.
func (c *Client) TokenExpiry(context.Context) (time.Time, error) { return time.Time{}, nil }
