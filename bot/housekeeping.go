package bot

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/inbox"
	"github.com/leadline-bot/leadline/bot/internal/recovery"
	"github.com/leadline-bot/leadline/bot/internal/retention"
	"github.com/leadline-bot/leadline/config"
)

// housekeepingEvery is the time between checks of the retention limits.
const housekeepingEvery = 10 * time.Minute

// housekeeping is what each replica does beside its queue.
type housekeeping struct {
	inbox    *inbox.Inbox
	settings config.Server
	logger   *slog.Logger
	every    time.Duration

	mirrorsDir, cacheDir string
	removeMirror         func(path string) error
}

// run catches up with what was missed while no server ran, and then keeps this replica's disk within its limits.
func (h housekeeping) run(ctx context.Context) {
	h.catchUp(ctx)
	for tick := time.Tick(h.every); ; {
		h.freeDisk()
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

func (h housekeeping) catchUp(ctx context.Context) {
	defer recovery.Recover(h.logger, "catching up", nil)
	if err := h.inbox.ScheduleCatchUp(ctx); err != nil && ctx.Err() == nil {
		h.logger.Error("cannot catch up", "error", err)
	}
}

func (h housekeeping) freeDisk() {
	defer recovery.Recover(h.logger, "freeing the disk", nil)
	keep := h.settings.Retention
	mirrors := retention.Limit{Size: int64(keep.MirrorsSize), Age: keep.MirrorAge}
	cache := retention.Limit{Size: int64(keep.CacheSize), Age: keep.CacheAge, Grace: h.settings.ReviewTime}
	err := errors.Join(
		mirrors.Enforce(retention.Folders(h.mirrorsDir), h.removeMirror),
		cache.Enforce(retention.Files(h.cacheDir), os.RemoveAll))
	if err != nil {
		h.logger.Warn("cannot free all the space that retention asks for", "error", err)
	}
}
