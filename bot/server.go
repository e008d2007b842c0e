// Package bot reviews merge requests: as a server that receives webhooks, or once, in a CI job.
//
// A webhook passes through four packages beneath internal. inbox stores it and runs the work that follows, review
// reviews the commit, gate turns the result into a status, and publish writes to the forge. wiring.go connects them.
package bot

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/bot/internal/recovery"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/config"
)

// Server is one replica of the bot.
type Server struct {
	Settings config.Server
	// Workers renders in confined processes. Without it, units render in this one.
	Workers *analysis.Workers
	Logger  *slog.Logger

	// timing replaces the queue's intervals in tests.
	timing queue.Timing
	// recheck replaces, in tests, how long the forge's answer on a reader is believed.
	recheck time.Duration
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
	parts, err := s.wire(db)
	if err != nil {
		return err
	}
	if err := parts.queue.Start(ctx); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	web := &http.Server{
		Handler:           parts.routes,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	var failure error
	running.Go(func() {
		defer stop()
		defer recovery.Recover(s.Logger, "the listener", &failure)
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			failure = err
		}
	})
	running.Go(func() { parts.housekeeping.run(ctx) })
	for _, token := range parts.tokens {
		running.Go(func() { token.run(ctx) })
	}
	s.Logger.Info("listening", "address", listener.Addr().String(), "shadow", s.Settings.Shadow)

	<-ctx.Done()
	s.Logger.Info("draining")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Settings.DrainTime)
	defer cancel()
	// Deliveries are still stored while the queue drains, since no forge sends one again by itself.
	err = parts.queue.Drain(drain)
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if web.Shutdown(closing) != nil {
		err = errors.Join(err, web.Close())
	}
	running.Wait()
	return errors.Join(failure, err)
}
