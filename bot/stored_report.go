package bot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/inbox"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/config"
)

// StoredReport reads the report at an address straight from the server's database, so nobody signs in for it.
func StoredReport(ctx context.Context, settings config.Server, address string) (_ *report.Report, err error) {
	if _, err := os.Stat(settings.DataDir); err != nil && settings.DatabaseURL == "" {
		return nil, fmt.Errorf("run this with the server's settings, where its data is: %w", err)
	}
	db, err := store.Open(ctx, settings.DatabaseURL, settings.DataDir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	full, _, err := (&inbox.Inbox{DB: db}).Report(ctx, path.Base(address))
	if errors.Is(err, store.ErrNotFound) {
		return nil, errors.New("this report has expired, or the database never held it")
	}
	return full, err
}
