package bot

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/leadline-bot/leadline/bot/internal/doctor"
	"github.com/leadline-bot/leadline/bot/internal/recovery"
	"github.com/leadline-bot/leadline/vcs"
)

// tokenWatch tells the operator when a forge's token expires.
type tokenWatch struct {
	forge  string
	token  doctor.Token
	expiry *prometheus.GaugeVec
	logger *slog.Logger
}

func tokenWatches(forges map[string]connection, expiry *prometheus.GaugeVec, logger *slog.Logger) (all []tokenWatch) {
	for name, forge := range forges {
		all = append(all, tokenWatch{forge: name, token: forge, expiry: expiry, logger: logger})
	}
	return all
}

// run asks daily, and hourly while the forge does not answer.
func (w tokenWatch) run(ctx context.Context) {
	defer recovery.Recover(w.logger, "watching the token", nil)
	for {
		pause := 24 * time.Hour
		if err := w.look(ctx); err != nil && ctx.Err() == nil {
			w.logger.Warn("cannot read when the token expires", "forge", w.forge, "error", err)
			pause = time.Hour
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

func (w tokenWatch) look(ctx context.Context) error {
	expiry, err := w.token.TokenExpiry(ctx)
	if err != nil || expiry.IsZero() {
		return err
	}
	w.expiry.WithLabelValues(w.forge).Set(float64(expiry.Unix()))
	if time.Until(expiry) <= vcs.ExpiryNotice {
		w.logger.Warn("the token expires soon",
			"forge", w.forge, "date", expiry.UTC().Format(time.DateOnly), "remedy", doctor.Rotation(w.forge))
	}
	return nil
}
