package gitea

import (
	"context"

	"github.com/leadline-bot/leadline/vcs"
)

// Queue implements vcs.Forge. Gitea has no merge queues.
func (c *Client) Queue(context.Context, vcs.Repo, string) ([]vcs.QueueEntry, error) { return nil, nil }
