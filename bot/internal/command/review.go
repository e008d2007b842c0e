package command

import (
	"context"

	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/request"
)

func reviewAgain(_ context.Context, c invocation) (string, error) {
	c.State.StartReview(request.Interactive)
	return "Reviewing " + publish.ShortCommit(c.State.Request.Head) + " again.", nil
}
