package bot

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

// GitLab's API goes by a repository's id, while git and the settings go by its path.
func TestTheForgeDecidesWhichPathAnIDHas(t *testing.T) {
	longParallel(t)
	b := newBot(t, forgetest.Start(t, forgetest.GitLab))
	served, other := b.NewRepo(fleet), b.NewRepo(fleet)
	b.settings.Repositories = []string{b.host() + "/" + served.Path + "{,-renamed}"}
	b.start()
	theirs := other.Open(change{Files: soundShop})
	stored := false
	for _, d := range b.Deliveries() {
		d.Body = bytes.ReplaceAll(d.Body, []byte(other.Path), []byte(served.Path))
		stored = b.Redeliver(d) == http.StatusAccepted || stored
	}
	b.settle()
	if status := theirs.Status(); !stored || status.State != "" {
		t.Errorf("under a served path, an event is stored: %t, and another repository gets %+v", stored, status)
	}

	served.Commit("main", files{"README.md": "The fleet\n"})
	b.settle()
	b.stop()
	ours := served.Open(change{Files: soundShop})
	served.GiveNameAway()
	b.start()
	b.Eventually("a review", func() bool { return b.metric("leadline_reviews_total") > 0 })
	b.settle()
	b.wantState(ours, vcs.StateSuccess)
}
