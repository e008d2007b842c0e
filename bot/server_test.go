package bot

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/retention"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestOnlyAuthenticDeliveriesOfServedRepositoriesAreStored(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
		b.Eventually("a delivery", func() bool { return len(b.Deliveries()) > 0 })
		delivery := b.Deliveries()[0]
		b.settle()
		// Only the listing of an App's repositories tells that none of them is served.
		// A token's expiry is no repository's.
		calls := slices.DeleteFunc(b.Requests(), func(r forgetest.Request) bool {
			return strings.HasPrefix(r.Path, "/api/v3/app/installations") ||
				strings.Contains(r.Path, "/installation/") || r.Path == "/api/v4/personal_access_tokens/self"
		})
		if delivery.Status != http.StatusOK || len(calls) > 0 || mr.Status().State != "" {
			t.Errorf("a repository that is not served got %d and the calls %v", delivery.Status, calls)
		}
		unsigned := forgetest.Delivery{Header: http.Header{}, Body: delivery.Body}
		if status := b.Redeliver(unsigned); status != http.StatusUnauthorized {
			t.Errorf("an unsigned delivery got %d", status)
		}
		oversized := forgetest.Delivery{Header: delivery.Header, Body: make([]byte, 100_001)}
		if status := b.Redeliver(oversized); status != http.StatusRequestEntityTooLarge {
			t.Errorf("an oversized delivery got %d", status)
		}
	}, func(settings *config.Server) {
		settings.Repositories, settings.WebhookSize = []string{"**/another"}, 100_000
	})
}

func TestWhatWasMissedIsCaughtUp(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		repo := b.NewRepo(fleet)
		pushedTo := repo.Open(change{Files: soundShop})
		b.await(pushedTo, vcs.StateSuccess)
		b.stop()
		pushedTo.Push(brokenShop)
		opened := repo.Open(change{Files: brokenCart})
		b.start()
		b.await(pushedTo, vcs.StateFailure)
		b.await(opened, vcs.StateFailure)
	})
}

func TestADrainFinishesWhatItCanAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	source := startSlowSource(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitLab), source.allow, func(s *config.Server) { s.DrainTime = 0 })
	mr := b.NewRepo(fleet).Open(change{Files: with(brokenShop, source.unit())})
	b.Eventually("the review to start", func() bool { return source.asked.Load() == 1 })
	b.stop()

	b.settings.DrainTime = time.Minute
	b.start()
	b.Eventually("the review to start again", func() bool { return source.asked.Load() == 2 })
	go func() {
		for strings.Count(b.log.String(), "draining") < 2 {
			time.Sleep(10 * time.Millisecond)
		}
		source.release()
	}()
	b.stop()
	wantText(t, b.log.String(), "msg=reviewed")

	b.start()
	if b.await(mr, vcs.StateFailure); b.metric("leadline_reviews_total") > 0 {
		t.Error("the drained review was done again")
	}
}

func TestADamagedMirrorAndCacheRepairThemselves(t *testing.T) {
	t.Parallel()
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken))
	mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
	b.await(mr, vcs.StateFailure)
	for _, part := range []string{"/objects/", "/cache/", ".git/HEAD"} {
		damaged := slices.DeleteFunc(retention.Files(b.settings.DataDir), func(e retention.Entry) bool {
			return !strings.Contains(e.Path, part)
		})
		if len(damaged) == 0 {
			t.Fatalf("no file is in %s", part)
		}
		for _, file := range damaged {
			must(t, os.Remove(file.Path))
			must(t, os.WriteFile(file.Path, []byte("damage"), 0o600))
		}
		b.say(mr, forgetest.Author, "/leadline review")
		wantText(t, b.wantState(mr, vcs.StateFailure).Description, "1 blocking finding")
	}
}

func TestRetentionFreesTheDisk(t *testing.T) {
	t.Parallel()
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken))
	b.await(b.NewRepo(fleet).Open(change{Files: soundShop}), vcs.StateSuccess)
	b.stop()
	mirrors := filepath.Join(b.settings.DataDir, "mirrors")
	if len(retention.Folders(mirrors)) != 1 {
		t.Fatal("there is no mirror")
	}
	b.Inject(forgetest.Fault{Status: http.StatusForbidden, Times: 1000}) // so that catching up fetches nothing
	b.settings.Retention.MirrorsSize = 1
	b.start()
	b.Eventually("the mirror to go", func() bool { return len(retention.Folders(mirrors)) == 0 })
}

