package gitea

import (
	"strings"

	gt "code.gitea.io/sdk/gitea"
	"github.com/sourcegraph/go-diff/diff"

	"github.com/leadline-bot/leadline/vcs"
)

// listedAt is the line that a comment is listed on, which its replies share.
func listedAt(comment *gt.PullReviewComment) vcs.Anchor {
	if comment.LineNum == 0 {
		return vcs.Anchor{Path: comment.Path, Side: vcs.SideBase, Line: int(comment.OldLineNum)}
	}
	return vcs.Anchor{Path: comment.Path, Line: int(comment.LineNum)}
}

// postedAt is the line that a comment was posted on. Forgejo lists that line's number in the commit that last touched
// it, so the comment's excerpt of the diff decides, which ends with the line.
func postedAt(comment *gt.PullReviewComment) vcs.Anchor {
	at := listedAt(comment)
	hunks, err := diff.ParseHunks([]byte(strings.TrimSuffix(comment.DiffHunk, "\n") + "\n"))
	if err != nil || len(hunks) != 1 {
		return at
	}
	next, otherSide := int(hunks[0].NewStartLine), "-"
	if at.Side == vcs.SideBase {
		next, otherSide = int(hunks[0].OrigStartLine), "+"
	}
	// An excerpt can keep the counts of its whole hunk.
	for line := range strings.Lines(string(hunks[0].Body)) {
		if !strings.HasPrefix(line, otherSide) {
			at.Line = next
			next++
		}
	}
	return at
}
