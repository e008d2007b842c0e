package github

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// Inspect implements vcs.Forge.
func (c *Client) Inspect(ctx context.Context, repo vcs.Repo, branch string) (vcs.Setup, error) {
	s := c.session(repo)
	settings, _, err := s.Repositories.Get(ctx, s.owner, s.name)
	if err != nil {
		return vcs.Setup{}, err
	}
	setup := vcs.Setup{Branch: cmp.Or(branch, settings.GetDefaultBranch())}
	setup.Required, setup.RequiredErr = s.requires(ctx, setup.Branch, c.settings.AppID)
	if c.app != nil {
		return setup, c.inspectApp(ctx, repo, &setup)
	}
	if !settings.GetPermissions()["push"] {
		setup.Lacks = []vcs.Right{{Name: "write access", For: "set the status"}}
	}
	setup.Hooks, setup.HooksErr = s.hooks(ctx)
	return setup, nil
}

// inspectApp reads the installation, which lacks a new permission until its owner accepts it.
func (c *Client) inspectApp(ctx context.Context, repo vcs.Repo, setup *vcs.Setup) error {
	installed, err := get[struct {
		Permissions map[string]string
		Events      []string
	}](ctx, c.asApp(), "repos/"+repo.Path+"/installation")
	if err != nil {
		return err
	}
	for _, p := range Permissions {
		if granted := installed.Permissions[p.Key]; granted != p.Level && granted != "write" {
			setup.Lacks = append(setup.Lacks, p.Right)
		}
	}
	wanted := hookEvents
	if installed.Permissions["merge_queues"] != "" {
		wanted = AppEvents
	}
	setup.Hooks, setup.HooksErr = c.appHook(ctx, rest.Lacking(wanted, installed.Events))
	return nil
}

func (c *Client) appHook(ctx context.Context, lacksEvents []string) ([]vcs.Hook, error) {
	apps := c.asApp().Apps
	config, _, err := apps.GetHookConfig(ctx)
	if errors.Is(err, vcs.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	hook := vcs.Hook{URL: config.GetURL(), Active: true, LacksEvents: lacksEvents}
	deliveries, _, err := apps.ListHookDeliveries(ctx, &gh.ListCursorOptions{PerPage: 1})
	if len(deliveries) > 0 {
		hook.LastStatus = cmp.Or(deliveries[0].GetStatusCode(), vcs.NoAnswer)
	}
	return []vcs.Hook{hook}, err
}

func (s session) hooks(ctx context.Context) ([]vcs.Hook, error) {
	listed, err := pages(func(page gh.ListOptions) ([]*gh.Hook, *gh.Response, error) {
		return s.Repositories.ListHooks(ctx, s.owner, s.name, &page)
	})
	var hooks []vcs.Hook
	for _, hook := range listed {
		code, _ := hook.LastResponse["code"].(float64) // null before the first delivery
		hooks = append(hooks, vcs.Hook{
			URL: hook.GetConfig().GetURL(), Active: hook.GetActive(),
			LacksEvents: rest.Lacking(hookEvents, hook.Events), LastStatus: int(code),
		})
	}
	return hooks, err
}

type requiredCheck struct {
	Context string
	// App, in a ruleset, pins the App that must report it.
	App int64 `json:"integration_id"`
}

// requires looks at the branch's protection and at the rulesets. Both reads are
// open to anyone who reads the repository.
func (s session) requires(ctx context.Context, branch string, appID int64) (bool, error) {
	repo, name := "repos/"+s.owner+"/"+s.name, url.PathEscape(branch)
	classic, err := get[struct {
		Protection struct {
			Checks struct{ Contexts []string } `json:"required_status_checks"`
		}
	}](ctx, s.Client, repo+"/branches/"+name)
	isOurs := func(context string) bool { return strings.EqualFold(context, vcs.CheckName) }
	if err != nil || slices.ContainsFunc(classic.Protection.Checks.Contexts, isOurs) {
		return err == nil, err
	}
	rules, err := get[[]struct {
		Parameters struct {
			Checks []requiredCheck `json:"required_status_checks"`
		}
	}](ctx, s.Client, repo+"/rules/branches/"+name+"?per_page=100")
	for _, rule := range rules {
		for _, check := range rule.Parameters.Checks {
			if isOurs(check.Context) && cmp.Or(check.App, appID) == appID {
				return true, nil
			}
		}
	}
	if errors.Is(err, vcs.ErrNotFound) || errors.Is(err, vcs.ErrForbidden) {
		return false, nil // a server or a plan without rulesets
	}
	return false, err
}
