package bot

import (
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestAChangeThatIsPartlyCheckedNeverLooksWhole(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		const values = "envs/values-prod.yaml"
		repo := b.NewRepo(with(fleet, files{values: "replicas: 1\n"}))
		mr := repo.Open(change{Files: files{values: "replicas: 2\n"}})
		status := b.await(mr, vcs.StateSuccess)
		wantText(t, status.Description, "partly checked: "+values)
		if b.Kind == forgetest.GitHubApp && !status.Partial {
			t.Error("the check run does not conclude neutral")
		}
		wantText(t, b.summary(mr), "⚠️ leadline: no findings · partly checked: `"+values+"`", "under `units`")
		wantNoText(t, strings.ToLower(b.summary(mr)+status.Description), "✅", "no change")
	})
}

func TestAFaultInAUnitThatFailsAlreadyBlocks(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		repo := b.NewRepo(with(fleet, files{
			"apps/shop/kustomization.yaml": "resources: [deployment.yaml, gone.yaml]\n",
		}))
		mr := repo.Open(change{Files: soundShop})
		status := b.await(mr, vcs.StateSuccess)
		wantText(t, status.Description, "partly checked")
		wantNoText(t, status.Description, "No change")
		mr.Push(brokenShop)
		b.await(mr, vcs.StateFailure)
		wantText(t, b.threads(mr, 1)[0].Comments[0].Body, "`schema-invalid`")
	})
}

func TestTheStatusIsNotGreenAfterTheTargetMovesAndTheReviewFails(t *testing.T) {
	longParallel(t)
	source := startSlowSource(t)
	hurried := func(s *config.Server) { s.ReviewTime = 5 * time.Second }
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken), source.allow, hurried)
	const list = "slow/kustomization.yaml"
	repo := b.NewRepo(files{list: "resources:\n  - a.yaml\n", "slow/a.yaml": configMap("a")})
	mr := repo.Open(change{Files: files{"slow/a.yaml": configMap("b")}})
	b.await(mr, vcs.StateSuccess)

	repo.Commit("main", files{list: source.unit()[list] + "  - a.yaml\n"})
	wantText(t, b.await(mr, vcs.StateError).Description, "The target has moved")
	wantText(t, b.summary(mr), "reviewTime")
	wantNoText(t, b.summary(mr), "✅")

	// Any later move is a reason to try again.
	source.release()
	repo.Commit("main", files{"README.md": "Moved on.\n"})
	b.await(mr, vcs.StateSuccess)
}

func TestAnAcceptedWarningBlocksOnceItIsAnError(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken))
	repo := b.NewRepo(with(fleet, files{config.RepoFile: "rules: {schema-invalid: warning}\n"}))
	mr := repo.Open(change{Files: brokenShop})
	b.await(mr, vcs.StateSuccess)
	wantText(t, b.say(mr, forgetest.Writer, "/leadline accept schema-invalid it only warns"), "Accepted")
	repo.Commit("main", files{config.RepoFile: "rules: {}\n"})
	wantText(t, b.await(mr, vcs.StateFailure).Description, "1 blocking finding")
}
