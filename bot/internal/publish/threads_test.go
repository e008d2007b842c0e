package publish

import (
	"context"
	"errors"
	"testing"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

var errKilled = errors.New("killed")

// oneThread is a forge that holds one thread, and takes only so many writes.
type oneThread struct {
	CommentWriter
	body     string
	resolved bool
	writes   int
}

func (f *oneThread) Threads(context.Context, vcs.Ref) ([]vcs.Thread, error) {
	return []vcs.Thread{{Resolved: f.resolved, Comments: []vcs.Comment{{Own: true, Body: f.body}}}}, nil
}

func (f *oneThread) CreateThreads(context.Context, vcs.Ref, vcs.Review) ([]int, error) {
	return nil, nil
}

func (f *oneThread) ThreadsBlock(context.Context, vcs.Repo, string) (bool, error) { return false, nil }

func (f *oneThread) Resolve(_ context.Context, _ vcs.Ref, _ vcs.Thread, resolved bool) error {
	return f.write(func() { f.resolved = resolved })
}

func (f *oneThread) EditComment(_ context.Context, _ vcs.Ref, _ vcs.Comment, body string) error {
	return f.write(func() { f.body = body })
}

func (f *oneThread) write(apply func()) error {
	if f.writes == 0 {
		return errKilled
	}
	f.writes--
	apply()
	return nil
}

func TestAThreadFollowsItsFindingAfterARunThatWasCutShort(t *testing.T) {
	const unlimited = -1
	for cutAfter := range 4 {
		for _, found := range [][3]bool{
			{true, false, true}, {true, false, false}, {false, true, false}, {false, true, true},
		} {
			forge := &oneThread{body: marker(findingKind, "f00d", stateOpen) + "A finding."}
			publisher := Publisher{
				Forge: Forge{
					Capabilities: vcs.Capabilities{MaxBody: 1 << 16}, Comments: forge, Threads: forge,
					Rules: forge,
				},
			}
			for run, writes := range []int{unlimited, cutAfter, unlimited} {
				result := &review.Result{Report: &report.Report{}}
				if found[run] {
					result.Report.Findings = []report.Finding{{Fingerprint: "f00d", Severity: report.Error}}
				}
				forge.writes = writes
				_, err := publisher.reconcileThreads(t.Context(), gate.Standing{Result: result})
				if err != nil && !errors.Is(err, errKilled) {
					t.Fatal(err)
				}
			}
			want := map[bool]string{true: stateOpen, false: stateGone}[found[2]]
			words, _, _ := marked(vcs.Comment{Body: forge.body}, findingKind)
			if forge.resolved == found[2] || len(words) != 2 || words[1] != want {
				t.Errorf("found %v, cut after %d writes: resolved is %t, and the marker says %v",
					found, cutAfter, forge.resolved, words)
			}
		}
	}
}
