package vcs_test

import (
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestForgejosThreadsAreWhereTheyWerePosted(t *testing.T) {
	t.Parallel()
	s := open(forgetest.Start(t, forgetest.Gitea), forgetest.Change{})
	forgejo := s.AsForgejo()

	t.Run("a line that an earlier commit wrote", func(t *testing.T) {
		s.Push(forgetest.Files{app: "a: 1\nb: 2\nc: 3\n" + numbered(edited)})
		removed := vcs.InlineComment{Anchor: vcs.Anchor{Path: app, Side: vcs.SideBase, Line: 20}, Body: "Gone"}
		s.post(t, onLine(1, "First"), onLine(8, "Five"), removed)
		equal(t, "the anchors", anchors(s.listThreads(t)), []string{app + " head 1", app + " head 8", app + " base 20"})
	})
	t.Run("a reply after the line has moved on", func(t *testing.T) {
		s.Push(forgetest.Files{app: "a: 1\nb: 2\nc: 3\nd: 4\n" + numbered(edited)})
		check(t, s.client.Reply(t.Context(), s.Ref, s.listThreads(t)[1].ID, "Indeed"))
		equal(t, "the conversations", forgejo.Conversations(), 3)
	})
	t.Run("a removed line of a renamed file", func(t *testing.T) {
		const renamed = "apps/store.yaml"
		s.Push(forgetest.Files{app: forgetest.Deleted, renamed: numbered(edited)})
		changed := vcs.Anchor{Path: renamed, OldPath: app, Line: 5}
		gone := vcs.Anchor{Path: renamed, OldPath: app, Side: vcs.SideBase, Line: 20}
		refused := s.post(t, vcs.InlineComment{Anchor: changed, Body: "A"}, vcs.InlineComment{Anchor: gone, Body: "B"})
		equal(t, "the refused", refused, []int{1})
		equal(t, "the threads", len(s.listThreads(t)), 4)
	})
}
