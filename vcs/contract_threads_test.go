package vcs_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

var fakes = []forgetest.Kind{forgetest.GitHubApp, forgetest.GitHubToken, forgetest.GitLab}

func anchors(threads []vcs.Thread) (lines []string) {
	for _, thread := range threads {
		side := []string{"head", "base"}[thread.Anchor.Side]
		lines = append(lines, fmt.Sprintf("%s %s %d", thread.Anchor.Path, side, thread.Anchor.Line))
	}
	return lines
}

func TestThreads(t *testing.T) {
	forgetest.Each(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		equal(t, "refused", s.post(t,
			onLine(5, "Changed"),
			onLine(5, "On the same line"),
			vcs.InlineComment{Anchor: vcs.Anchor{Path: app, StartLine: 6, Line: 7}, Body: "A range"},
			vcs.InlineComment{Anchor: vcs.Anchor{Path: app, Line: 9, OldLine: 7}, Body: "Unchanged"},
			vcs.InlineComment{Anchor: vcs.Anchor{Path: app, Side: vcs.SideBase, Line: 20}, Body: "Removed"},
		), nil)
		threads := s.listThreads(t)
		equal(t, "the anchors", anchors(threads), []string{
			app + " head 5", app + " head 5", app + " head 7", app + " head 9", app + " base 20",
		})

		question := s.Reply(forgetest.Writer, threads[2], "Why?")
		kind := vcs.Commented
		if f.Kind == forgetest.Gitea {
			kind = vcs.Reviewed
		}
		awaitEvent(t, f, kind, func(e vcs.Event) bool { return e.Sender == f.Account(forgetest.Writer) })
		asked := s.readBack(t, "Why?")
		equal(t, "its thread", asked.Thread, threads[2].ID)
		check(t, s.client.React(t.Context(), s.Ref, asked, vcs.ReactionSeen))
		equal(t, "reactions", s.Reactions(question), []vcs.Reaction{vcs.ReactionSeen})

		check(t, s.client.Reply(t.Context(), s.Ref, threads[2].ID, "Because"))
		check(t, s.client.Reply(t.Context(), s.Ref, threads[0].ID, "To the first of two"))
		check(t, s.client.EditComment(t.Context(), s.Ref, threads[2].Comments[0], "Edited"))
		for _, threads := range [][]vcs.Thread{s.listThreads(t), s.Threads()} {
			equal(t, "threads", len(threads), 5)
			equal(t, "the first", bodies(threads[0].Comments), []string{"us: Changed", "us: To the first of two"})
			equal(t, "the third", bodies(threads[2].Comments), []string{"us: Edited", "writer: Why?", "us: Because"})
		}
		equal(t, "top-level comments", s.Comments(), nil)

		err := s.client.Resolve(t.Context(), s.Ref, threads[0], true)
		if f.Kind == forgetest.Gitea && errors.Is(err, vcs.ErrUnsupported) {
			return // before 1.26
		}
		check(t, err)
		equal(t, "listed as resolved", s.listThreads(t)[0].Resolved, true)
		check(t, s.client.Resolve(t.Context(), s.Ref, threads[0], false))
		equal(t, "resolved", s.Threads()[0].Resolved, false)
	})
}

func TestAThreadOutlivesPushesAndARebase(t *testing.T) {
	forgetest.Each(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		s.post(t, onLine(5, "Goes"), onLine(7, "Stays"))
		former := s.Head()
		s.repo.Commit("main", forgetest.Files{"b.yaml": "b: 1\n"})
		s.Push(forgetest.Files{app: "first: 0\n" + strings.Replace(numbered(edited), "five", "5", 1)})
		s.Rebase()
		threads := s.listThreads(t)
		equal(t, "threads", len(threads), 2)
		if f.Kind != forgetest.Gitea {
			equal(t, "outdated", []bool{threads[0].Outdated, threads[1].Outdated}, []bool{true, false})
			equal(t, "the anchors", anchors(threads), []string{app + " head 5", app + " head 8"})
		}
		check(t, s.client.Reply(t.Context(), s.Ref, threads[0].ID, "Fixed"))
		equal(t, "the first", bodies(s.Threads()[0].Comments), []string{"us: Goes", "us: Fixed"})

		late := vcs.Review{Head: former, Comments: []vcs.InlineComment{onLine(5, "Late")}}
		_, err := s.client.CreateThreads(t.Context(), s.Ref, late)
		if !errors.Is(err, vcs.ErrStale) || len(s.Threads()) != 2 {
			t.Errorf("a review of the former head: %v", err)
		}
	})
}

