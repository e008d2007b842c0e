package bot

import (
	"context"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
)

// accounts are those that leadline has posted as on one forge.
type accounts struct {
	forge string
	// named holds the logins that the operator has listed.
	named []string
	// db is nil in a job.
	db *store.DB
}

func (a accounts) Remember(ctx context.Context, account vcs.User) error {
	if a.db == nil {
		return nil
	}
	// Asking first spares a write at each listing.
	if known, err := a.db.HasAccount(ctx, a.forge, account.ID); known || err != nil {
		return err
	}
	return a.db.SaveAccount(ctx, a.forge, account.ID)
}

func (a accounts) Known(ctx context.Context, account vcs.User) (bool, error) {
	named := slices.ContainsFunc(a.named, func(login string) bool { return strings.EqualFold(login, account.Login) })
	if named || a.db == nil {
		return named, nil
	}
	return a.db.HasAccount(ctx, a.forge, account.ID)
}
