package bot

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestANewerPushCancelsTheOlderRun(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, f *forgetest.Forge) {
		source := startSlowSource(t)
		b := startBot(t, f, source.allow)
		repo := b.NewRepo(fleet)
		mr := repo.Open(change{Files: with(brokenShop, source.unit())})
		older := mr.Head()
		mr.AwaitStatus(vcs.StatePending)
		b.Eventually("the review to start", func() bool { return source.asked.Load() > 0 })

		mr.Push(with(soundShop, files{"slow/kustomization.yaml": forgetest.Deleted}))
		b.await(mr, vcs.StateSuccess)
		b.Eventually("the older run to end", func() bool { return source.abandoned.Load() > 0 })
		b.threads(mr, 0)
		if status := repo.Status(older); status.State == vcs.StatePending || status.State == vcs.StateSuccess {
			t.Errorf("the older commit has %+v", status)
		}
	})
}

func TestAReviewThatHangsEndsInAnError(t *testing.T) {
	t.Parallel()
	source := startSlowSource(t)
	hurried := func(s *config.Server) { s.ReviewTime = 3 * time.Second }
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken), source.allow, hurried)
	mr := b.NewRepo(fleet).Open(change{Files: source.unit()})
	wantText(t, b.await(mr, vcs.StateError).Description, "/leadline review")
	wantText(t, b.summary(mr), "reviewTime")
}

func TestRetargetingReadyAndReopeningReviewAgain(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		repo := b.NewRepo(fleet)
		repo.Commit("lenient", files{config.RepoFile: "failOn: never\n"})
		mr := repo.Open(change{Files: brokenShop, Draft: true})
		b.await(mr, vcs.StateFailure)
		b.awaitReview(mr.Ready)
		mr.Retarget("lenient")
		b.await(mr, vcs.StateSuccess)
		b.close(mr)
		b.awaitReview(mr.Reopen)
		b.wantState(mr, vcs.StateSuccess)
		b.threads(mr, 1)
	})
}

func TestAForgeThatLagsIsWaitedFor(t *testing.T) {
	longParallel(t)
	for _, kind := range allOrFirst(forgetest.GitHubApp, forgetest.GitLab) {
		b := startBot(t, forgetest.Start(t, kind))
		b.Lag(2)
		mr := b.NewRepo(fleet).Open(change{Files: soundShop})
		b.await(mr, vcs.StateSuccess)
		mr.Push(brokenShop)
		wantText(t, b.await(mr, vcs.StateFailure).Description, "1 blocking finding")
		b.threads(mr, 1)
	}
}

func TestGitHubsRerunButtonAndMergeQueue(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitHubApp))
	repo := b.NewRepo(fleet)
	mr := repo.Open(change{Files: brokenShop, Fork: true})
	b.await(mr, vcs.StateFailure)
	b.ExpireTokens()
	b.awaitReview(mr.Rerun)

	wantQueued := func(want vcs.State) {
		t.Helper()
		var commit string
		b.awaitReview(func() { commit = mr.Enqueue() })
		if status := repo.Status(commit); status.State != want {
			t.Fatalf("the queued commit has %+v, want %s", status, want)
		}
	}
	wantQueued(vcs.StateFailure)
	b.say(mr, forgetest.Writer, "/leadline accept schema-invalid fine")
	wantQueued(vcs.StateSuccess)
	b.threads(mr, 1)
}

func TestRequestsWithOneCommitShareTheGravestVerdict(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		repo := b.NewRepo(fleet)
		repo.Commit("lenient", files{config.RepoFile: "failOn: never\n"})
		strict := repo.Open(change{Files: brokenShop, Branch: "shared"})
		b.await(strict, vcs.StateFailure)
		var lenient *forgetest.MergeRequest
		b.awaitReview(func() { lenient = repo.Open(change{Branch: "shared", Target: "lenient"}) })
		wantText(t, b.summary(lenient), "none blocking")
		if wantText(t, b.wantState(strict, vcs.StateFailure).Description, "1 blocking finding"); strict.Merge() {
			t.Fatal("a request for a lenient branch opened the gate of a strict one")
		}
		strict.Close()
		b.await(lenient, vcs.StateSuccess)
	})
}

