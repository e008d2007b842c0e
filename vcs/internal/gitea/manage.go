package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// Manager plans the changes that connect repositories to the server.
type Manager struct {
	settings   config.Server
	bot, admin *Client
}

// NewManager does not call Gitea. Without an administrator's token it uses the bot's. The client may be nil.
func NewManager(settings config.Server, adminToken string, client *http.Client) (*Manager, error) {
	bot, err := New(settings.Gitea, client, nil)
	if err != nil {
		return nil, err
	}
	admin, err := New(config.Forge{URL: bot.site, Token: cmp.Or(adminToken, settings.Gitea.Token)}, client, nil)
	return &Manager{settings: settings, bot: bot, admin: admin}, err
}

// Site is the address that a browser reaches Gitea by.
func (m *Manager) Site() string { return m.bot.site }

// Wish is how to set a repository up.
type Wish struct {
	// Branch is to require the status. It is the default branch when empty.
	Branch string
	// NewSecret tells that a webhook which is there already has another secret.
	NewSecret bool
}

// RepositoryPlans are the changes to one repository.
type RepositoryPlans struct {
	// Before is to be done before the new secret is saved. Gitea does not show a webhook's secret, so a run after one
	// that failed half-way could not tell that a webhook has the former.
	Before, After *vcs.Plan
	// Public tells that its reports need no signing in.
	Public bool
}

// ErrNotAdministrator is a token that may not change a repository's settings.
var ErrNotAdministrator = errors.New("the changes need an administrator of the repository")

// Plan looks at a repository, and changes nothing.
func (m *Manager) Plan(ctx context.Context, path string, wish Wish) (RepositoryPlans, error) {
	repo := vcs.Repo{Path: path}
	plans := RepositoryPlans{Before: &vcs.Plan{Subject: path}, After: &vcs.Plan{Subject: path}}
	seen, err := m.bot.Inspect(ctx, repo, wish.Branch)
	if err != nil {
		return plans, fmt.Errorf("check its name, and that the bot's account is a collaborator: %w", err)
	}
	for _, right := range seen.Lacks {
		lack := "the bot's account needs " + right.Name + " to " + right.For
		if !right.Optional {
			return plans, errors.New(lack)
		}
		plans.After.Notes = append(plans.After.Notes, "Commands will be refused: "+lack+".")
	}
	if err := m.planHook(ctx, plans, repo, wish); errors.Is(err, vcs.ErrForbidden) {
		return plans, fmt.Errorf("%w: %w", ErrNotAdministrator, err)
	} else if err != nil {
		return plans, fmt.Errorf("list the webhooks: %w", err)
	}
	if err := m.planRule(ctx, plans.After, repo, seen.Branch); err != nil {
		return plans, fmt.Errorf("read the rule for the branch %s: %w", seen.Branch, err)
	}
	plans.Public, _ = m.bot.ShowsCode(ctx, repo, "") // in doubt it is not, as for the server
	return plans, nil
}