func TestAThreadResolvedByHandIsListedAsResolved(t *testing.T) {
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		s := open(f, forgetest.Change{})
		s.post(t, onLine(5, "Here"))
		s.Resolve(forgetest.Writer, s.Threads()[0])
		thread := s.listThreads(t)[0]
		equal(t, "resolved", thread.Resolved, true)
	}, fakes...)
}

func TestABadAnchorCostsOnlyItsOwnComment(t *testing.T) {
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		const renamed = "apps/new name.yaml"
		large := strings.Repeat("key: a value that makes the diff large\n", 6000)
		files := forgetest.Files{app: forgetest.Deleted, renamed: numbered(edited), "large.yaml": large}
		s := open(f, forgetest.Change{Files: files})
		at := func(path, oldPath string, line int, body string) vcs.InlineComment {
			return vcs.InlineComment{Anchor: vcs.Anchor{Path: path, OldPath: oldPath, Line: line}, Body: body}
		}
		equal(t, "refused", s.post(t,
			at(renamed, app, 14, "Between the hunks"),
			at(renamed, app, 5, "Fine"),
			at(app, "", 5, "Under the old name"),
			at("large.yaml", "", 1, "In a withheld diff"),
			at(renamed, app, 6, strings.Repeat("x", s.client.Capabilities().MaxBody+2)),
			at(renamed, app, 7, "Fine too"),
		), []int{0, 2, 3, 4})
		equal(t, "the anchors", anchors(s.Threads()), []string{renamed + " head 5", renamed + " head 7"})
	}, fakes...)
}

func TestASuggestionCommitsToWhatWasMeant(t *testing.T) {
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		for _, test := range []struct {
			first, last   int
			text, newline string
			want          string
		}{
			{0, 5, "key5: 5\n", "\n", "key5: 5\nadded: 1\nadded: 2\n"},
			{6, 7, "  note: |\n    ```\n", "\n", "key5: five\n  note: |\n    ```\n"},
			{5, 7, "", "\n", ""},
			{6, 7, "added: 3\r\n", "\r\n", "key5: five\nadded: 3\n"},
		} {
			saved := func(text string) string { return strings.ReplaceAll(text, "\n", test.newline) }
			s := open(f, forgetest.Change{Files: forgetest.Files{app: saved(numbered(edited))}})
			anchor := vcs.Anchor{Path: app, StartLine: test.first, Line: test.last}
			block, ok := s.client.Capabilities().SuggestionBlock(anchor, test.text)
			equal(t, "can be suggested", ok, true)
			equal(t, "refused", s.post(t, vcs.InlineComment{Anchor: anchor, Body: "Try this.\n\n" + block}), nil)
			s.ApplySuggestion(s.Threads()[0])
			equal(t, "the file", s.File(app), saved(numbered(map[int]string{5: test.want, 20: ""})))
		}
	}, forgetest.GitHubToken, forgetest.GitLab)
}

func TestWhatNoForgeCouldCommitIsNotSuggested(t *testing.T) {
	for name, test := range map[string]struct {
		syntax vcs.SuggestionSyntax
		anchor vcs.Anchor
	}{
		"no suggestions":         {vcs.SuggestNone, vcs.Anchor{Line: 1}},
		"a removed line":         {vcs.SuggestAnchored, vcs.Anchor{Side: vcs.SideBase, Line: 1}},
		"past GitLab's furthest": {vcs.SuggestOffset, vcs.Anchor{StartLine: 1, Line: 102}},
	} {
		if block, ok := (vcs.Capabilities{Suggestions: test.syntax}).SuggestionBlock(test.anchor, "a: 1\n"); ok {
			t.Errorf("%s: got %q", name, block)
		}
	}
}

func TestGitHubThreadsAreReadToTheEnd(t *testing.T) {
	s := open(forgetest.Start(t, forgetest.GitHubApp), forgetest.Change{})
	var many []vcs.InlineComment
	for n := range 101 {
		many = append(many, onLine(5, fmt.Sprint("Finding ", n)))
	}
	s.post(t, many...)
	check(t, s.client.Resolve(t.Context(), s.Ref, s.listThreads(t)[100], true))
	equal(t, "the last is resolved", s.listThreads(t)[100].Resolved, true)
}

func TestAnAppThatOnlyReadsContentsCannotResolve(t *testing.T) {
	f := forgetest.Start(t, forgetest.GitHubApp)
	f.Grant("contents", "read")
	s := open(f, forgetest.Change{})
	s.post(t, onLine(5, "Here"))
	if err := s.client.Resolve(t.Context(), s.Ref, s.listThreads(t)[0], true); !errors.Is(err, vcs.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
