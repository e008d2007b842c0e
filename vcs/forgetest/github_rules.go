package forgetest

import (
	"slices"

	"github.com/leadline-bot/leadline/vcs"
)

// PinStatus sets the GitHub App that the required status must come from, or with 0 lets anyone report it.
// Until then it is the bot, if that is an App which GitHub would offer as a source.
func (r *Repo) PinStatus(app int64) {
	r.forge.t.Helper()
	g := offering[*fakeGitHub](r.forge, "App", r.forge.backend)
	defer g.lock()()
	g.pins[g.find(r.Path)] = app
}

// Unsubscribe takes an event from GitHub's webhook.
func (f *Forge) Unsubscribe(event string) {
	f.t.Helper()
	g := offering[*fakeGitHub](f, "list of events", f.backend)
	defer g.lock()()
	g.events = slices.DeleteFunc(g.events, func(other string) bool { return other == event })
}

func (g *fakeGitHub) pinOf(repo *fakeRepo) *int64 {
	app, chosen := g.pins[repo]
	if !chosen && g.isApp && g.permissions["statuses"] == "write" {
		app = appID
	}
	return orNull(app)
}

func (g *fakeGitHub) getBranch(c apiCall) answer {
	// The App's repositories have rulesets instead, so that the tests cover both ways.
	branch, contexts, checks := c.PathValue("branch"), []string{}, []object{}
	if c.repo.branches[branch] == "" {
		return notFound
	}
	if c.repo.required[branch] && !g.isApp {
		contexts = append(contexts, vcs.CheckName)
		checks = append(checks, object{"context": vcs.CheckName, "app_id": g.pinOf(c.repo)})
	}
	return ok(object{
		"name": branch, "commit": object{"sha": c.repo.branches[branch]}, "protected": c.repo.required[branch],
		"protection": object{"required_status_checks": object{"contexts": contexts, "checks": checks}},
	})
}

func (g *fakeGitHub) listRules(c apiCall) answer {
	branch, rules := c.PathValue("branch"), []object{{"type": "deletion"}, g.resolutionRule(c.repo)}
	if c.repo.required[branch] && g.isApp {
		checks := []object{{"context": "build"}, {"context": vcs.CheckName, "integration_id": g.pinOf(c.repo)}}
		rules = append(rules, object{
			"type": "required_status_checks", "parameters": object{"required_status_checks": checks},
		})
	}
	if g.hasQueue[repoBranch{c.repo, branch}] && g.isApp {
		rules = append(rules, object{"type": "merge_queue", "parameters": object{"grouping_strategy": "ALLGREEN"}})
	}
	return ok(rules)
}
