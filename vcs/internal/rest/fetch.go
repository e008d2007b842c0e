package rest

import (
	"context"
	"time"
)

// Pages gathers a listing. fetch returns one page, counted from 1, and the number
// of the next, or 0 after the last.
func Pages[T any](fetch func(page int) (items []T, next int, err error)) ([]T, error) {
	var all []T
	for page := 1; ; {
		items, next, err := fetch(page)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if next <= page {
			return all, nil
		}
		page = next
	}
}

// Poll asks again, for about a second and a half, while a forge has not caught up
// with its own webhook. It returns the last answer either way.
func Poll[T any](ctx context.Context, fetch func() (T, error), settled func(T, error) bool) (T, error) {
	for pause := firstPause; ; pause *= 2 {
		value, err := fetch()
		if settled(value, err) || pause > time.Second {
			return value, err
		}
		if err := Sleep(ctx, pause); err != nil {
			return value, err
		}
	}
}