func TestASourceOnAPrivateAddressIsRefused(t *testing.T) {
	t.Parallel()
	source := startSlowSource(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken))
	var mr *forgetest.MergeRequest
	b.awaitReview(func() { mr = b.NewRepo(fleet).Open(change{Files: source.unit()}) })
	if wantText(t, b.summary(mr), "LEADLINE_ALLOW_HOSTS"); source.asked.Load() > 0 {
		t.Error("the server connected to it")
	}
}

func TestTheFullReportIsLinkedAndListedNowhere(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, checkFullReport)
}

func checkFullReport(t *testing.T, f *forgetest.Forge) {
	b := newBot(t, f)
	b.linked = true
	b.start()
	mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
	link := b.await(mr, vcs.StateFailure).URL
	wantText(t, b.summary(mr), "[Full report]("+link+")")
	path := strings.TrimPrefix(link, b.url)
	resp, page := b.get(path)
	wantText(t, page, "schema-invalid", "imagePullPolicy", "IfNotPresent")
	wantText(t, resp.Header.Get("Content-Security-Policy"), "default-src 'none'")
	wantNoText(t, b.log.String(), path)
	b.say(mr, forgetest.Writer, "/leadline accept a webhook mends it")
	_, page = b.get(path)
	wantText(t, page, "a webhook mends it")
	for _, other := range []string{"/reviews/", path[:len(path)-1], "/reviews/%25", "/reviews/%00%ff"} {
		if resp, _ := b.get(other); resp.StatusCode != http.StatusNotFound {
			t.Errorf("%s answers %d", other, resp.StatusCode)
		}
	}
}

func TestAnExpiredReviewIsMadeAgainWhenNeeded(t *testing.T) {
	longParallel(t)
	b := newBot(t, forgetest.Start(t, forgetest.GitLab))
	b.linked = true
	b.start()
	mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
	link := b.await(mr, vcs.StateFailure).URL
	db, err := store.Open(t.Context(), "", b.settings.DataDir)
	must(t, err)
	_, err = db.Pool.ExecContext(t.Context(), "DELETE FROM results")
	must(t, err)
	must(t, db.Close())
	_, page := b.get(strings.TrimPrefix(link, b.url))
	wantText(t, page, "has expired")

	b.awaitReview(func() { wantText(t, b.say(mr, forgetest.Writer, "/leadline accept fine"), "no review to go by") })
	b.say(mr, forgetest.Writer, "/leadline accept fine")
	b.wantState(mr, vcs.StateSuccess)
}

func TestTheServerCanBeWatched(t *testing.T) {
	t.Parallel()
	b := startBot(t, forgetest.Start(t, forgetest.GitHubToken))
	mr := b.NewRepo(fleet).Open(change{Files: brokenShop})
	b.await(mr, vcs.StateFailure)
	b.say(mr, forgetest.Author, "/leadline review")
	for _, path := range []string{"/healthz", "/readyz"} {
		if resp, _ := b.get(path); resp.StatusCode != http.StatusOK {
			t.Errorf("%s answers %d", path, resp.StatusCode)
		}
	}
	for _, series := range []string{
		`leadline_findings_total{rule="schema-invalid",severity="error"}`,
		`leadline_renders_total{cache="hit"}`, `leadline_renders_total{cache="miss"}`,
		`leadline_stage_seconds_count{stage="fetch"}`, `leadline_stage_seconds_count{stage="render"}`,
		`leadline_stage_seconds_count{stage="publish"}`,
		`leadline_webhooks_total{forge="github",outcome="stored"}`, `leadline_forge_quota_remaining{forge="github"}`,
	} {
		if b.metric(series) == 0 {
			t.Errorf("%s is zero", series)
		}
	}
	opened := b.Deliveries()[slices.IndexFunc(b.Deliveries(), func(d forgetest.Delivery) bool {
		return d.Header.Get("X-GitHub-Event") == "pull_request"
	})]
	delivery := opened.Header.Get("X-GitHub-Delivery")
	wantText(t, b.log.String(), "request=1 delivery="+delivery+" head="+mr.Head()+" verdict=fail")
	wantNoText(t, b.log.String(), b.settings.GitHub.Token, b.settings.GitHub.WebhookSecret)
}
