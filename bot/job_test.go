package bot

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
	"github.com/leadline-bot/leadline/vcs/git"
)

// runner is a CI job for a merge request's head, with a checkout of depth one.
type runner struct {
	t   *testing.T
	dir string
	env map[string]string
}

func newRunner(t *testing.T, f *forgetest.Forge, repo *forgetest.Repo, mr *forgetest.MergeRequest) runner {
	client, dir := f.Client(), t.TempDir()
	request, err := client.MergeRequest(t.Context(), mr.Ref)
	must(t, err)
	access, err := client.CloneAccess(t.Context(), repo.Repo)
	must(t, err)
	r := runner{t: t, dir: filepath.Join(dir, "checkout")}
	origin := strings.Replace(access.URL, "://", "://"+access.Username+":"+access.Password+"@", 1)
	repo.Git("clone", "--quiet", "--depth=1", "--branch", request.SourceBranch, origin, r.dir)

	event := fmt.Sprintf(`{"pull_request": {"number": %d, "head": {"sha": %q}, "base": {"ref": "main"}}}`,
		mr.Ref.Number, request.Head)
	must(t, os.WriteFile(filepath.Join(dir, "event.json"), []byte(event), 0o600))
	var settings config.Server
	f.Configure(&settings)
	r.env = map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_SERVER_URL": f.URL, "GITHUB_REPOSITORY": repo.Path,
		"GITHUB_TOKEN":        settings.GitHub.Token,
		"GITHUB_EVENT_PATH":   filepath.Join(dir, "event.json"),
		"GITHUB_STEP_SUMMARY": filepath.Join(dir, "summary.md"),
	}
	switch f.Name {
	case vcs.Gitea:
		r.env["GITEA_ACTIONS"], r.env["GITHUB_TOKEN"] = "true", settings.Gitea.Token
	case vcs.GitLab:
		r.env = map[string]string{
			"GITLAB_CI": "true", "CI_SERVER_URL": f.URL, "LEADLINE_GITLAB_TOKEN": settings.GitLab.Token,
			"CI_COMMIT_SHA":               request.Head,
			"CI_MERGE_REQUEST_PROJECT_ID": fmt.Sprint(repo.ID), "CI_MERGE_REQUEST_PROJECT_PATH": repo.Path,
			"CI_MERGE_REQUEST_IID": fmt.Sprint(mr.Ref.Number), "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
		}
	}
	return r
}

func (r runner) job(repo *git.Repo, log io.Writer) Job {
	return Job{Repo: repo, Getenv: func(name string) string { return r.env[name] }, Log: log}
}

// run returns the job's log.
func (r runner) run(want report.Verdict) string {
	r.t.Helper()
	repo, err := git.Open(r.t.Context(), r.dir)
	must(r.t, err)
	defer func() { must(r.t, repo.Close()) }()
	var log strings.Builder
	result, err := r.job(repo, &log).Run(r.t.Context())
	must(r.t, err)
	if result.Verdict != want {
		r.t.Fatalf("the verdict is %s, want %s", result.Verdict, want)
	}
	return log.String()
}

func TestAJobPostsTheSameReview(t *testing.T) {
	t.Parallel()
	for _, kind := range allOrFirst(forgetest.GitHubToken, forgetest.GitLab, forgetest.Gitea) {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			b := newBot(t, forgetest.Start(t, kind))
			repo := b.NewRepo(fleet)
			mr := repo.Open(change{Files: brokenShop})
			first := newRunner(t, b.Forge, repo, mr)
			b.Inject(forgetest.Fault{Method: "POST", Path: "/(reviews|discussions)$", Saved: true})
			first.run(report.Fail)
			first.run(report.Fail)
			thread := b.threads(mr, 1)[0]
			wantText(t, thread.Comments[0].Body, "`schema-invalid`")
			wantNoText(t, thread.Comments[0].Body+b.summary(mr), "/leadline review", "/leadline fix")
			if kind != forgetest.GitLab {
				b.wantState(mr, vcs.StateFailure)
			}

			mr.Push(soundShop)
			newRunner(t, b.Forge, repo, mr).run(report.Pass)
			wantText(t, first.run(report.Fail), "nothing was posted")
			wantText(t, b.summary(mr), "✅")
			b.wantResolved(b.threads(mr, 1)[0], true)
		})
	}
}

func TestAJobWithAReadOnlyTokenShowsTheReviewItself(t *testing.T) {
	t.Parallel()
	f := forgetest.Start(t, forgetest.GitHubToken)
	repo := f.NewRepo(fleet)
	job := newRunner(t, f, repo, repo.Open(change{Files: files{"apps/a,b::c.yaml": deployment("odd", "always")}}))
	f.ReadOnly()
	wantText(t, job.run(report.Fail), "pull-requests: write",
		"\n::error file=apps/a%2Cb%3A%3Ac.yaml,line=15,endLine=15,title=schema-invalid::")
	summary, err := os.ReadFile(job.env["GITHUB_STEP_SUMMARY"])
	must(t, err)
	wantText(t, string(summary), "1 blocking finding", "**Fix**")
}

func TestAGiteaJobThatMayNotWriteShowsTheReviewItself(t *testing.T) {
	t.Parallel()
	f := forgetest.Start(t, forgetest.Gitea)
	repo := f.NewRepo(fleet)
	job := newRunner(t, f, repo, repo.Open(change{Files: brokenShop}))
	f.Inject(forgetest.Fault{Method: "POST", Path: "^/api/", Status: 403, Times: 1000})
	wantText(t, job.run(report.Fail), "\n::error file="+shopFile+",line=15,")
}

func TestAGitLabJobWithoutATokenStillGivesItsVerdict(t *testing.T) {
	t.Parallel()
	f := forgetest.Start(t, forgetest.GitLab)
	repo := f.NewRepo(fleet)
	job := newRunner(t, f, repo, repo.Open(change{Files: brokenShop}))
	delete(job.env, "LEADLINE_GITLAB_TOKEN")
	wantText(t, job.run(report.Fail), "set LEADLINE_GITLAB_TOKEN")
}

func TestAJobInAGitLabForkComparesWithTheTargetProject(t *testing.T) {
	t.Parallel()
	f := forgetest.Start(t, forgetest.GitLab)
	repo := f.NewRepo(fleet)
	job := newRunner(t, f, repo, repo.Open(change{Files: brokenShop}))
	job.env["CI_PROJECT_ID"] = fmt.Sprint(repo.ID + 1)
	job.env["CI_MERGE_REQUEST_PROJECT_URL"] = repo.Git("-C", job.dir, "remote", "get-url", "origin")
	// The change was made on the fork's own main.
	repo.Git("-C", job.dir, "remote", "set-url", "origin", t.TempDir())
	repo.Git("-C", job.dir, "update-ref", "refs/remotes/origin/main", "HEAD")
	job.run(report.Fail)
}

func TestAJobWithoutAMergeRequestSaysWhatToDo(t *testing.T) {
	push := filepath.Join(t.TempDir(), "event.json")
	must(t, os.WriteFile(push, []byte(`{"ref": "refs/heads/main"}`), 0o600))
	for want, env := range map[string]map[string]string{
		"this is none":          {},
		"$CI_MERGE_REQUEST_IID": {"GITLAB_CI": "true"},
		"on: pull_request":      {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": push},
	} {
		_, err := Job{Getenv: func(name string) string { return env[name] }}.Run(t.Context())
		wantText(t, fmt.Sprint(err), want)
	}
}
