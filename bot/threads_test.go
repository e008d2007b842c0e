package bot

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestAThreadThatTheForgeKeepsFailingGoesInTheSummary(t *testing.T) {
	t.Parallel()
	failing := forgetest.Fault{Method: "POST", Path: "/reviews$", Times: 1000}
	t.Run("the server", func(t *testing.T) {
		t.Parallel()
		b := startBot(t, forgetest.Start(t, forgetest.GitHubToken))
		b.Inject(failing)
		mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
		b.await(mr, vcs.StateFailure)
		wantText(t, b.summary(mr), "1 blocking finding", "**Fix**")
	})
	t.Run("a job", func(t *testing.T) {
		t.Parallel()
		b := newBot(t, forgetest.Start(t, forgetest.GitHubToken))
		b.Inject(failing)
		repo := b.NewRepo(fleet)
		mr := repo.Open(change{Files: brokenShop})
		newRunner(t, b.Forge, repo, mr).run(report.Fail)
		wantText(t, b.summary(mr), "1 blocking finding", "**Fix**")
	})
}

func TestWhereThreadsBlockOnlyABlockingFindingHasAnOpenOne(t *testing.T) {
	t.Parallel()
	for _, kind := range allOrFirst(forgetest.GitHubApp, forgetest.GitHubToken, forgetest.GitLab) {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			b := startBot(t, forgetest.Start(t, kind))
			repo := b.NewRepo(with(fleet, files{".leadline.yaml": "failOn: never\n"}))
			mr := repo.Open(change{Files: brokenShop})
			b.await(mr, vcs.StateSuccess)
			b.wantResolved(b.threads(mr, 1)[0], false)

			repo.RequireResolvedThreads()
			mr.Push(brokenCart)
			b.await(mr, vcs.StateSuccess)
			thread := b.threads(mr, 1)[0]
			b.wantResolved(thread, true)
			wantText(t, thread.Comments[0].Body, "does not block")
			if fixes := strings.Count(b.summary(mr), "**Fix**"); fixes != 2 {
				t.Fatalf("the summary tells %d findings in full, want 2:\n%s", fixes, b.summary(mr))
			}
			if kind != forgetest.GitLab {
				return
			}

			b.awaitReview(func() { repo.Commit("main", files{".leadline.yaml": forgetest.Deleted}) })
			for _, thread := range b.threads(mr, 2) {
				b.wantResolved(thread, false)
			}
			b.say(mr, forgetest.Maintainer, "/leadline override it is urgent")
			for _, thread := range b.threads(mr, 2) {
				b.wantResolved(thread, true)
			}
		})
	}
}

// On Gitea all comments on a line are one conversation, so a reply does not tell which of its findings it means.
func TestABareAcceptOnALineWithTwoFindingsMeansTheOneThatBlocks(t *testing.T) {
	t.Parallel()
	b := startBot(t, forgetest.Start(t, forgetest.Gitea))
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: tool},
  spec: {containers: [{name: tool, image: "nginx:latest", imagePullPolicy: always}]}}
`
	mr := b.NewRepo(fleet).Open(change{Files: with(brokenCart, files{"apps/tool/pod.yaml": pod})})
	b.await(mr, vcs.StateFailure)
	warning := b.threads(mr, 3)[2]
	wantText(t, warning.Comments[0].Body, "`source-unpinned`")
	answer := b.answerTo(mr, mr.Reply(forgetest.Writer, warning, "/leadline accept it is meant"))
	wantText(t, answer, "This covers `schema-invalid`")
	wantText(t, b.summary(mr), "1 blocking finding")
	for _, thread := range mr.Threads() {
		first := thread.Comments[0].Body
		meant := thread.Anchor == warning.Anchor && thread.ID != warning.ID
		if strings.Contains(first, "**Accepted**") != meant {
			t.Errorf("the wrong finding is accepted:\n%s", first)
		}
	}

	// Nothing on this line blocks now, and the finding that does is elsewhere.
	wantText(t, b.answerTo(mr, mr.Reply(forgetest.Writer, warning, "/leadline accept that too")), "Say which")
	wantText(t, b.answerTo(mr, mr.Reply(forgetest.Writer, warning, "/leadline unaccept")), "Took back 1")
}
