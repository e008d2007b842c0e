package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/recovery"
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
	for name, start := range map[string]func(testing.TB) string{
		"sqlite":   func(testing.TB) string { return "" },
		"postgres": postgrestest.Start,
	} {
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
		Logger: slog.New(slog.DiscardHandler), Periodic: func(context.Context) error { return nil }, Period: time.Hour,
	})
	must(t, err)
	return q
}

func start(t *testing.T, q *Queue) {
	must(t, q.Start(t.Context()))
	t.Cleanup(func() { must(t, q.Drain(context.Background())) })
}

// schedule uses a subject's first character as its repository.
func schedule(t *testing.T, q *Queue, subject, spec string, priority int) {
	work := store.Work{Lane: "test", Subject: subject, Repository: subject[:1], Spec: []byte(spec), Priority: priority}
	must(t, q.db.Tx(t.Context(), func(tx store.Tx) error { return q.Schedule(t.Context(), tx, work) }))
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
		schedule(t, q, "c-background", "", 1)
		for _, subject := range []string{"a1", "a2", "a3", "b1", "b2"} {
			schedule(t, q, subject, "", 0)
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
			Timing: Timing{Lease: 2 * time.Hour, Beat: time.Hour},
			Logger: slog.New(slog.DiscardHandler), Period: time.Hour,
		})
		must(t, err)
		start(t, q)
		for _, subjects := range []string{"a", "bcd"} {
			for _, subject := range subjects {
				schedule(t, q, string(subject), "", 0)
			}
			awaitEmpty(t, db)
		}
	})
}

func TestReplicasRunASubjectOneAtATimeAndEndOnItsLastVersion(t *testing.T) {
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
			schedule(t, replicas[i%2], fmt.Sprint("a", i%3), fmt.Sprint(i/3), 0)
		}
		awaitEmpty(t, replicas[0].db)
		for i := range 3 {
			if spec, _ := last.Load(fmt.Sprint("a", i)); spec != "19" {
				t.Errorf("a%d ended on version %v", i, spec)
			}
		}
	})
}

func TestWorkThatDidNotStartLosesNoAttempt(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open func() *store.DB) {
		db, outcomes := open(), []error{ErrNotStarted, ErrAgain, ErrNotStarted, nil}
		var attempts []int
		done := make(chan struct{})
		q := newQueue(t, db, 1, func(_ context.Context, work store.Work) error {
			if attempts = append(attempts, work.Attempts); len(attempts) == len(outcomes) {
				close(done)
			}
			return outcomes[len(attempts)-1]
		})
		schedule(t, q, "a#1", "", 0)
		start(t, q)
		if <-done; !slices.Equal(attempts, []int{1, 1, 2, 2}) {
			t.Errorf("the attempts were counted as %v", attempts)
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
		schedule(t, q, "a", "", 0)
		dead, err := q.db.Claim(t.Context(), "test", "dead", 200*time.Millisecond)
		must(t, err)
		start(t, q)
		if awaitEmpty(t, q.db); attempts.Load() != 3 {
			t.Errorf("it took %d attempts, want 3", attempts.Load())
		}
		if q.db.CheckLease(t.Context(), dead) == nil {
			t.Error("the dead owner may still write")
		}
	})
}

// panickyLog panics at each message that it is armed with, as a stand-in for a bug in the goroutine that logs it.
// It counts all messages.
type panickyLog struct {
	slog.Handler
	armed []string
	mu    sync.Mutex
	seen  map[string]int
}

func (*panickyLog) Enabled(context.Context, slog.Level) bool { return true }

func (l *panickyLog) Handle(_ context.Context, record slog.Record) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seen[record.Message]++
	if slices.Contains(l.armed, record.Message) {
		panic("a bug")
	}
	return nil
}

func (l *panickyLog) await(t *testing.T, message string, times int) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		l.mu.Lock()
		seen := l.seen[message]
		l.mu.Unlock()
		if seen >= times {
			return
		}
	}
	t.Errorf("%q was not logged %d times", message, times)
}

func TestADeadHeartbeatCancelsItsWorkAndTheLoopsOutliveTheirPanics(t *testing.T) {
	t.Parallel()
	db, err := store.Open(t.Context(), "", t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	log := &panickyLog{
		Handler: slog.DiscardHandler, seen: map[string]int{},
		armed: []string{"cannot renew a lease", "cannot look for waiting work"},
	}
	var runs atomic.Int32
	cancelled := make(chan error, 1)
	run := func(ctx context.Context, _ store.Work) error {
		if runs.Add(1) > 1 {
			// Only a sweep that still runs takes this work up again.
			return nil
		}
		// Without the table, the heartbeat and the sweep both have something to log.
		_, hiding := db.Pool.Exec(`ALTER TABLE work RENAME TO hidden`)
		log.await(t, "a heartbeat crashed", 1)
		log.await(t, "the sweep crashed", 2)
		_, restoring := db.Pool.Exec(`ALTER TABLE hidden RENAME TO work`)
		cancelled <- cmp.Or(hiding, restoring, context.Cause(ctx))
		return ctx.Err()
	}
	q, err := New(db, Options{
		Lanes:    []Lane{{Name: "test", Workers: 1, Run: run}},
		Timing:   Timing{Lease: time.Hour, Beat: 50 * time.Millisecond},
		Logger:   slog.New(log),
		Periodic: func(context.Context) error { panic("a bug") }, Period: time.Second,
	})
	must(t, err)
	schedule(t, q, "a", "", 0)
	start(t, q)
	if cause := <-cancelled; !errors.Is(cause, recovery.ErrPanic) {
		t.Errorf("the run's context ended with %v", cause)
	}
	awaitEmpty(t, db)
	if runs.Load() != 2 {
		t.Errorf("the work ran %d times, want 2", runs.Load())
	}
	log.await(t, "the periodic job crashed", 2)
}
