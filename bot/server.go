// Package bot reviews merge requests: as a server that receives webhooks, or once, in a CI job.
package bot

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/bot/internal/desk"
	"github.com/leadline-bot/leadline/bot/internal/metrics"
	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/bot/internal/retention"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/outbound"
	"github.com/leadline-bot/leadline/vcs/git"
)

// tidyEvery is the time between checks of the retention limits.
const tidyEvery = 10 * time.Minute

// Server is one replica of the bot.
type Server struct {
	Settings config.Server
	// Workers renders in confined processes. Without it, units render in this one.
	Workers *analysis.Workers
	Logger  *slog.Logger

	// timing replaces the queue's intervals in tests.
	timing queue.Timing
}

// LoadSettings reads the operator's settings from a file, if one is named, and from the environment.
func LoadSettings(file string) (config.Server, error) {
	return config.LoadServer(file, os.Getenv, config.RuleNames(review.Rules()))
}

// Serve answers on listener until ctx ends. Then it lets running work finish, for up to the
// settings' DrainTime, and leaves the rest in the queue.
func (s Server) Serve(ctx context.Context, listener net.Listener) (err error) {
	if err := s.Settings.Validate(); err != nil {
		return err
	}
	db, err := store.Open(ctx, s.Settings.DatabaseURL, s.Settings.DataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	d, err := s.newDesk(db)
	if err != nil {
		return err
	}
	if err := d.Queue.Start(ctx); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	web := &http.Server{Handler: routes(d), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	var failure error
	running.Go(func() {
		defer stop()
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			failure = err
		}
	})
	running.Go(func() { s.keepHouse(ctx, d) })
	s.Logger.Info("listening", "address", listener.Addr().String(), "shadow", s.Settings.Shadow)

	<-ctx.Done()
	s.Logger.Info("draining")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Settings.DrainTime)
	defer cancel()
	// Deliveries are still stored while the queue drains, since no forge sends one again by itself.
	err = d.Queue.Drain(drain)
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if web.Shutdown(closing) != nil {
		err = errors.Join(err, web.Close())
	}
	running.Wait()
	return errors.Join(failure, err)
}

func (s Server) newDesk(db *store.DB) (d *desk.Desk, err error) {
	d = &desk.Desk{
		Settings: s.Settings, DB: db, Workers: s.Workers, Logger: s.Logger,
		Mirrors: git.NewMirrors(s.mirrorsDir()), Metrics: metrics.New(db, desk.LaneNames),
	}
	if d.Network, err = outbound.New(config.Sources{CABundle: s.Settings.Sources.CABundle}); err != nil {
		return nil, err
	}
	if d.Forges, err = openForges(s.Settings, d.Network.Client(), d.Metrics.ForgeCall); err != nil {
		return nil, err
	}
	if s.timing == (queue.Timing{}) {
		s.timing = queue.DefaultTiming
	}
	d.Queue, err = queue.New(db, queue.Options{
		Lanes: d.Lanes(), Timing: s.timing, Logger: s.Logger,
		Chore: func(ctx context.Context) error { return d.CatchUp(ctx, false) }, ChoreEvery: s.Settings.CatchUpEvery,
	})
	return d, err
}

func (s Server) mirrorsDir() string { return filepath.Join(s.Settings.DataDir, "mirrors") }

// keepHouse catches up with what was missed while no server ran, and then bounds this replica's disk.
func (s Server) keepHouse(ctx context.Context, d *desk.Desk) {
	if err := d.CatchUp(ctx, true); err != nil && ctx.Err() == nil {
		s.Logger.Error("cannot catch up", "error", err)
	}
	keep := s.Settings.Retention
	mirrors := retention.Limit{Size: int64(keep.MirrorsSize), Age: keep.MirrorAge}
	cache := retention.Limit{Size: int64(keep.CacheSize), Age: keep.CacheAge, Grace: s.Settings.ReviewTime}
	for tick := time.Tick(tidyEvery); ; {
		err := errors.Join(
			mirrors.Enforce(retention.Folders(s.mirrorsDir()), d.Mirrors.Remove),
			cache.Enforce(retention.Files(desk.CacheDir(s.Settings)), os.RemoveAll))
		if err != nil {
			s.Logger.Warn("cannot free all the space that retention asks for", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
