package rest

import (
	"context"
	"time"
)

// Poll asks again, for about a second and a half, while a forge has not caught up
// with its own webhook. It returns the last answer either way.
func Poll[T any](ctx context.Context, fetch func() (T, error), settled func(T, error) bool) (T, error) {
	for pause := firstPause; ; pause *= 2 {
		value, err := fetch()
		if settled(value, err) || pause > time.Second {
			return value, err
		}
		if err := sleep(ctx, pause); err != nil {
			return value, err
		}
	}
}

// sleep waits for d, or until ctx ends.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
