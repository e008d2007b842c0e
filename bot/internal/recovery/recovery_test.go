package recovery

import (
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
)

func TestAPanicIsLoggedWithItsStackAndBecomesAnError(t *testing.T) {
	var log strings.Builder
	run := func(do func() error) (err error) {
		defer Recover(slog.New(slog.NewTextHandler(&log, nil)), "a task", &err)
		return do()
	}
	if err := run(func() error { return io.EOF }); err != io.EOF || log.Len() > 0 {
		t.Errorf("without a panic the error is %v, and the log %q", err, &log)
	}
	if err := run(faultyFunction); !errors.Is(err, ErrPanic) {
		t.Errorf("after a panic the error is %v", err)
	}
	for _, want := range []string{`msg="a task crashed"`, `cause="a bug"`, "recovery.faultyFunction"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("%s is missing from %s", want, &log)
		}
	}
}

func faultyFunction() error { panic("a bug") }