func TestRetriesDoubleNothing(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		repo := b.NewRepo(fleet)
		b.Inject(forgetest.Fault{Method: http.MethodPost, Path: "/(reviews|discussions)$", Saved: true})
		b.Inject(forgetest.Fault{Method: http.MethodPost, Path: "/(comments|notes)$", Saved: true, Times: 2})
		b.Inject(forgetest.Fault{Method: http.MethodPost, Path: "/statuses/|/check-runs", RetryAfter: time.Second})
		b.Inject(forgetest.Fault{
			Method: http.MethodGet, Path: "/(pulls|merge_requests)/", Status: http.StatusServiceUnavailable, Times: 5,
		})
		mr := repo.Open(change{Files: with(brokenShop, brokenCart)})
		b.await(mr, vcs.StateFailure)
		b.say(mr, forgetest.Reader, "/leadline help")
		b.threads(mr, 2)
		b.summary(mr)
		if b.metric("leadline_forge_errors_total") < 9 {
			t.Error("not every fault was met")
		}
	})
}

func TestTwoChangesThatAreFineAloneAreJudgedTogether(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		const list = "site/kustomization.yaml"
		repo := b.NewRepo(with(fleet, files{
			list: "resources:\n  - a.yaml\n", "site/a.yaml": configMap("a"), "site/b.yaml": configMap("b"),
		}))
		mr := repo.Open(change{Files: files{list: "resources:\n  - a.yaml\n  - b.yaml\n"}})
		elsewhere := repo.Open(change{Files: soundShop})
		b.await(mr, vcs.StateSuccess)
		b.await(elsewhere, vcs.StateSuccess)

		reviews := b.metric("leadline_reviews_total")
		repo.Commit("main", files{"site/b.yaml": forgetest.Deleted, "site/a.yaml": configMap("first")})
		b.await(mr, vcs.StateFailure)
		thread := b.threads(mr, 1)[0]
		wantText(t, thread.Comments[0].Body, "`render-failed`", "merged into `main`, which has moved on")
		if thread.Anchor.Path != list || thread.Anchor.Line != 3 {
			t.Errorf("the comment is at %+v", thread.Anchor)
		}
		if more := b.metric("leadline_reviews_total") - reviews; more != 1 {
			t.Errorf("the push caused %v reviews, want only that of the request it affects", more)
		}

		repo.Commit("main", files{list: "resources:\n  - a.yaml\n  - c.yaml\n", "site/c.yaml": configMap("c")})
		b.await(mr, vcs.StateSuccess)
		wantText(t, b.summary(mr), "conflicts with `main`")
	})
}

func TestOneRequestRemovesWhatAnotherStartsToMount(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		const shop, settings = "clusters/prod/shop.yaml", "clusters/prod/settings.yaml"
		repo := b.NewRepo(with(fluxCluster("prod"), files{shop: fleet[shopFile], settings: configMap("settings")}))
		const mount = "          volumeMounts: [{name: settings, mountPath: /etc/shop}]\n" +
			"      volumes:\n        - name: settings\n          configMap: {name: settings}\n"
		mounts := repo.Open(change{Files: files{shop: fleet[shopFile] + mount}})
		removes := repo.Open(change{Files: files{settings: forgetest.Deleted}})
		b.await(mounts, vcs.StateSuccess)
		if b.await(removes, vcs.StateSuccess); !removes.Merge() {
			t.Fatal("the removal was not merged")
		}
		b.await(mounts, vcs.StateFailure)
		thread := b.threads(mounts, 1)[0]
		if wantText(t, thread.Comments[0].Body, "which has moved on", "settings`"); thread.Anchor.Path != shop {
			t.Errorf("the comment is at %+v", thread.Anchor)
		}
	}, offline)
}

