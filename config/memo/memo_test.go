package memo

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var errFailed = errors.New("failed")

func fail() (int, error) { return 0, errFailed }

func succeed() (int, error) { return 7, nil }

// slowly takes a second of a synctest bubble's clock, in which every other goroutine gets to run.
func slowly(compute func() (int, error)) func() (int, error) {
	return func() (int, error) {
		time.Sleep(time.Second)
		return compute()
	}
}

func TestEachKeyIsComputedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Map[int, int]
		var computed [3]atomic.Int32
		var callers sync.WaitGroup
		start := time.Now()
		for caller := range 30 {
			key := caller % len(computed)
			callers.Go(func() {
				got, err := m.Get(t.Context(), key, slowly(func() (int, error) {
					computed[key].Add(1)
					return key * 10, nil
				}))
				if got != key*10 || err != nil {
					t.Errorf("key %d: got %d, %v", key, got, err)
				}
			})
		}
		callers.Wait()
		for key := range computed {
			if times := computed[key].Load(); times != 1 {
				t.Errorf("key %d was computed %d times", key, times)
			}
		}
		if took := time.Since(start); took != time.Second {
			t.Errorf("the keys took %s, so they were not computed side by side", took)
		}
	})
}

func TestAnErrorIsKept(t *testing.T) {
	var m Map[string, int]
	for _, compute := range []func() (int, error){fail, succeed} {
		if _, err := m.Get(t.Context(), "key", compute); !errors.Is(err, errFailed) {
			t.Errorf("got %v, want the first error", err)
		}
	}
}

func TestForgetErrorsKeepsTheFirstSuccess(t *testing.T) {
	m := Map[string, int]{ForgetErrors: true}
	if _, err := m.Get(t.Context(), "key", fail); !errors.Is(err, errFailed) {
		t.Errorf("got %v, want the error", err)
	}
	for _, compute := range []func() (int, error){succeed, fail} {
		if got, err := m.Get(t.Context(), "key", compute); got != 7 || err != nil {
			t.Errorf("got %d, %v, want 7", got, err)
		}
	}
}

func TestTheErrorOfACancelledCallerIsNotKept(t *testing.T) {
	var m Map[string, int]
	ctx, cancel := context.WithCancel(t.Context())
	_, err := m.Get(ctx, "key", func() (int, error) {
		cancel()
		return fail()
	})
	if !errors.Is(err, errFailed) {
		t.Errorf("the cancelled caller got %v", err)
	}
	if got, err := m.Get(t.Context(), "key", succeed); got != 7 || err != nil {
		t.Errorf("the next caller got %d, %v, want 7", got, err)
	}
}

func TestACancelledCallerStopsWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Map[string, int]
		go func() { _, _ = m.Get(t.Context(), "key", slowly(succeed)) }()
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := m.Get(ctx, "key", fail); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the cancelled caller got %v", err)
		}
		if got, err := m.Get(t.Context(), "key", fail); got != 7 || err != nil {
			t.Errorf("the next caller got %d, %v, want the first caller's 7", got, err)
		}
	})
}

func TestAPanicDoesNotLeaveTheKeyLocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Map[string, int]
		go func() {
			defer func() {
				if cause := recover(); cause != "broken" {
					t.Errorf("the first caller recovered %v", cause)
				}
			}()
			_, _ = m.Get(t.Context(), "key", slowly(func() (int, error) { panic("broken") }))
		}()
		synctest.Wait()
		if got, err := m.Get(t.Context(), "key", succeed); got != 7 || err != nil {
			t.Errorf("the waiting caller got %d, %v, want 7", got, err)
		}
	})
}
