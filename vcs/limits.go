package vcs

import (
	"context"
	"errors"
)

type backgroundKey struct{}

// Background marks the calls of work that nobody waits for. They fail as if limited while little of the quota is left.
func Background(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// IsBackground reports whether Background made ctx.
func IsBackground(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }

// PartlyLimited reports whether err is a rate limit under which other calls go on.
func PartlyLimited(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Partial
}
