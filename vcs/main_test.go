package vcs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestMain(m *testing.M) { forgetest.Main(m) }

const app = "apps/shop.yaml"

// numbered returns thirty lines "keyN: N", with some replaced.
func numbered(replaced map[int]string) string {
	var text strings.Builder
	for n := 1; n <= 30; n++ {
		if line, ok := replaced[n]; ok {
			text.WriteString(line)
		} else {
			fmt.Fprintf(&text, "key%d: %d\n", n, n)
		}
	}
	return text.String()
}

// edited changes line 5, adds lines 6 and 7, and removes line 20 of the base.
var edited = map[int]string{5: "key5: five\nadded: 1\nadded: 2\n", 20: ""}

// fixture is an open merge request with that edit, and the bot's client.
type fixture struct {
	*forgetest.MergeRequest
	repo   *forgetest.Repo
	client vcs.Forge
}

func open(f *forgetest.Forge, change forgetest.Change) fixture {
	repo := f.NewRepo(forgetest.Files{app: numbered(nil)})
	if change.Files == nil {
		change.Files = forgetest.Files{app: numbered(edited)}
	}
	return fixture{repo.Open(change), repo, f.Client()}
}

func (s fixture) post(t *testing.T, comments ...vcs.InlineComment) (refused []int) {
	t.Helper()
	refused, err := s.client.CreateThreads(t.Context(), s.Ref, vcs.Review{Head: s.Head(), Comments: comments})
	check(t, err)
	return refused
}

func (s fixture) listThreads(t *testing.T) []vcs.Thread {
	t.Helper()
	threads, err := s.client.Threads(t.Context(), s.Ref)
	check(t, err)
	return threads
}

func (s fixture) setStatus(t *testing.T, state vcs.State) error {
	return s.client.SetStatus(t.Context(), s.Ref.Repo, vcs.Status{
		Commit: s.Head(), Number: s.Ref.Number, State: state, Description: "It is " + string(state),
	})
}

func onLine(line int, body string) vcs.InlineComment {
	return vcs.InlineComment{Anchor: vcs.Anchor{Path: app, Line: line}, Body: body}
}

// eachOf runs test on the named forges, as parallel subtests.
func eachOf(t *testing.T, test func(*testing.T, *forgetest.Forge), kinds ...forgetest.Kind) {
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, forgetest.Start(t, kind))
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// bodies returns "us: text" or "login: text" for each comment.
func bodies(comments []vcs.Comment) (lines []string) {
	for _, c := range comments {
		if c.Own {
			c.Author.Login = "us"
		}
		lines = append(lines, c.Author.Login+": "+c.Body)
	}
	return lines
}

func writes(f *forgetest.Forge) (n int) {
	for _, request := range f.Requests() {
		if request.Method != "GET" && request.Method != "HEAD" {
			n++
		}
	}
	return n
}
