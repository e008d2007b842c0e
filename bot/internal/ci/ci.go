// Package ci reads what a CI job's environment says of its merge request.
package ci

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// Environment is a CI job that runs for a merge request.
type Environment struct {
	Forge, Site string
	// Token is empty when the job was given none.
	Token   string
	Request vcs.MergeRequest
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
			"to post it, set GITEA_TOKEN to a token that may write to the repository and its issues")
	case getenv("GITHUB_ACTIONS") != "":
		return actions(getenv, vcs.GitHub, cmp.Or(getenv("LEADLINE_GITHUB_TOKEN"), getenv("GITHUB_TOKEN")),
			"to post it, pass GITHUB_TOKEN with `pull-requests: write` and `statuses: write`, "+
				"which a fork's job never has")
	}
	return Environment{}, errors.New(
		"--publish works in a job of GitHub Actions, GitLab CI or Gitea Actions, and this is none")
}

func actions(getenv func(string) string, forge, token, remedy string) (Environment, error) {
	var event struct {
		PullRequest struct {
			Number     int
			User       vcs.User
			Head, Base struct{ SHA, Ref string }
		} `json:"pull_request"`
	}
	data, err := os.ReadFile(getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	if err != nil {
		return Environment{}, fmt.Errorf("read the job's event from GITHUB_EVENT_PATH: %w", err)
	}
	pull := event.PullRequest
	if pull.Number == 0 {
		return Environment{}, errors.New(
			"this job belongs to no pull request: run it `on: pull_request`, or leave out --publish")
	}
	return Environment{
		Forge: forge, Site: getenv("GITHUB_SERVER_URL"), Token: token, Remedy: remedy,
		summaryFile: getenv("GITHUB_STEP_SUMMARY"),
		Request: vcs.MergeRequest{
			Ref:    vcs.Ref{Repo: vcs.Repo{Path: getenv("GITHUB_REPOSITORY")}, Number: pull.Number},
			Author: pull.User, TargetBranch: pull.Base.Ref,
			Head: pull.Head.SHA, HeadRef: fmt.Sprintf("refs/pull/%d/head", pull.Number),
		},
	}, nil
}

func gitLab(getenv func(string) string) (Environment, error) {
	number, err := strconv.Atoi(getenv("CI_MERGE_REQUEST_IID"))
	if err != nil {
		return Environment{}, errors.New("this job belongs to no merge request: " +
			"give it the rule `if: $CI_MERGE_REQUEST_IID`, or leave out --publish")
	}
	// Without an id, the path names the project.
	id, _ := strconv.ParseInt(cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_ID"), getenv("CI_PROJECT_ID")), 10, 64)
	path := cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_PATH"), getenv("CI_PROJECT_PATH"))
	var upstream string
	if getenv("CI_PROJECT_ID") != getenv("CI_MERGE_REQUEST_PROJECT_ID") {
		upstream = getenv("CI_MERGE_REQUEST_PROJECT_URL")
	}
	return Environment{
		Upstream: upstream, CABundle: privateAuthority(getenv("CI_SERVER_TLS_CA_FILE")),
		Forge: vcs.GitLab, Site: getenv("CI_SERVER_URL"),
		Token: cmp.Or(getenv("LEADLINE_GITLAB_TOKEN"), getenv("GITLAB_TOKEN")),
		Remedy: "to post it, set LEADLINE_GITLAB_TOKEN to a token with the api scope, " +
			"since the job's own token cannot comment",
		Request: vcs.MergeRequest{
			Ref:          vcs.Ref{Repo: vcs.Repo{ID: id, Path: path}, Number: number},
			TargetBranch: getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
			// The first is set when the pipeline runs on a merge that GitLab made.
			Head:    cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), getenv("CI_COMMIT_SHA")),
			HeadRef: fmt.Sprintf("refs/merge-requests/%d/head", number),
		},
	}, nil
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
