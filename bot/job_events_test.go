package bot

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
	"github.com/leadline-bot/leadline/vcs/git"
)

// on makes it the job of another event of GitHub or Gitea Actions.
func (r runner) on(name, payload string) runner {
	r.env["GITHUB_EVENT_NAME"] = name
	must(r.t, os.WriteFile(r.env["GITHUB_EVENT_PATH"], []byte(payload), 0o600))
	return r
}

func (r runner) onComment(mr *forgetest.MergeRequest) runner {
	return r.on("issue_comment",
		fmt.Sprintf(`{"comment": {"id": 1}, "issue": {"number": %d, "pull_request": {}}}`, mr.Ref.Number))
}

// try returns the job's log and its error. It may run outside the test's goroutine.
func (r runner) try() (string, error) {
	repo, err := git.Open(r.t.Context(), r.dir)
	if err != nil {
		return "", err
	}
	defer func() { _ = repo.Close() }()
	var log strings.Builder
	_, err = r.job(repo, &log).Run(r.t.Context())
	return log.String(), err
}

func TestACommentsJobRunsTheHeadsJobAgainIfThatSaysOtherwise(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitHubToken))
	repo := b.NewRepo(fleet)
	mr := repo.Open(change{Files: brokenShop})
	job := newRunner(t, b.Forge, repo, mr).onComment(mr)
	wantText(t, job.run(report.Fail), "no job named leadline-review")
	b.wantState(mr, vcs.StateFailure)

	type run = forgetest.WorkflowRun
	older := mr.AddWorkflowRun(run{Event: "pull_request", Job: vcs.JobName, Passed: true})
	agreeing := mr.AddWorkflowRun(run{Event: "pull_request", Job: vcs.JobName})
	job.run(report.Fail)
	// This one read the comments too early, and is still running.
	green := mr.AddWorkflowRun(run{Event: "pull_request", Job: vcs.JobName, Passed: true, Reads: 2})
	other := mr.AddWorkflowRun(run{Event: "pull_request", Workflow: 1, Job: "build", Passed: true, Reads: 1000})
	pushed := mr.AddWorkflowRun(run{Event: "push", Job: vcs.JobName, Passed: true})
	job.run(report.Fail)
	if got := fmt.Sprint(older(), agreeing(), green(), other(), pushed()); got != "0 0 1 0 0" {
		t.Fatalf("the jobs ran again %s times", got)
	}

	red := mr.AddWorkflowRun(run{Event: "pull_request", Job: vcs.JobName})
	mr.Comment(forgetest.Writer, "/leadline accept it is meant")
	job.run(report.Pass)
	if b.wantState(mr, vcs.StateSuccess); red() != 1 {
		t.Fatal("the failed job did not run again after the acceptance")
	}

	// A job that cannot fetch must not leave the earlier pass.
	b.Inject(forgetest.Fault{Path: `\.git/`, Times: 1000})
	mr.AddWorkflowRun(run{Event: "pull_request", Job: vcs.JobName, Passed: true, Expired: true})
	_, err := job.try()
	b.wantState(mr, vcs.StateError)
	wantText(t, fmt.Sprint(err), "over a month ago", "edit the description")
	wantText(t, mr.Comments()[len(mr.Comments())-1].Body, "leadline-review", "edit the description")
}

func TestAForksFilesGetNoMoreThanItsOwnJobHas(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	inside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		_, _ = fmt.Fprint(w, configMap("remote"))
	}))
	defer inside.Close()
	b := newBot(t, forgetest.Start(t, forgetest.GitHubToken))
	repo := b.NewRepo(fleet)
	remote := files{"remote/kustomization.yaml": "resources: [" + inside.URL + "/remote.yaml]\n"}
	own, fork := repo.Open(change{Files: remote}), repo.Open(change{Files: remote, Fork: true})

	job := newRunner(t, b.Forge, repo, own)
	log, err := job.onComment(fork).try()
	must(t, err)
	if asked.Load() != 0 {
		t.Fatal("a fork had a job with the repository's rights fetch from a private address")
	}
	wantText(t, log+b.summary(fork), "is a fork", "remote/kustomization.yaml")
	job.onComment(own).run(report.Pass)
	if asked.Load() == 0 {
		t.Fatal("the repository's own branch was confined too")
	}

	run := jobRun{Job: Job{Log: io.Discard}, forge: connection{Site: &url.URL{}}}
	run.Options = analysis.Options{
		CacheDir: "cache", Plugins: []config.Plugin{{Name: "kcl"}},
		Sources: config.Sources{
			Credentials: []config.Credential{{URL: inside.URL}}, DockerConfig: "config.json", UserCredentials: true,
		},
	}
	run.confine()
	o := run.Options
	if s := o.Sources; len(o.Plugins)+len(s.Credentials) > 0 || o.CacheDir+s.DockerConfig != "" || s.UserCredentials {
		t.Errorf("a fork's review keeps a plugin or a login: %+v", o)
	}
}

func TestAJobInABranchPipelineReviewsEachRequestOfTheBranch(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitLab))
	repo := b.NewRepo(fleet)
	repo.Commit("lenient", files{".leadline.yaml": "failOn: never\n"})
	repo.Commit("shop", brokenShop)
	lenient := repo.Open(change{Branch: "shop", Target: "lenient"})
	job := newRunner(t, b.Forge, repo, lenient)
	job.env = map[string]string{
		"GITLAB_CI": "true", "CI_SERVER_URL": b.URL, "LEADLINE_GITLAB_TOKEN": job.env["LEADLINE_GITLAB_TOKEN"],
		"CI_PROJECT_ID": fmt.Sprint(repo.ID), "CI_PROJECT_PATH": repo.Path,
		"CI_COMMIT_SHA": lenient.Head(), "CI_COMMIT_BRANCH": "shop", "CI_DEFAULT_BRANCH": "main",
	}
	job.run(report.Pass)

	lenient.Close()
	wantText(t, job.run(report.Fail), "no open merge request", "against main")

	strict := repo.Open(change{Branch: "shop"})
	lenient.Reopen()
	job.run(report.Fail)
	wantText(t, b.summary(strict), "1 blocking finding")
	wantNoText(t, b.summary(lenient), "1 blocking finding")
}

func TestAJobThatRunsAgainGoesByTheNewTarget(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitHubToken))
	repo := b.NewRepo(fleet)
	repo.Commit("strict", nil)
	repo.Commit("main", files{".leadline.yaml": "failOn: never\n"})
	mr := repo.Open(change{Files: brokenShop, Target: "strict"})
	// The runner's event names main, as it does for a request that was moved since.
	job := newRunner(t, b.Forge, repo, mr)
	job.run(report.Fail)

	// The job cannot read the request at first, and must not pass it by the rules of main.
	b.Inject(forgetest.Fault{Method: http.MethodGet, Path: `/pulls/\d+$`, Status: http.StatusForbidden})
	_, err := job.try()
	wantText(t, fmt.Sprint(err), "another target")
}
