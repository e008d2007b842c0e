package forgetest

import (
	"maps"
	"net/http"
	"slices"
)

// Plan is what a GitLab project pays for. Each includes those before it.
type Plan int

// GitLab's plans.
const (
	Free Plan = iota
	Premium
	Ultimate
)

// GitLabProject holds the settings of a project that bear on a merge. "Pipelines must succeed" is Repo.RequireStatus.
type GitLabProject struct {
	Plan                                     Plan
	SkippedPipelinesPass, ThreadsMustResolve bool
	// Protected lists the branches whose pipelines the bot may not update.
	Protected []string

	// These need Premium.
	ApprovalRules                        []ApprovalRule
	ResetApprovalsOnPush, RulesAreLocked bool
	CommittersCannotApprove              bool
	ApprovalNeedsPassword                bool
	Trains                               bool

	// These need Ultimate.
	StatusChecks         []StatusCheck
	StatusChecksMustPass bool

	GitLabSettings
}

// ApprovalRule asks for approvals by Users or, without any, by anyone who may approve.
type ApprovalRule struct {
	ID       int64
	Name     string
	Required int
	Users    []User
}

// StatusCheck is an external status check.
type StatusCheck struct {
	ID        int64
	Name, URL string
	// Spared is how many merge requests the project had when it was added. It does not apply to those.
	Spared int
}

// Bot is the bot's account, for an ApprovalRule.
const Bot = bot

// SetGitLab changes the settings of a GitLab project.
func (r *Repo) SetGitLab(change func(*GitLabProject)) {
	r.forge.t.Helper()
	g := r.forge.gitLab()
	defer g.lock()()
	change(g.settings(g.find(r.Path)))
}

func (f *Forge) gitLab() *fakeGitLab {
	f.t.Helper()
	return offering[*fakeGitLab](f, "GitLab features", f.backend)
}

func (g *fakeGitLab) settings(repo *fakeRepo) *GitLabProject {
	if g.projects[repo] == nil {
		g.projects[repo] = &GitLabProject{}
	}
	return g.projects[repo]
}

// getProject leaves out the keys of the features that the plan lacks, as GitLab does.
func (g *fakeGitLab) getProject(c apiCall) answer {
	project, settings := g.projectJSON(c.repo), g.settings(c.repo)
	maps.Copy(project, g.settingsJSON(c.repo))
	project["builds_access_level"] = "enabled"
	project["only_allow_merge_if_pipeline_succeeds"] = c.repo.required[mainBranch]
	project["allow_merge_on_skipped_pipeline"] = settings.SkippedPipelinesPass
	project["only_allow_merge_if_all_discussions_are_resolved"] = settings.ThreadsMustResolve
	if settings.Plan >= Premium {
		project["approvals_before_merge"], project["merge_trains_enabled"] = 0, settings.Trains
	}
	if settings.Plan >= Ultimate {
		project["only_allow_merge_if_all_status_checks_passed"] = settings.StatusChecksMustPass
	}
	return ok(project)
}

var (
	unauthorized = refuse(http.StatusUnauthorized, "401 Unauthorized")
	forbidden    = refuse(http.StatusForbidden, "403 Forbidden")
)

func (g *fakeGitLab) mayUpdate(p *pipeline) bool {
	return !slices.Contains(g.settings(p.project).Protected, p.ref)
}
