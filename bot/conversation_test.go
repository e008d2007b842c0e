package bot

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

// makeUp sends GitLab's event for a comment again as a new delivery, with other words.
func (b *bot) makeUp(comment vcs.Comment, body string) {
	b.t.Helper()
	deliveries := b.Deliveries()
	d := deliveries[slices.IndexFunc(deliveries, func(d forgetest.Delivery) bool {
		return bytes.Contains(d.Body, []byte(`"note":"`+comment.Body+`"`))
	})]
	d.Header, d.Body = d.Header.Clone(), bytes.ReplaceAll(d.Body, []byte(comment.Body), []byte(body))
	d.Header.Set("Idempotency-Key", rand.Text())
	b.Redeliver(d)
	b.settle()
}

func TestOnlyWhatTheForgeShowsIsACommand(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitLab))
	mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
	b.await(mr, vcs.StateFailure)
	remark := mr.Comment(forgetest.Maintainer, "Looking.")
	b.makeUp(remark, "/leadline override made up")
	b.wantState(mr, vcs.StateFailure)

	mr.EditAs(forgetest.Writer, remark, "/leadline override edited in")
	wantText(t, b.answerTo(mr, remark), "an edited one gives no command")
	b.wantState(mr, vcs.StateFailure)

	accept := mr.Comment(forgetest.Writer, "/leadline accept it is meant")
	b.answerTo(mr, accept)
	b.say(mr, forgetest.Writer, "/leadline unaccept")
	mr.Edit(accept, "/leadline accept it really is meant")
	b.makeUp(accept, accept.Body)
	b.wantState(mr, vcs.StateFailure)
	if told := ownComments(mr.Comments(), "edited after it was answered"); len(told) != 1 {
		t.Errorf("the edit was answered %d times", len(told))
	}
}

func TestCommandsOfAnOutageAreObeyedForWhatTheirWritersSaw(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
		b.await(mr, vcs.StateFailure)
		b.stop()
		mr.Comment(forgetest.Writer, "/leadline accept schema-invalid at first")
		unaccept := mr.Comment(forgetest.Writer, "/leadline unaccept")
		accept := mr.Comment(forgetest.Writer, "/leadline accept schema-invalid after all")
		override := mr.Comment(forgetest.Maintainer, "/leadline override urgent")
		mr.Push(brokenCart)
		b.start()
		wantText(t, b.answerTo(mr, override), "Nothing was changed")
		wantText(t, b.answerTo(mr, unaccept), "Took back 1 acceptance")
		wantText(t, b.answerTo(mr, accept), "Accepted by `writer`")
		wantText(t, b.await(mr, vcs.StateFailure).Description, "1 blocking finding")

		b.stop()
		override = mr.Comment(forgetest.Maintainer, "/leadline override still urgent")
		b.start()
		wantText(t, b.answerTo(mr, override), "was passed")
		b.wantState(mr, vcs.StateSuccess)
		if answers := ownComments(mr.Comments(), "leadline:answer"); len(answers) != 5 {
			t.Errorf("five commands got these answers: %+v", answers)
		}
	})
}

func TestALostAcceptanceCoversNothingOfALaterPushThatArrived(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken))
	mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
	b.await(mr, vcs.StateFailure)
	b.SendWebhooksTo("")
	mr.Comment(forgetest.Writer, "/leadline accept schema-invalid it is meant")
	b.SendWebhooksTo(b.url + "/webhooks/" + b.Name)
	b.awaitReview(func() { mr.Push(brokenCart) })
	wantText(t, b.wantState(mr, vcs.StateFailure).Description, "1 blocking finding")

	// An override that arrives at once needs no record of the pushes.
	b.HideActivity()
	wantText(t, b.say(mr, forgetest.Maintainer, "/leadline override urgent"), "was passed")
}

func TestACommandInAReviewsTextIsObeyed(t *testing.T) {
	t.Parallel()
	for _, kind := range allOrFirst(forgetest.GitHubApp, forgetest.Gitea) {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			b := startBot(t, forgetest.Start(t, kind))
			mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
			b.await(mr, vcs.StateFailure)
			mr.SubmitReview(forgetest.Writer, "Good.\n\n/leadline accept it is meant")
			b.await(mr, vcs.StateSuccess)
			if answers := ownComments(mr.Comments(), "leadline:answer"); len(answers) != 1 {
				t.Errorf("answers: %+v", answers)
			}
		})
	}
}

func TestAReplacedTokenTakesOverOnGitLab(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitLab))
	mr := b.NewRepo(fleet).Open(change{Files: with(brokenShop, brokenCart)})
	b.await(mr, vcs.StateFailure)
	b.stop()
	// The old account is a person's, so only the database knows it.
	b.ReplaceAccount(false)
	b.start()
	for range 2 {
		b.awaitReview(func() { mr.Push(with(soundShop, files{"README.md": rand.Text()})) })
	}
	wantText(t, b.summary(mr), "1 blocking finding")
	if notes := ownComments(mr.Comments(), "This summary is out of date"); len(notes) != 1 {
		t.Errorf("the old summary was marked %d times", len(notes))
	}
	for _, thread := range b.threads(mr, 2) {
		gone := thread.Anchor.Path == shopFile
		b.wantResolved(thread, gone)
		if replies := ownComments(thread.Comments, "No longer found"); gone && len(replies) != 1 {
			t.Errorf("the replies are %+v", replies)
		}
	}
}

func TestTheServerTakesOverFromAJob(t *testing.T) {
	longParallel(t)
	b := newBot(t, forgetest.Start(t, forgetest.GitHubToken))
	repo := b.NewRepo(fleet)
	mr := repo.Open(change{Files: brokenShop})
	const pasted = "<!-- leadline:summary -->\n\nA pasted marker."
	mr.Comment(forgetest.Maintainer, pasted)
	job := newRunner(t, b.Forge, repo, mr)
	job.run(report.Fail)
	mr.Comment(forgetest.Writer, "/leadline accept it is meant")
	job.run(report.Pass)
	before := len(mr.Comments())

	b.ReplaceAccount(true)
	b.start()
	b.awaitReview(func() { mr.Push(brokenCart) })
	wantText(t, b.wantState(mr, vcs.StateFailure).Description, "1 blocking finding")
	b.threads(mr, 2)
	comments := mr.Comments()
	if len(comments) != before || comments[0].Body != pasted || !strings.Contains(comments[1].Body, "1 blocking") {
		t.Errorf("the comments are %+v", comments)
	}
}

func TestACommentOfAnotherRepositoryGivesNoCommand(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken))
	mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
	b.await(mr, vcs.StateFailure)
	b.SendWebhooksTo("")
	other := b.NewRepo(fleet).Open(change{Files: brokenShop})
	other.Comment(forgetest.Writer, "/leadline accept it is meant")

	// The delivery keeps the other's path, by which the API is called, and gets the id by which the state is stored.
	deliveries := b.Deliveries()
	d := deliveries[len(deliveries)-1]
	d.Body = bytes.ReplaceAll(d.Body, fmt.Append(nil, other.Ref.Repo.ID), fmt.Append(nil, mr.Ref.Repo.ID))
	mac := hmac.New(sha256.New, []byte(b.settings.GitHub.WebhookSecret))
	mac.Write(d.Body)
	d.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	b.SendWebhooksTo(b.url + "/webhooks/" + b.Name)
	if status := b.Redeliver(d); status != http.StatusAccepted {
		t.Fatalf("the delivery got %d", status)
	}
	b.settle()
	b.awaitReview(func() { mr.Push(files{"README.md": "More.\n"}) })
	b.wantState(mr, vcs.StateFailure)
}
