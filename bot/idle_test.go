package bot

import (
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

var busy = flag.Bool("busy", false, "have TestPushesThatChangeNoResultCostNoWrite use 40 requests and 10 pushes")

// writes lists the bot's calls since the first ones that change something. GraphQL is left out, since its queries are
// posted too, and the bot edits a thread before it resolves one there.
func (b *bot) writes(first int) (writes []forgetest.Request) {
	for _, r := range b.Requests()[first:] {
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		if !reads && !strings.HasSuffix(r.Path, "/graphql") && !strings.HasSuffix(r.Path, "/access_tokens") {
			writes = append(writes, r)
		}
	}
	return writes
}

func onBothFakes(t *testing.T, test func(*testing.T, *forgetest.Forge)) {
	t.Parallel()
	for _, kind := range allOrFirst(forgetest.GitHubApp, forgetest.GitLab) {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, forgetest.Start(t, kind))
		})
	}
}

// gated gives a GitLab project both an approval rule and a status check, so that the bot has these to write to as well.
func (b *bot) gated(repo *forgetest.Repo) *forgetest.Repo {
	if b.Name == vcs.GitLab {
		repo.SetGitLab(func(p *forgetest.GitLabProject) {
			p.Plan, p.ApprovalRules, p.ResetApprovalsOnPush = forgetest.Ultimate, approvalRules[:1], true
			p.StatusChecks, p.StatusChecksMustPass = statusChecks, true
		})
	}
	return repo
}

func TestPushesThatChangeNoResultCostNoWrite(t *testing.T) {
	requests, pushes := 2, 2
	if *busy {
		requests, pushes = 40, 10
	}
	onBothFakes(t, func(t *testing.T, f *forgetest.Forge) {
		const shop, cart = "clusters/prod/shop.yaml", "clusters/prod/cart.yaml"
		b := newBot(t, f)
		b.linked = true
		b.start()
		repo := b.gated(b.NewRepo(with(fluxCluster("prod"), files{shop: fleet[shopFile], cart: fleet[cartFile]})))
		for n := range requests {
			policy, state := "Always", vcs.StateSuccess
			if n%2 == 0 {
				policy, state = "always", vcs.StateFailure
			}
			mr := repo.Open(change{Files: files{shop: deployment("shop", policy)}})
			wantText(t, b.await(mr, state).URL, b.url)
		}

		calls, reviews := len(b.Requests()), b.metric("leadline_reviews_total")
		for n := range pushes {
			// Each push also moves the faulty line in the merge.
			repo.Commit("main", files{
				cart: fleet[cartFile] + "---\n" + configMap(fmt.Sprint("map-", n)),
				shop: strings.Repeat("# A remark.\n", n+1) + fleet[shopFile],
			})
			reviews += float64(requests)
			b.Eventually("the reviews", func() bool { return b.metric("leadline_reviews_total") >= reviews })
			b.settle()
		}
		writes := b.writes(calls)
		t.Logf("%d reviews made %d calls, of which %d wrote", requests*pushes, len(b.Requests())-calls, len(writes))
		if len(writes) > 0 {
			t.Errorf("the first write is %v", writes[0])
		}
	})
}

func TestAnAddressShowsTheNewestReviewOfItsHeadWhileTheRequestIsOpen(t *testing.T) {
	longParallel(t)
	const shop, settings = "clusters/prod/shop.yaml", "clusters/prod/settings.yaml"
	b := newBot(t, forgetest.Start(t, forgetest.GitHubApp))
	b.linked = true
	b.start()
	page := func(link string) string {
		_, page := b.get(strings.TrimPrefix(link, b.url))
		return page
	}
	// expire prunes what was kept before that moment.
	expire := func(moment time.Time) {
		db, err := store.Open(t.Context(), "", b.settings.DataDir)
		must(t, err)
		must(t, db.Prune(t.Context(), moment.Add(b.settings.Retention.ReportAge)))
		must(t, db.Close())
	}
	repo := b.NewRepo(with(fluxCluster("prod"), files{shop: fleet[shopFile], settings: configMap("settings")}))
	const reads = "          envFrom: [configMapRef: {name: settings}]\n"
	mr := repo.Open(change{Files: files{shop: fleet[shopFile] + reads}})
	first := b.await(mr, vcs.StateSuccess).URL
	wantNoText(t, page(first), "has moved on")

	repo.Commit("main", files{settings: forgetest.Deleted})
	if again := b.await(mr, vcs.StateFailure).URL; again != first {
		t.Fatalf("the address went from %s to %s", first, again)
	}
	mr.Push(files{shop: deployment("shop", "Never")})
	second := b.await(mr, vcs.StateSuccess).URL
	expire(time.Now())
	wantText(t, page(first), "has moved on")
	wantText(t, page(second), "Never")

	// The last report's time starts when the request is closed.
	open := time.Now()
	b.close(mr)
	expire(open)
	wantText(t, page(first), "has expired")
	wantText(t, page(second), "Never")
	expire(time.Now())
	wantText(t, page(second), "has expired")
}
