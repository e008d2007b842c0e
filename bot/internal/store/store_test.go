package store

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/deploy/testprogram/postgrestest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStore(t *testing.T) {
	for name, start := range map[string]func(testing.TB) string{
		"sqlite":   func(testing.TB) string { return "" },
		"postgres": postgrestest.Start,
	} {
		t.Run(name, func(t *testing.T) {
			address, dir := start(t), t.TempDir()
			db, err := Open(t.Context(), address, dir)
			must(t, err)
			defer func() { must(t, db.Close()) }()
			t.Run("a handled delivery is known until it is old", func(t *testing.T) { testRedelivery(t, db) })
			t.Run("a result expires", func(t *testing.T) { testExpiry(t, db) })
			t.Run("a linked result does not", func(t *testing.T) { testLinkedResults(t, db) })
			t.Run("work that is wanted again neither waits nor sinks", func(t *testing.T) { testWantedAgain(t, db) })
			t.Run("an account is remembered", func(t *testing.T) { testAccounts(t, db) })
			if address != "" {
				t.Run("a session keeps nothing", func(t *testing.T) { testNoPreparedStatements(t, db) })
			}
			t.Run("a newer schema is refused", func(t *testing.T) {
				_, err := db.Pool.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
				must(t, err)
				_, err = Open(t.Context(), address, dir)
				if err == nil || !strings.Contains(err.Error(), "run a newer leadline") {
					t.Errorf("got %v", err)
				}
			})
		})
	}
}

func testRedelivery(t *testing.T, db *DB) {
	wantFresh := func(want bool) {
		t.Helper()
		if fresh, err := db.AddMessage(t.Context(), "subject", InboxRow{Delivery: "id"}); err != nil || fresh != want {
			t.Fatalf("fresh: %t, %v", fresh, err)
		}
	}
	wantFresh(true)
	must(t, db.MarkHandled(t.Context(), "subject", "id"))
	must(t, db.Prune(t.Context(), time.Now().AddDate(0, 0, 3)))
	wantFresh(false)
	if rows, err := db.Inbox(t.Context(), "subject"); err != nil || len(rows) > 0 {
		t.Errorf("the inbox holds %v, %v", rows, err)
	}
	must(t, db.Prune(t.Context(), time.Now().AddDate(0, 0, 8)))
	wantFresh(true)
}

func testExpiry(t *testing.T, db *DB) {
	const binary = "\x00\xff"
	must(t, db.SaveResult(t.Context(), "live", Result{Data: []byte(binary)}, time.Now().Add(time.Hour)))
	must(t, db.SaveResult(t.Context(), "expired", Result{Data: []byte(binary)}, time.Now().Add(-time.Second)))
	if result, err := db.Result(t.Context(), "live"); err != nil || string(result.Data) != binary {
		t.Errorf("got %q, %v", result, err)
	}
	if _, err := db.Result(t.Context(), "expired"); !errors.Is(err, ErrNotFound) {
		t.Errorf("an expired result gives %v", err)
	}
}
