package store

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/leadline-bot/leadline/deploy/testprogram/postgrestest"
)

// skewed runs do as a replica whose clock shows the start of that year.
func skewed(t *testing.T, address string, year int, do func(t *testing.T, db *DB)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)))
		db, err := Open(t.Context(), address, "")
		must(t, err)
		defer func() { must(t, db.Close()) }()
		do(t, db)
	})
}

func TestReplicasGoByTheDatabasesClock(t *testing.T) {
	t.Parallel()
	const behind, ahead = 2001, 2200
	address := postgrestest.Start(t)
	claim := func(t *testing.T, db *DB, want error) Work {
		t.Helper()
		work, err := db.Claim(t.Context(), "lane", time.Now().String(), time.Hour)
		if !errors.Is(err, want) {
			t.Errorf("a claim in %d gives %v, want %v", time.Now().Year(), err, want)
		}
		return work
	}
	send := func(t *testing.T, db *DB, delivery string) {
		_, err := db.AddMessage(t.Context(), "subject", InboxRow{Delivery: delivery})
		must(t, err)
	}
	var held Work
	skewed(t, address, behind, func(t *testing.T, db *DB) {
		for _, subject := range []string{"claimed", "renewed"} {
			_, err := db.Schedule(t.Context(), Work{Lane: "lane", Subject: subject})
			must(t, err)
			held = claim(t, db, nil)
		}
		_, err := db.Renew(t.Context(), held, time.Hour)
		must(t, err)
	})
	skewed(t, address, ahead, func(t *testing.T, db *DB) {
		claim(t, db, ErrNotFound)
		if free, err := db.Schedule(t.Context(), held); free || err != nil {
			t.Errorf("leased work counts as free: %t, %v", free, err)
		}
		must(t, db.Release(t.Context(), held, 0))
		send(t, db, "first")
	})
	skewed(t, address, behind, func(t *testing.T, db *DB) {
		backlogs, err := db.Backlogs(t.Context())
		if must(t, err); backlogs[0].Claimable != 1 || backlogs[0].Age <= 0 || backlogs[0].Age > time.Hour {
			t.Errorf("the backlog is %+v", backlogs)
		}
		claim(t, db, nil)
		send(t, db, "second")
		rows, err := db.Inbox(t.Context(), "subject")
		if must(t, err); rows[0].Delivery != "first" {
			t.Errorf("the inbox holds %+v", rows)
		}
	})
}

// A pooler in transaction mode hands a session from one client to the next, so nothing may be left in it.
func testNoPreparedStatements(t *testing.T, db *DB) {
	must(t, db.Tx(t.Context(), func(tx Tx) error {
		var prepared int
		err := tx.db.QueryRowContext(t.Context(),
			`SELECT COUNT(*) FROM pg_prepared_statements WHERE name <> $1`, "").Scan(&prepared)
		if prepared > 0 {
			t.Errorf("the session holds %d prepared statements", prepared)
		}
		return err
	}))
}
