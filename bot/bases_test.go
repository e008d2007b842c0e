package bot

import (
	"net/http"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

const (
	overlayFile = "overlays/prod/kustomization.yaml"
	// secretName is known only to those who read the base.
	secretName = "secret-sauce"
)

// onPrivateBase returns a private base, and a private repository with an overlay of it.
func onPrivateBase(b *bot) (base, repo *forgetest.Repo, overlay func(namespace string) files) {
	base = b.NewRepo(files{
		"app/kustomization.yaml": "resources: [settings.yaml]\n", "app/settings.yaml": configMap(secretName),
	})
	base.RemoveWebhook()
	base.SetVisibility(forgetest.Private)
	overlay = func(namespace string) files {
		address := b.URL + "/" + base.Path + ".git//app?ref=" + base.Git("rev-parse", "HEAD")
		return files{overlayFile: "namespace: " + namespace + "\nresources:\n  - " + address + "\n"}
	}
	repo = b.NewRepo(with(fleet, overlay("prod")))
	repo.SetVisibility(forgetest.Private)
	return base, repo, overlay
}

func (b *bot) wantRefused(mr *forgetest.MergeRequest, step string) {
	b.t.Helper()
	b.await(mr, vcs.StateFailure)
	summary := b.summary(mr)
	wantText(b.t, summary, "not-checked", step)
	wantNoText(b.t, summary, secretName)
}

func TestAPrivateBaseIsReadOnlyForAnAuthorWhoMay(t *testing.T) {
	onEachForge(t, func(t *testing.T, b *bot) {
		base, repo, overlay := onPrivateBase(b)
		mr := repo.Open(change{Files: overlay("shop")})
		b.await(mr, vcs.StateSuccess)
		wantText(t, b.summary(mr), secretName)

		// The base and its render are in the cache now.
		base.TakeCodeFrom(forgetest.Author)
		b.awaitReview(func() { mr.Push(files{"README.md": "Again.\n"}) })
		b.wantRefused(mr, "author read it")
		wantNoText(t, b.log.String(), "ghs_", "glpat-")
	})
}

func TestWhoElseGetsAPrivateBase(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitHubApp))
	base, repo, overlay := onPrivateBase(b)

	// An outage is waited out, and not taken for a refusal.
	b.Inject(forgetest.Fault{Path: base.Path + "/collaborators/", Status: http.StatusBadGateway, Times: 3})
	first := repo.Open(change{Files: overlay("shop")})
	b.await(first, vcs.StateSuccess)

	// The target lane has no author, so it cannot tell what a push means for a request that read a base.
	b.awaitReview(func() { repo.Commit("main", files{"README.md": "Moved.\n"}) })

	// A queue's commit with two authors gets the bases that its entries got, and no other.
	second := repo.Open(change{Files: soundShop, Author: forgetest.Writer})
	b.await(second, vcs.StateSuccess)
	queued := func(mr *forgetest.MergeRequest) (status vcs.Status) {
		commit := mr.Enqueue()
		b.Eventually("the queue's verdict", func() bool {
			status = repo.Status(commit)
			return status.State != "" && status.State != vcs.StatePending
		})
		return status
	}
	first.Enqueue()
	wantText(t, queued(second).Summary, secretName)
	second.Dequeue()
	first.Dequeue()

	base.TakeCodeFrom(forgetest.Maintainer)
	refused := repo.Open(change{Files: overlay("cart"), Author: forgetest.Maintainer})
	b.wantRefused(refused, "install leadline")
	refused.Enqueue()
	wantNoText(t, queued(second).Summary, secretName)

	missing := files{overlayFile: strings.Replace(overlay("none")[overlayFile], base.Path, "acme/missing", 1)}
	b.wantRefused(repo.Open(change{Files: missing}), "install leadline")
	elsewhere := files{overlayFile: strings.Replace(overlay("far")[overlayFile], "/acme/", "/other/", 1)}
	b.wantRefused(repo.Open(change{Files: elsewhere}), "another account")
	b.wantRefused(repo.Open(change{Files: overlay("fork"), Fork: true}), "a fork is given no private base")
	repo.SetVisibility(forgetest.Internal)
	b.wantRefused(repo.Open(change{Files: overlay("open")}), "Make this repository private")
}
