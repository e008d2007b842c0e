package bot

import (
	"net/http"
	"testing"

	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestAReactionThatFailsHoldsUpNoAnswer(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitHubApp))
	mr := b.NewRepo(fleet).Open(change{Files: soundShop})
	b.Inject(forgetest.Fault{Path: "/reactions$", Status: http.StatusForbidden, Times: 2})
	b.Inject(forgetest.Fault{Path: "/reactions$", Times: 1000})
	for given := 1; given <= 2; given++ {
		mr.Comment(forgetest.Writer, "/leadline help")
		b.Eventually("an answer", func() bool { return len(ownComments(mr.Comments(), "leadline:answer")) == given })
		b.settle()
	}
	wantNoText(t, b.log.String(), "cannot answer")
}
