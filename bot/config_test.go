package bot

import (
	"fmt"
	"io"
	"testing"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
	"github.com/leadline-bot/leadline/vcs/git"
)

var (
	brokenConfig = files{config.RepoFile: "# strict\nfailon: warning\n"}
	mendedConfig = files{config.RepoFile: "# strict\nfailOn: warning\n"}
)

const brokenConfigNotice = "only a change that mends it will be reviewed. See `.leadline.yaml`, line 2: "

func TestABrokenConfigurationBlocksAllButItsRepair(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		repo := b.NewRepo(with(fleet, brokenConfig))
		other := repo.Open(change{Files: soundShop})
		b.await(other, b.errorState())
		wantText(t, b.summary(other), brokenConfigNotice, "`failOn`", "/leadline override")
		// It is not retried like an outage. The catch-up at start can ask for a new review, which is attempt 1 again.
		wantText(t, b.log.String(), " attempt=1 ")
		wantNoText(t, b.log.String(), " attempt=2 ")

		urgent := repo.Open(change{Files: brokenCart})
		b.await(urgent, b.errorState())
		b.say(urgent, forgetest.Maintainer, "/leadline override it cannot wait")
		b.wantState(urgent, vcs.StateSuccess)

		repair := repo.Open(change{Files: mendedConfig})
		if b.await(repair, vcs.StateSuccess); !repair.Merge() {
			t.Fatal("the repair was not merged")
		}
		b.await(other, vcs.StateSuccess)
		wantNoText(t, b.summary(other), "is broken")
	})
}

func TestAnOpenRequestStopsPassingWhileTheConfigurationIsBroken(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken))
	repo := b.NewRepo(with(fleet, mendedConfig))
	mr := repo.Open(change{Files: soundShop})
	b.await(mr, vcs.StateSuccess)

	// The request's own copy of the file is sound and differs from the target's, but it is no repair.
	repo.Commit("main", brokenConfig)
	b.await(mr, vcs.StateError)
	wantText(t, b.summary(mr), brokenConfigNotice)

	repo.Commit("main", mendedConfig)
	b.await(mr, vcs.StateSuccess)
}

func TestARepairIsReviewedUnderTheOperatorsMinimums(t *testing.T) {
	t.Parallel()
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken), func(s *config.Server) {
		s.Defaults.Rules = map[string]config.Level{"schema-invalid": config.Warning}
		s.Minimums.FailOn = config.Warning
	})
	mr := b.NewRepo(with(fleet, brokenConfig)).Open(change{Files: with(brokenShop, mendedConfig)})
	b.await(mr, vcs.StateFailure)
	wantText(t, b.summary(mr), "is broken, so this review used the defaults: line 2: ")
	wantText(t, b.threads(mr, 1)[0].Comments[0].Body, "**Warning** `schema-invalid`")
}

func TestAChangeThatBreaksTheConfigurationIsBlocked(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		mr := b.NewRepo(fleet).Open(change{Files: brokenConfig})
		b.await(mr, vcs.StateFailure)
		wantText(t, b.threads(mr, 1)[0].Comments[0].Body, "`config-invalid`")
	})
}

func TestAJobFailsAndSaysThatTheConfigurationIsBroken(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitHubToken))
	repo := b.NewRepo(with(fleet, brokenConfig))
	mr := repo.Open(change{Files: soundShop})
	runner := newRunner(t, b.Forge, repo, mr)
	checkout, err := git.Open(t.Context(), runner.dir)
	must(t, err)
	defer func() { must(t, checkout.Close()) }()

	job := runner.job(checkout, io.Discard)
	_, err = job.Run(t.Context())
	wantText(t, fmt.Sprint(err), brokenConfigNotice)
	b.wantState(mr, vcs.StateError)
	wantText(t, b.summary(mr), brokenConfigNotice)

	job.Options.OwnConfig = true
	_, err = job.Run(t.Context())
	must(t, err)
	b.wantState(mr, vcs.StateSuccess)
}
