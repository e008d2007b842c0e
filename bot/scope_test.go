package bot

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func (b *bot) host() string { return strings.TrimPrefix(b.URL, "http://") }

// awaitCalls waits for that many more calls of a path.
func (b *bot) awaitCalls(path string, n int) {
	b.t.Helper()
	before := len(b.Requests())
	b.Eventually("calls of "+path, func() bool {
		calls := 0
		for _, request := range b.Requests()[before:] {
			if request.Path == path {
				calls++
			}
		}
		return calls >= n
	})
}

func TestAnAppServesOnlyItsOwner(t *testing.T) {
	longParallel(t)
	b := newBot(t, forgetest.Start(t, forgetest.GitHubApp))
	b.Inject(forgetest.Fault{Path: "^/api/v3/app$", Status: http.StatusForbidden, Times: 1000})
	b.start()
	ours := b.NewRepo(fleet).Open(change{Files: soundShop})
	theirs := b.NewStrangersRepo(fleet).Open(change{Files: brokenShop})
	help := ours.Comment(forgetest.Writer, "/leadline help")
	theirs.Comment(forgetest.Writer, "/leadline review")
	b.Deliveries()
	b.awaitCalls("/api/v3/app", 10)
	for _, request := range b.Requests() {
		if request.Path != "/api/v3/app" {
			t.Fatalf("called %v without knowing who owns the App", request)
		}
	}

	b.Heal()
	b.answerTo(ours, help)
	b.await(ours, vcs.StateSuccess)
	theirs.Push(brokenCart)
	if sent := b.Deliveries(); sent[len(sent)-1].Status != http.StatusOK {
		t.Errorf("a stranger's event got %d, and was not ignored", sent[len(sent)-1].Status)
	}
	b.settle()
	tokens := 0
	for _, request := range b.Requests() {
		wantNoText(t, request.Path, forgetest.Stranger)
		if strings.HasSuffix(request.Path, "/access_tokens") {
			tokens++
		}
	}
	mirrors, err := os.ReadDir(filepath.Join(b.settings.DataDir, "mirrors"))
	must(t, err)
	if len(mirrors) != 1 || tokens != 2 {
		t.Errorf("%d mirrors and %d tokens, want the owner's one and two", len(mirrors), tokens)
	}
	wantText(t, b.log.String(), "accounts=[stranger]")

	b.stop()
	b.settings.Repositories = []string{b.host() + "/stranger/*"}
	b.start()
	b.await(theirs, vcs.StateFailure)
}

func TestAnEnterprisesAppServesAllThatHaveIt(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitHubApp))
	b.HandAppToEnterprise("acme")
	mr := b.NewStrangersRepo(fleet).Open(change{Files: soundShop})
	b.start()
	b.await(mr, vcs.StateSuccess)
}

func TestAnAppFindsRequestsThatWereOpenBeforeIt(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitHubApp))
	idle, later := b.NewRepo(fleet), b.NewRepo(fleet)
	later.Install(false)
	atStart, onInstalling := b.NewRepo(fleet).Open(change{Files: brokenShop}), later.Open(change{Files: soundShop})
	b.start()
	b.await(atStart, vcs.StateFailure)
	b.wantState(onInstalling, "")
	later.Install(true)
	b.await(onInstalling, vcs.StateSuccess)
	for _, request := range b.Requests() {
		wantNoText(t, request.Path, idle.Path+"/")
	}
}

func TestATokenFindsRequestsThatWereOpenBeforeIt(t *testing.T) {
	longParallel(t)
	b := newBot(t, forgetest.Start(t, forgetest.GitLab))
	named, matched := b.NewRepo(fleet), b.NewRepo(fleet)
	atStart, atFirstSight := named.Open(change{Files: brokenShop}), matched.Open(change{Files: brokenShop})
	b.settings.Repositories = []string{b.host() + "/acme/misspelt", b.host() + "/" + named.Path, "**"}
	b.start()
	b.await(atStart, vcs.StateFailure)
	wantText(t, b.log.String(), "acme/misspelt")
	b.wantState(atFirstSight, "")
	matched.Commit("main", files{"README.md": "The fleet\n"})
	b.await(atFirstSight, vcs.StateFailure)
}