func TestWhatTheTargetBreaksAloneIsNotLaidToARequest(t *testing.T) {
	longParallel(t)
	const shop, cart, settings = "clusters/prod/shop.yaml", "clusters/prod/cart.yaml", "clusters/prod/settings.yaml"
	const reads = "          envFrom:\n            - configMapRef: {name: settings}\n"
	b := startBot(t, forgetest.Start(t, forgetest.GitLab), offline)
	repo := b.NewRepo(with(fluxCluster("prod"), files{
		shop: fleet[shopFile] + reads, cart: fleet[cartFile], settings: configMap("settings"),
	}))
	mr := repo.Open(change{Files: files{shop: soundShop[shopFile] + reads}})
	b.await(mr, vcs.StateSuccess)
	b.awaitReview(func() { repo.Commit("main", files{settings: forgetest.Deleted}) })
	wantText(t, b.wantState(mr, vcs.StateSuccess).Description, "No findings")

	b.awaitReview(func() { mr.Push(files{cart: fleet[cartFile] + reads}) })
	b.wantState(mr, vcs.StateFailure)
	if at := b.threads(mr, 1)[0].Anchor; at.Path != cart {
		t.Errorf("the comment is at %+v", at)
	}
}

func TestShadowModePostsNothingUntilItEnds(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		var mr *forgetest.MergeRequest
		b.awaitReview(func() { mr = b.NewRepo(fleet).Open(change{Files: brokenShop}) })
		override := mr.Comment(forgetest.Maintainer, "/leadline override now")
		b.Eventually("the comment's event", func() bool { return strings.Contains(b.log.String(), "event=commented") })
		b.settle()
		wantText(t, b.log.String(), "verdict=fail", "report=/reviews/")
		if b.wantState(mr, ""); len(mr.Comments()) != 1 || len(mr.Threads()) > 0 {
			t.Fatal("something was posted")
		}

		b.stop()
		b.settings.Shadow = false
		b.start()
		wantText(t, b.answerTo(mr, override), "was not taking commands")
		b.wantState(mr, vcs.StateFailure)
		b.threads(mr, 1)
	}, func(settings *config.Server) { settings.Shadow = true })
}

func TestDefaultsGatesAndMinimums(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		const lenient = "rules:\n  schema-invalid: \"off\"\ngates:\n  - authors: [writer]\n    failOn: warning\n"
		repo := b.NewRepo(with(fleet, files{config.RepoFile: lenient}))
		person := repo.Open(change{Files: brokenShop})
		wantText(t, b.await(person, vcs.StateSuccess).Description, "1 finding")
		b.threads(person, 0)
		b.await(repo.Open(change{Files: brokenShop, Author: forgetest.Writer}), vcs.StateFailure)
	}, func(settings *config.Server) {
		settings.Defaults.Comments.Inline = config.Error
		settings.Minimums.Rules = map[string]config.Level{"schema-invalid": config.Warning}
	})
}

func TestAGateHoldsForItsClusterAndBranch(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		const gated = "failOn: never\ngates:\n  - clusters: [prod]\n    branches: [main]\n    failOn: error\n"
		repo := b.NewRepo(with(fluxCluster("prod"), fluxCluster("staging"), files{config.RepoFile: gated}))
		repo.Commit("next", nil)
		mr := repo.Open(change{Files: files{"clusters/staging/shop.yaml": deployment("shop", "always")}})
		wantText(t, b.await(mr, vcs.StateSuccess).Description, "1 finding")
		mr.Push(files{"clusters/prod/shop.yaml": deployment("shop", "always")})
		b.await(mr, vcs.StateFailure)
		mr.Retarget("next")
		b.await(mr, vcs.StateSuccess)
	}, offline)
}
