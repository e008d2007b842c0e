package github

import (
	"cmp"
	"context"
	"errors"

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
	setup.RequiredErr = s.readRules(ctx, c.settings.AppID, &setup)
	if c.app != nil {
		return setup, c.inspectApp(ctx, repo, &setup)
	}
	if !settings.GetPermissions()["push"] {
		setup.Lacks = []vcs.Right{{Name: "write access", For: "set the status"}}
	}
	setup.Hooks, setup.HooksErr = s.hooks(ctx, wantedEvents(setup.Queue && setup.Required))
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
	wanted := wantedEvents(installed.Permissions["merge_queues"] != "" || (setup.Queue && setup.Required))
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

func wantedEvents(withQueue bool) []string {
	if withQueue {
		return AppEvents
	}
	return hookEvents
}

func (s session) hooks(ctx context.Context, wanted []string) ([]vcs.Hook, error) {
	listed, err := pages(func(page gh.ListOptions) ([]*gh.Hook, *gh.Response, error) {
		return s.Repositories.ListHooks(ctx, s.owner, s.name, &page)
	})
	var hooks []vcs.Hook
	for _, hook := range listed {
		code, _ := hook.LastResponse["code"].(float64) // null before the first delivery
		hooks = append(hooks, vcs.Hook{
			URL: hook.GetConfig().GetURL(), Active: hook.GetActive(),
			LacksEvents: rest.Lacking(wanted, hook.Events), LastStatus: int(code),
		})
	}
	return hooks, err
}
