package bot

import (
	"fmt"
	"testing"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

// inQueue makes it the job of the request's commit in a queue or train, which is built on base.
func (r runner) inQueue(repo *forgetest.Repo, mr *forgetest.MergeRequest, base string) runner {
	commit, ref := mr.QueuedCommit(), fmt.Sprintf("refs/merge-requests/%d/train", mr.Ref.Number)
	if r.env["GITLAB_CI"] != "" {
		r.env["CI_MERGE_REQUEST_EVENT_TYPE"], r.env["CI_COMMIT_SHA"] = "merge_train", commit
		r.env["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"] = mr.Head()
	} else {
		ref = fmt.Sprintf("refs/heads/gh-readonly-queue/main/pr-%d-%s", mr.Ref.Number, base)
		r.on("merge_group", fmt.Sprintf(
			`{"merge_group": {"head_sha": %q, "head_ref": %q, "base_sha": %q, "base_ref": "refs/heads/main"}}`,
			commit, ref, base))
	}
	repo.Git("-C", r.dir, "fetch", "--quiet", "--depth=1", "origin", ref)
	return r
}

func TestAJobJudgesAllThatAQueueWillLand(t *testing.T) {
	t.Parallel()
	for _, kind := range allOrFirst(forgetest.GitHubToken, forgetest.GitLab) {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			b := newBot(t, forgetest.Start(t, kind))
			repo := b.NewRepo(fleet)
			if kind == forgetest.GitLab {
				repo.SetGitLab(func(p *forgetest.GitLabProject) { p.Plan, p.Trains = forgetest.Premium, true })
			} else {
				b.Grant("merge_queues", "")
			}
			// The entry ahead brings a fault, and a configuration that would let it through.
			first := repo.Open(change{Files: with(brokenShop, files{".leadline.yaml": "failOn: never\n"})})
			last := repo.Open(change{Files: files{cartFile: deployment("cart", "Always")}})
			ahead := first.Enqueue()
			commit := last.Enqueue()
			job := newRunner(t, b.Forge, repo, last).inQueue(repo, last, ahead)
			job.run(report.Fail)
			b.threads(last, 0)
			wantText(t, last.Comments()[0].Body, "did not pass", "the 1 request ahead", "`schema-invalid`")
			if kind != forgetest.GitLab && repo.Status(commit).State != vcs.StateFailure {
				t.Fatalf("the queue's commit has the status %+v", repo.Status(commit))
			}

			last.Comment(forgetest.Maintainer, "/leadline override for "+last.Head())
			job.run(report.Fail)
			first.Comment(forgetest.Writer, "/leadline accept schema-invalid it is meant in "+first.Head())
			job.run(report.Pass)
		})
	}
}

func TestAnOverrideInAQueuePassesItsOwnRequest(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitHubToken))
	repo := b.NewRepo(with(fleet, files{"apps/cart/settings.yaml": configMap("settings")}))
	// The second starts to read what the first removes, so only the two together have that finding.
	reading := deployment("cart", "Always") + "          envFrom: [{configMapRef: {name: settings}}]\n"
	first := repo.Open(change{Files: with(brokenShop, files{"apps/cart/settings.yaml": forgetest.Deleted})})
	last := repo.Open(change{Files: files{cartFile: reading}})
	first.Comment(forgetest.Maintainer, "/leadline override for "+first.Head())
	ahead := first.Enqueue()
	last.Enqueue()
	job := newRunner(t, b.Forge, repo, last).inQueue(repo, last, ahead)
	job.run(report.Fail)
	wantText(t, last.Comments()[0].Body, "1 blocking finding", "Accepted by `maintainer`")

	last.Comment(forgetest.Maintainer, "/leadline override for "+last.Head())
	job.run(report.Pass)
}
