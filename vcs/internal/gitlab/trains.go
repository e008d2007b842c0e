package gitlab

import (
	"context"

	"github.com/leadline-bot/leadline/vcs"
)

// Queue implements vcs.Forge.
func (c *Client) Queue(context.Context, vcs.Repo, string) ([]vcs.QueueEntry, error) { return nil, nil }
