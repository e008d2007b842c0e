package bot

import (
	"net/http"
	"testing"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs/forgetest"
	"github.com/leadline-bot/leadline/vcs/git"
)

func TestAJobObeysCommandsForWhatTheirWritersSaw(t *testing.T) {
	t.Parallel()
	for _, kind := range allOrFirst(forgetest.GitHubToken, forgetest.GitLab, forgetest.Gitea) {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			b := newBot(t, forgetest.Start(t, kind))
			repo := b.NewRepo(fleet)
			mr := repo.Open(change{Files: brokenShop})
			newRunner(t, b.Forge, repo, mr).run(report.Fail)
			wantText(t, b.summary(mr), "/leadline accept RULE REASON", "job")

			// These are first seen after a push that brings another finding of the rule.
			mr.Comment(forgetest.Reader, "/leadline accept schema-invalid looks fine")
			mr.Comment(forgetest.Writer, "/leadline accept schema-invalid it is meant")
			mr.Comment(forgetest.Maintainer, "/leadline override too early")
			mr.Push(brokenCart)
			b.awaitPushRecord(mr)
			job := newRunner(t, b.Forge, repo, mr)
			job.run(report.Fail)
			wantText(t, b.summary(mr), "1 blocking finding", "Accepted by `writer`")
			mr.Reply(forgetest.Writer, b.threads(mr, 2)[1], "/leadline accept here too")
			job.run(report.Pass)

			mr.Comment(forgetest.Writer, "/leadline unaccept")
			mr.Comment(forgetest.Maintainer, "/leadline override urgent")
			wantText(t, job.run(report.Pass), "passed by an override")
			mr.Push(files{"README.md": "More.\n"})
			newRunner(t, b.Forge, repo, mr).run(report.Fail)
			wantText(t, b.summary(mr), "2 blocking findings")
			answers := ownComments(append(mr.Comments(), mr.Threads()[1].Comments...), "leadline:answer")
			if len(answers) != 6 {
				t.Fatalf("six commands got these answers: %+v", answers)
			}
			wantText(t, answers[0].Body, "needs write access")
			wantText(t, answers[2].Body, "has moved")
		})
	}
}

// awaitPushRecord waits until the forge can date the head, which takes Gitea a moment.
func (b *bot) awaitPushRecord(mr *forgetest.MergeRequest) {
	client, comments := b.Client(), mr.Comments()
	b.Eventually("the record of the push", func() bool {
		request, err := client.MergeRequest(b.t.Context(), mr.Ref)
		must(b.t, err)
		head, err := client.HeadAt(b.t.Context(), request, comments[len(comments)-1])
		must(b.t, err)
		return head != ""
	})
}

func TestAJobThatMayNotAnswerStillCountsDecisions(t *testing.T) {
	t.Parallel()
	f := forgetest.Start(t, forgetest.GitHubToken)
	repo := f.NewRepo(fleet)
	mr := repo.Open(change{Files: brokenShop})
	f.ReadOnly()
	mr.Comment(forgetest.Writer, "/leadline accept schema-invalid it is meant")
	wantText(t, newRunner(t, f, repo, mr).run(report.Pass), "Accepted by `writer`")
	mr.Push(brokenCart)
	job := newRunner(t, f, repo, mr)
	job.run(report.Fail)

	// The pushes to a private fork cannot be seen.
	f.HideActivity()
	mr.Comment(forgetest.Maintainer, "/leadline override urgent")
	wantText(t, job.run(report.Fail), "with the commit's full id")
	mr.Comment(forgetest.Maintainer, "/leadline override urgent, for "+mr.Head())
	job.run(report.Pass)
}

func TestAJobThatCouldNotReadItsRequestAtFirstKnowsTheAuthor(t *testing.T) {
	t.Parallel()
	f := forgetest.Start(t, forgetest.GitLab)
	repo := f.NewRepo(with(fleet, files{config.RepoFile: "accept: {requireNonAuthor: true}\n"}))
	mr := repo.Open(change{Files: brokenShop, Author: forgetest.Writer})
	mr.Comment(forgetest.Writer, "/leadline accept it is my own")
	job := newRunner(t, f, repo, mr)
	f.Inject(forgetest.Fault{Method: http.MethodGet, Path: `/merge_requests/\d+$`, Status: http.StatusNotFound})
	job.run(report.Fail)
	wantText(t, ownComments(mr.Comments(), "leadline:answer")[0].Body, "other than the author")
}

func TestAnOverridePassesAJobThatCannotReview(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitLab))
	repo := b.NewRepo(with(fleet, files{config.RepoFile: "failOn: [\n"}))
	mr := repo.Open(change{Files: brokenShop})
	mr.Comment(forgetest.Maintainer, "/leadline override the file is being mended")
	job := newRunner(t, b.Forge, repo, mr)
	checkout, err := git.Open(t.Context(), job.dir)
	must(t, err)
	defer func() { must(t, checkout.Close()) }()
	_, err = job.job(checkout, &b.log).Run(t.Context())
	must(t, err)
	wantText(t, b.summary(mr), "passed by a maintainer's override")
}
