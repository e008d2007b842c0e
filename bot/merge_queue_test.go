package bot

import (
	"slices"
	"testing"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

// onEachQueue runs a test on GitHub's merge queue and on GitLab's train.
func onEachQueue(t *testing.T, test func(*testing.T, *bot, *forgetest.Repo)) {
	t.Parallel()
	for _, kind := range allOrFirst(forgetest.GitHubApp, forgetest.GitLab) {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			b := startBot(t, forgetest.Start(t, kind), offline)
			repo := b.NewRepo(with(fleet, fluxCluster("prod"), files{
				prodShop: fleet[shopFile], prodSettings: configMap("settings"),
			}))
			if kind == forgetest.GitLab {
				repo.SetGitLab(func(p *forgetest.GitLabProject) { p.Plan, p.Trains = forgetest.Premium, true })
			}
			test(t, b, repo)
		})
	}
}

const prodShop, prodSettings = "clusters/prod/shop.yaml", "clusters/prod/settings.yaml"

func (b *bot) wantQueued(repo *forgetest.Repo, mr *forgetest.MergeRequest, want vcs.State) {
	b.t.Helper()
	b.settle()
	if status := repo.Status(mr.QueuedCommit()); status.State != want {
		b.t.Fatalf("the queue's commit for request %d has %+v, want %s", mr.Ref.Number, status, want)
	}
}

func TestAQueuesCommitIsJudgedWithAllThatItHolds(t *testing.T) {
	onEachQueue(t, func(t *testing.T, b *bot, repo *forgetest.Repo) {
		const reads = "          envFrom:\n            - configMapRef: {name: settings}\n"
		removes := repo.Open(change{Files: files{prodSettings: forgetest.Deleted}})
		mounts := repo.Open(change{Files: files{prodShop: fleet[shopFile] + reads}})
		lenient := repo.Open(change{Files: files{config.RepoFile: "failOn: never\n"}})
		last := repo.Open(change{Files: soundShop})
		all := []*forgetest.MergeRequest{removes, mounts, lenient, last}
		for _, mr := range all {
			b.await(mr, vcs.StateSuccess)
		}
		b.say(last, forgetest.Maintainer, "/leadline override it is urgent")
		for _, mr := range all {
			mr.Enqueue()
		}
		// Neither an unmerged configuration nor the override of another request carries the fault through.
		b.wantQueued(repo, removes, vcs.StateSuccess)
		for _, mr := range all[1:] {
			b.wantQueued(repo, mr, vcs.StateFailure)
		}
		told := ownComments(mounts.Comments(), "leadline:queued")
		if len(told) != 1 {
			t.Fatalf("the request was told %d times why it left the queue", len(told))
		}
		wantText(t, told[0].Body, "1 request ahead of it", "settings`")
		// On a train, the commits that have failed are over by now. That is no pass.
		last.Dequeue()
		last.Enqueue()
		b.wantQueued(repo, last, vcs.StateFailure)

		mounts.Dequeue()
		b.wantQueued(repo, last, vcs.StateSuccess)
	})
}

func TestAQueuesCommitHasTheDecisionsOfAllItsEntries(t *testing.T) {
	onEachQueue(t, func(t *testing.T, b *bot, repo *forgetest.Repo) {
		accepted, overridden := repo.Open(change{Files: brokenShop}), repo.Open(change{Files: brokenCart})
		last := repo.Open(change{Files: files{prodSettings: configMap("settings") + "  more: yes please\n"}})
		b.await(accepted, vcs.StateFailure)
		b.say(accepted, forgetest.Writer, "/leadline accept schema-invalid it is meant")
		b.say(overridden, forgetest.Maintainer, "/leadline override it is urgent")

		// Their events are lost.
		b.stop()
		all := []*forgetest.MergeRequest{accepted, overridden, last}
		for _, mr := range all {
			mr.Enqueue()
		}
		b.startAndCatchUp()
		for _, mr := range all {
			b.wantQueued(repo, mr, vcs.StateSuccess)
		}
		if slices.ContainsFunc(all, func(mr *forgetest.MergeRequest) bool {
			return len(ownComments(mr.Comments(), "leadline:queued")) > 0
		}) {
			t.Error("a commit failed on the way")
		}

		b.say(accepted, forgetest.Writer, "/leadline unaccept")
		b.wantQueued(repo, last, vcs.StateFailure)
	})
}
