package vcs_test

import (
	"testing"

	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestACommentOfEitherKindIsDeleted(t *testing.T) {
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		comment, err := s.client.CreateComment(t.Context(), s.Ref, "Twice")
		check(t, err)
		check(t, s.client.DeleteComment(t.Context(), s.Ref, comment))
		equal(t, "the comments", bodies(s.Comments()), nil)

		s.post(t, onLine(5, "Once"), onLine(5, "Twice"))
		check(t, s.client.DeleteComment(t.Context(), s.Ref, s.listThreads(t)[1].Comments[0]))
		threads := s.listThreads(t)
		equal(t, "the threads", len(threads), 1)
		equal(t, "its comments", bodies(threads[0].Comments), []string{"us: Once"})
	}, forgetest.GitHubToken, forgetest.GitLab, forgetest.Gitea)
}
