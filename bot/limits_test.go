package bot

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestALimitOnCommentsHoldsUpNoStatus(t *testing.T) {
	onBothFakes(t, func(t *testing.T, f *forgetest.Forge) {
		b := startBot(t, f)
		b.LimitComments(time.Hour)
		mr := b.gated(b.NewRepo(fleet)).Open(change{Files: soundShop})
		mr.AwaitStatus(vcs.StateSuccess)
		b.Eventually("the limit", func() bool { return strings.Contains(b.log.String(), "rate limited") })
		mr.Push(brokenCart)
		mr.AwaitStatus(vcs.StateFailure)
		mr.Comment(forgetest.Writer, "/leadline accept schema-invalid it is meant")
		mr.AwaitStatus(vcs.StateSuccess)
		mr.Comment(forgetest.Writer, "/leadline unaccept")
		mr.AwaitStatus(vcs.StateFailure)
		unapproves := func(r forgetest.Request) bool { return strings.HasSuffix(r.Path, "/unapprove") }
		if b.Name == vcs.GitLab && !slices.ContainsFunc(b.Requests(), unapproves) {
			t.Error("no approval was given and taken back")
		}
		status := map[string]int{vcs.GitHub: http.StatusForbidden, vcs.GitLab: http.StatusTooManyRequests}[b.Name]
		refused := b.metric(fmt.Sprintf(`leadline_forge_errors_total{forge=%q,status="%d"}`, b.Name, status))
		if refused != 1 {
			t.Errorf("the forge refused %v calls, want only the first comment", refused)
		}
	})
}

func TestBackgroundWorkLeavesTheLastOfTheQuota(t *testing.T) {
	t.Parallel()
	const readsSettings = "          envFrom:\n            - configMapRef: {name: settings}\n"
	const cart, requests = "clusters/prod/cart.yaml", 2
	b := startBot(t, forgetest.Start(t, forgetest.GitLab))
	repo := b.NewRepo(with(fluxCluster("prod"), files{
		prodShop: fleet[shopFile], cart: fleet[cartFile], prodSettings: configMap("settings"),
	}))
	var mr *forgetest.MergeRequest
	for range requests {
		mr = repo.Open(change{Files: files{prodShop: fleet[shopFile] + readsSettings}})
		b.await(mr, vcs.StateSuccess)
	}
	b.LeaveQuota(100)
	b.say(mr, forgetest.Writer, "/leadline help")

	calls := len(b.Requests())
	repo.Commit("main", files{cart: fleet[cartFile] + "---\n" + configMap("cart")})
	b.Eventually("all to be held back", func() bool {
		return strings.Count(b.log.String(), "rate limited") >= requests || len(b.Requests()) > calls
	})
	if made := b.Requests()[calls:]; len(made) > 0 {
		t.Fatalf("background work made the calls %v", made)
	}
	// A pass that no longer holds does not wait, and nor does a push.
	repo.Commit("main", files{prodSettings: forgetest.Deleted})
	mr.AwaitStatus(vcs.StateFailure)
	mr.Push(files{prodShop: soundShop[shopFile]})
	mr.AwaitStatus(vcs.StateSuccess)
}
