package github

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/vcs"
)

type requiredCheck struct {
	Context string
	// The App that must report it has one name in a ruleset, and another in a protection. Without one it is 0 or -1.
	RulesetApp    int64 `json:"integration_id"`
	ProtectionApp int64 `json:"app_id"`
}

// readRules fills in what the branch's protection and the rulesets ask of a merge. Both reads are open to anyone who
// reads the repository.
func (s session) readRules(ctx context.Context, appID int64, setup *vcs.Setup) error {
	repo, name := "repos/"+s.owner+"/"+s.name, url.PathEscape(setup.Branch)
	classic, err := get[struct {
		Protection struct {
			Required struct {
				Contexts []string
				// Checks are the same, with their Apps. An old server lacks them.
				Checks []requiredCheck
			} `json:"required_status_checks"`
		}
	}](ctx, s.Client, repo+"/branches/"+name)
	if err != nil {
		return err
	}
	rules, err := get[[]struct {
		Type       string
		Parameters struct {
			Checks []requiredCheck `json:"required_status_checks"`
		}
	}](ctx, s.Client, repo+"/rules/branches/"+name+"?per_page=100")
	// A server or a plan may have no rulesets.
	if err != nil && !errors.Is(err, vcs.ErrNotFound) && !errors.Is(err, vcs.ErrForbidden) {
		return err
	}
	checks := classic.Protection.Required.Checks
	for _, rule := range rules {
		checks = append(checks, rule.Parameters.Checks...)
		setup.Queue = setup.Queue || rule.Type == "merge_queue"
	}
	isOurs := func(context string) bool { return strings.EqualFold(context, vcs.CheckName) }
	setup.Required = slices.ContainsFunc(classic.Protection.Required.Contexts, isOurs)
	for _, check := range checks {
		if isOurs(check.Context) {
			setup.Required, setup.Source = true, max(setup.Source, check.source(appID))
		}
	}
	if !setup.Queue {
		// A protection shows its queue only here, and not to all credentials.
		if _, setup.Queue, err = s.queue(ctx, setup.Branch); !errors.Is(err, vcs.ErrForbidden) {
			return err
		}
	}
	return nil
}

func (c requiredCheck) source(appID int64) vcs.StatusSource {
	switch pinned := max(c.RulesetApp, c.ProtectionApp); {
	case pinned <= 0:
		return vcs.AnySource
	case pinned == appID:
		return vcs.OwnApp
	}
	return vcs.OtherApp
}
