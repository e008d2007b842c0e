package bot

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/metrics"
)

func TestHousekeepingGoesOnAfterAPanic(t *testing.T) {
	mirrors := t.TempDir()
	must(t, os.Mkdir(filepath.Join(mirrors, "too-old"), 0o700))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var log strings.Builder
	turns := 0
	// With no inbox, catching up panics too.
	housekeeping{
		logger: slog.New(slog.NewTextHandler(&log, nil)), every: time.Millisecond,
		mirrorsDir: mirrors, cacheDir: t.TempDir(),
		removeMirror: func(string) error {
			if turns++; turns == 1 {
				panic("a bug")
			}
			cancel()
			return nil
		},
	}.run(ctx)
	if turns < 2 {
		t.Errorf("it stopped after %d turns", turns)
	}
	wantText(t, log.String(), "catching up crashed", "freeing the disk crashed")
}

func TestMetricsAreServedAfterAPanicInACollector(t *testing.T) {
	var log strings.Builder
	// With no database, reading the queue's depth panics.
	m := metrics.New(nil, nil, slog.New(slog.NewTextHandler(&log, nil)))
	page := httptest.NewRecorder()
	m.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	wantText(t, page.Body.String(), "go_goroutines")
	wantText(t, log.String(), "depth crashed")
}
