package bot

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

type expiringToken struct {
	at      time.Time
	outages int
}

func (e *expiringToken) TokenExpiry(context.Context) (time.Time, error) {
	if e.outages--; e.outages >= 0 {
		return time.Time{}, &vcs.Error{Status: 502}
	}
	return e.at, nil
}

func TestATokenIsWarnedOfDailyInItsLastThirtyDays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day = 24 * time.Hour
		var log strings.Builder
		token := &expiringToken{at: time.Now().Add(40 * day), outages: 2}
		ctx, stop := context.WithTimeout(t.Context(), 13*day)
		defer stop()
		tokenWatch{
			forge: vcs.GitLab, token: token, logger: slog.New(slog.NewTextHandler(&log, nil)),
			expiry: prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "expiry"}, []string{"forge"}),
		}.run(ctx)
		if strings.Count(log.String(), "date="+token.at.UTC().Format(time.DateOnly)) != 3 {
			t.Errorf("want three warnings:\n%s", &log)
		}
	})
}

func TestTheServerExportsItsTokensExpiry(t *testing.T) {
	t.Parallel()
	f, expiry := forgetest.Start(t, forgetest.GitLab), time.Now().Add(9*24*time.Hour).Truncate(24*time.Hour)
	f.ExpireToken(expiry)
	b := startBot(t, f)
	b.Eventually("the warning", func() bool { return strings.Contains(b.log.String(), "the token expires soon") })
	if got := b.metric(`leadline_forge_token_expiry_timestamp_seconds{forge="gitlab"}`); got != float64(expiry.Unix()) {
		t.Errorf("got %v, want %d", got, expiry.Unix())
	}
}
