// Package ci reads what a CI job's environment says of its merge request.
package ci

import (
	"cmp"
	"errors"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// Trigger is what started a job. It tells which fields of the request are known.
type Trigger int

// The triggers.
const (
	// OnRequest knows the request's number, head and target.
	OnRequest Trigger = iota
	// OnComment knows only the number.
	OnComment
	// OnQueue knows the number and target of an entry in a merge queue or train. Head is the commit that will land.
	OnQueue
	// OnBranch is a GitLab branch pipeline, which knows its branch and head. The target is the default branch.
	OnBranch
)

// Environment is a CI job that runs for a merge request.
type Environment struct {
	Forge, Site string
	// Token is empty when the job was given none.
	Token   string
	Trigger Trigger
	Request vcs.MergeRequest
	// Privileged tells that the job has the repository's own token and secrets even if the request is from a fork.
	Privileged bool
	// Remedy says what token would let the job post.
	Remedy string
	// summaryFile takes Markdown for the job's page, where the runner has one.
	summaryFile string
	// Upstream is the address of the request's repository, if the job runs in a fork of it.
	Upstream string
	// CABundle is a file with the forge's private authority, if the runner offers one.
	CABundle string
}

// Find recognises GitHub Actions, GitLab CI, and the Actions of Gitea and Forgejo.
func Find(getenv func(string) string) (Environment, error) {
	switch {
	case getenv("GITLAB_CI") != "":
		return gitLab(getenv)
	case getenv("GITEA_ACTIONS") != "", getenv("FORGEJO_ACTIONS") != "":
		// These runners set GitHub's variables too.
		return actions(getenv, vcs.Gitea,
			cmp.Or(getenv("LEADLINE_GITEA_TOKEN"), getenv("GITEA_TOKEN"), getenv("GITHUB_TOKEN")),
			"to post it, set LEADLINE_GITEA_TOKEN to a token that may write to the repository and its issues")
	case getenv("GITHUB_ACTIONS") != "":
		return actions(getenv, vcs.GitHub, cmp.Or(getenv("LEADLINE_GITHUB_TOKEN"), getenv("GITHUB_TOKEN")),
			"to post it, pass GITHUB_TOKEN with `pull-requests: write` and `statuses: write`, "+
				"which a fork's job never has")
	}
	return Environment{}, errors.New(
		"--publish works in a job of GitHub Actions, GitLab CI or Gitea Actions, and this is none")
}

// Settings returns settings in which only this job's forge is on. Without a token it refuses every call.
func (e Environment) Settings() (settings config.Server) {
	forge := config.Forge{URL: e.Site, Token: cmp.Or(e.Token, "none")}
	switch e.Forge {
	case vcs.GitHub:
		settings.GitHub = config.GitHub{URL: forge.URL, Token: forge.Token}
	case vcs.GitLab:
		settings.GitLab = forge
	case vcs.Gitea:
		settings.Gitea = forge
	}
	return settings
}
