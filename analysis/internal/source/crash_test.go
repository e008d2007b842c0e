package source

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config/outbound"
)

func wantCrash(t *testing.T, err error) {
	t.Helper()
	stop, isStop := errors.AsType[*unit.Stop](err)
	if !isStop || stop.Status != errored || !strings.HasSuffix(stop.Reason, "crashed while fetching: out of range") {
		t.Errorf("got %#v, want a crash", err)
	} else if !strings.Contains(stop.Stack, t.Name()) {
		t.Errorf("the stack does not show where the panic was:\n%s", stop.Stack)
	}
}

func TestPanicCostsOneFetch(t *testing.T) {
	address, options := newSite(t).publish("", "1.0.0"), Options{CacheDir: t.TempDir()}
	broken := fetcher(t, options)
	broken.network = func() (*outbound.Network, error) { panic("out of range") }
	// All of these wait for the same index.
	var fetches sync.WaitGroup
	for _, wanted := range []string{"1.0.0", "1.0.0", "1.x", ""} {
		fetches.Go(func() {
			_, err := broken.Fetch(t.Context(), chartAt(address, wanted))
			wantCrash(t, err)
		})
	}
	fetches.Wait()
	wantVersion(t, fetcher(t, options), chartAt(address, "1.0.0"), "1.0.0")
}

func TestPanicInAWatchEndsItsContext(t *testing.T) {
	watched, stop := watch(t.Context(), func() error { panic("out of range") })
	defer stop()
	<-watched.Done()
	wantCrash(t, context.Cause(watched))
}
