package store

import (
	"errors"
	"testing"
	"time"
)

func testWantedAgain(t *testing.T, db *DB) {
	ctx, work := t.Context(), Work{Lane: "again", Subject: "subject", Repository: "repository"}
	schedule := func(priority int) {
		work.Priority = priority
		_, err := db.Schedule(ctx, work)
		must(t, err)
	}
	schedule(0)
	held, err := db.Claim(ctx, work.Lane, "first", time.Minute)
	must(t, err)
	schedule(1)
	must(t, db.Release(ctx, held, time.Hour))
	held, err = db.Claim(ctx, work.Lane, "second", time.Minute)
	if err != nil || held.Attempts != 1 || held.Priority != 0 {
		t.Fatalf("the newer version is %+v, %v", held, err)
	}
	must(t, db.Release(ctx, held, time.Hour))
	if _, err := db.Claim(ctx, work.Lane, "third", time.Minute); !errors.Is(err, ErrNotFound) {
		t.Errorf("the same version does not wait: %v", err)
	}
	must(t, db.Unschedule(ctx, work.Lane, work.Subject))
}
