package ci

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/leadline-bot/leadline/vcs"
)

func gitLab(getenv func(string) string) (Environment, error) {
	// Without an id, the path names the project.
	id, _ := strconv.ParseInt(cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_ID"), getenv("CI_PROJECT_ID")), 10, 64)
	path := cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_PATH"), getenv("CI_PROJECT_PATH"))
	env := Environment{
		Forge: vcs.GitLab, Site: getenv("CI_SERVER_URL"), CABundle: privateAuthority(getenv("CI_SERVER_TLS_CA_FILE")),
		Token: cmp.Or(getenv("LEADLINE_GITLAB_TOKEN"), getenv("GITLAB_TOKEN")),
		Remedy: "to post it, set LEADLINE_GITLAB_TOKEN to a token with the api scope, " +
			"since the job's own token cannot comment",
	}
	request := &env.Request
	request.Repo, request.Open, request.Head = vcs.Repo{ID: id, Path: path}, true, getenv("CI_COMMIT_SHA")

	number, err := strconv.Atoi(getenv("CI_MERGE_REQUEST_IID"))
	if branch := getenv("CI_COMMIT_BRANCH"); err != nil && branch != "" {
		env.Trigger = OnBranch
		request.SourceBranch, request.HeadRef = branch, "refs/heads/"+branch
		request.TargetBranch = getenv("CI_DEFAULT_BRANCH")
		return env, nil
	} else if err != nil {
		return Environment{}, errors.New("this job belongs to no merge request: " +
			"give it the rule `if: $CI_MERGE_REQUEST_IID`, or leave out --publish")
	}

	request.Number, request.TargetBranch = number, getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
	if getenv("CI_PROJECT_ID") != getenv("CI_MERGE_REQUEST_PROJECT_ID") {
		env.Upstream = getenv("CI_MERGE_REQUEST_PROJECT_URL")
	}
	if getenv("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train" {
		env.Trigger, request.HeadRef = OnQueue, fmt.Sprintf("refs/merge-requests/%d/train", number)
		return env, nil
	}
	// This is set when the pipeline runs on a merge that GitLab made.
	request.Head = cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), request.Head)
	request.HeadRef = fmt.Sprintf("refs/merge-requests/%d/head", number)
	return env, nil
}
