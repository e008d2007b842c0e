package ci

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/leadline-bot/leadline/vcs"
)

type branch struct {
	SHA, Ref string
	Repo     struct{ ID int64 }
}

// event holds what the events that start a job say of a pull request.
type event struct {
	PullRequest struct {
		Number     int
		User       vcs.User
		Head, Base branch
	} `json:"pull_request"`
	Issue struct {
		Number int
		// PullRequest is nil for a plain issue.
		PullRequest *struct{} `json:"pull_request"`
	}
	// A comment on a line reaches a Gitea job as a review.
	Comment, Review *struct{}
	MergeGroup      struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
}

func actions(getenv func(string) string, forge, token, remedy string) (Environment, error) {
	var e event
	data, err := os.ReadFile(getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &e)
	}
	if err != nil {
		return Environment{}, fmt.Errorf("read the job's event from GITHUB_EVENT_PATH: %w", err)
	}
	env := Environment{
		Forge: forge, Site: getenv("GITHUB_SERVER_URL"), Token: token, Remedy: remedy,
		summaryFile: getenv("GITHUB_STEP_SUMMARY"),
	}
	env.Trigger, env.Request = e.request()
	if env.Request.Number == 0 {
		return Environment{}, errors.New(
			"this job belongs to no pull request: run it `on: pull_request`, or leave out --publish")
	}
	env.Request.Repo.Path = getenv("GITHUB_REPOSITORY")
	env.Privileged = env.Trigger == OnComment || getenv("GITHUB_EVENT_NAME") == "pull_request_target"
	return env, nil
}

func (e event) request() (Trigger, vcs.MergeRequest) {
	var request vcs.MergeRequest
	switch pull, group := e.PullRequest, e.MergeGroup; {
	case group.HeadSHA != "":
		// Only the name of the group's branch tells its last request. Another name leaves the number at 0.
		_, _ = fmt.Sscanf(path.Base(group.HeadRef), "pr-%d-", &request.Number)
		request.Head, request.HeadRef = group.HeadSHA, group.HeadRef
		request.TargetBranch = strings.TrimPrefix(group.BaseRef, "refs/heads/")
		return OnQueue, request
	case e.Issue.PullRequest != nil:
		request.Number = e.Issue.Number
		return OnComment, request
	case e.Comment != nil, e.Review != nil:
		request.Number = pull.Number
		return OnComment, request
	default:
		return OnRequest, vcs.MergeRequest{
			Ref: vcs.Ref{Number: pull.Number}, Open: true, Fork: pull.Head.Repo.ID != pull.Base.Repo.ID,
			Author: pull.User, TargetBranch: pull.Base.Ref,
			Head: pull.Head.SHA, HeadRef: fmt.Sprintf("refs/pull/%d/head", pull.Number),
		}
	}
}
