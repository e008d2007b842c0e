package queue

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/deploy/testprogram/postgrestest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// onEachDatabase gives a test a way to open one database as often as it has replicas.
func onEachDatabase(t *testing.T, test func(t *testing.T, open func() *store.DB)) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return "" }, "postgres": postgrestest.Start} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address, dir := start(t), t.TempDir()
			test(t, func() *store.DB {
				db, err := store.Open(t.Context(), address, dir)
				must(t, err)
				t.Cleanup(func() { must(t, db.Close()) })
				return db
			})
		})
	}
}

func newQueue(t *testing.T, db *store.DB, workers int, run func(context.Context, store.Work) error) *Queue {
	q, err := New(db, Options{
		Lanes:  []Lane{{Name: "test", Workers: workers, Run: run}},
		Timing: Timing{Lease: time.Minute, Beat: 100 * time.Millisecond, Backoff: time.Millisecond},
		Logger: slog.New(slog.DiscardHandler), Chore: func(context.Context) error { return nil }, ChoreEvery: time.Hour,
	})
	must(t, err)
	return q
}

func start(t *testing.T, q *Queue) {
	must(t, q.Start(t.Context()))
	t.Cleanup(func() { must(t, q.Drain(context.Background())) })
}

// want takes a subject's first letter for its repository.
func want(t *testing.T, q *Queue, subject, spec string, priority int) {
	work := store.Work{Lane: "test", Subject: subject, Repository: subject[:1], Spec: []byte(spec), Priority: priority}
	must(t, q.db.Tx(t.Context(), func(tx store.Tx) error { return q.Want(t.Context(), tx, work) }))
}

func awaitEmpty(t *testing.T, db *store.DB) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		backlogs, err := db.Backlogs(t.Context())
		if must(t, err); len(backlogs) == 0 {
			return
		}
	}
	t.Fatal("work is left")
}

func TestRepositoriesTakeTurns(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open func() *store.DB) {
		ran := make(chan string, 10)
		q := newQueue(t, open(), 1, func(_ context.Context, w store.Work) error {
			ran <- w.Subject
			return nil
		})
		want(t, q, "c-background", "", 1)
		for _, subject := range []string{"a1", "a2", "a3", "b1", "b2"} {
			want(t, q, subject, "", 0)
		}
		start(t, q)
		got := []string{<-ran, <-ran, <-ran, <-ran, <-ran, <-ran}
		if !slices.Equal(got, []string{"a1", "b1", "a2", "b2", "a3", "c-background"}) {
			t.Errorf("the order is %v", got)
		}
	})
}

func TestWorkStartsWithoutWaitingForABeat(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open func() *store.DB) {
		db := open()
		q, err := New(db, Options{
			Lanes:  []Lane{{Name: "test", Workers: 1, Run: func(context.Context, store.Work) error { return nil }}},
			Timing: Timing{Lease: 2 * time.Hour, Beat: time.Hour}, Logger: slog.New(slog.DiscardHandler), ChoreEvery: time.Hour,
		})
		must(t, err)
		start(t, q)
		for _, subjects := range []string{"a", "bcd"} {
			for _, subject := range subjects {
				want(t, q, string(subject), "", 0)
			}
			awaitEmpty(t, db)
		}
	})
}

func TestReplicasRunASubjectOneAtATimeAndEndOnItsLastWish(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open func() *store.DB) {
		var running, last sync.Map
		run := func(_ context.Context, w store.Work) error {
			if _, twice := running.LoadOrStore(w.Subject, true); twice {
				t.Errorf("%s runs twice at once", w.Subject)
			}
			defer running.Delete(w.Subject)
			time.Sleep(5 * time.Millisecond)
			last.Store(w.Subject, string(w.Spec))
			return nil
		}
		replicas := []*Queue{newQueue(t, open(), 3, run), newQueue(t, open(), 3, run)}
		for _, q := range replicas {
			start(t, q)
		}
		for i := range 60 {
			want(t, replicas[i%2], fmt.Sprint("a", i%3), fmt.Sprint(i/3), 0)
		}
		awaitEmpty(t, replicas[0].db)
		for i := range 3 {
			if spec, _ := last.Load(fmt.Sprint("a", i)); spec != "19" {
				t.Errorf("a%d ended on wish %v", i, spec)
			}
		}
	})
}

func TestWorkOutlivesADeadOwnerAndAPanic(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open func() *store.DB) {
		var attempts atomic.Int64
		q := newQueue(t, open(), 1, func(_ context.Context, w store.Work) error {
			if attempts.Store(int64(w.Attempts)); w.Attempts == 2 {
				panic("a bug")
			}
			return nil
		})
		want(t, q, "a", "", 0)
		dead, err := q.db.Claim(t.Context(), "test", "dead", 200*time.Millisecond)
		must(t, err)
		start(t, q)
		if awaitEmpty(t, q.db); attempts.Load() != 3 {
			t.Errorf("it took %d attempts, want 3", attempts.Load())
		}
		if q.db.Holds(t.Context(), dead) == nil {
			t.Error("the dead owner may still write")
		}
	})
}
