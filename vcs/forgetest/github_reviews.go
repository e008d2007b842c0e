package forgetest

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

type review struct {
	id          int64
	on          *fakeRequest
	state, body string
	by          User
	submitted   time.Time
}

type reviewComment struct {
	Path, Body, Side string
	Line             int
	StartLine        int    `json:"start_line"`
	StartSide        string `json:"start_side"`
}

func (c reviewComment) anchor() vcs.Anchor {
	at := vcs.Anchor{Path: c.Path, StartLine: c.StartLine, Line: c.Line}
	if c.Side == "LEFT" {
		at.Side = vcs.SideBase
	}
	return at
}

// createReview stores nothing if anything is wrong, and does not say which comment is.
func (g *fakeGitHub) createReview(c apiCall) answer {
	sent := decode[struct {
		Body, Event string
		CommitID    string `json:"commit_id"`
		Comments    []reviewComment
	}](c)
	r, at := c.request, c.request.version
	if slices.ContainsFunc(g.reviews, func(other *review) bool { return other.on == r && other.state == "PENDING" }) {
		return invalid("User can only have one pending review per pull request")
	}
	if problem := bodyProblem(sent.Body); problem != "" && sent.Event != "" {
		return invalid(problem)
	}
	if head := cmp.Or(sent.CommitID, at.head); head != at.head {
		if _, err := git(r.repo.dir, "merge-base", "--is-ancestor", head, at.head); err != nil {
			return invalid("The commitOID is not part of the pull request")
		}
		at.head, at.base = head, g.git(r.repo, "merge-base", at.start, head)
	}
	shown := map[string][]diffLine{}
	for _, comment := range sent.Comments {
		if _, known := shown[comment.Path]; !known {
			shown[comment.Path] = g.shownLines(r, at, comment.Path)
		}
		if problem := cmp.Or(bodyProblem(comment.Body), anchorProblem(comment, shown[comment.Path])); problem != "" {
			return invalid(problem)
		}
	}
	stored := &review{id: newID(), on: r, state: "PENDING", body: sent.Body, by: bot}
	g.reviews = append(g.reviews, stored)
	if sent.Event != "" {
		stored.state, stored.submitted = "COMMENTED", g.stamp()
		for _, comment := range sent.Comments {
			r.carry(r.start(bot, comment.anchor(), at, comment.Body).in)
		}
	}
	return ok(g.reviewJSON(stored))
}

// shownLines returns the lines of a file that take comments.
func (g *fakeGitHub) shownLines(r *fakeRequest, at version, path string) []diffLine {
	for _, file := range g.changedFiles(r.repo, at.base, at.head) {
		if file.newPath == path {
			if patch := g.patch(r.repo, at.base, at.head, file, shownContext); len(patch) <= maxPatch {
				return diffLines(patch)
			}
		}
	}
	return nil
}

func anchorProblem(c reviewComment, shown []diffLine) string {
	hunk := func(side string, line int) int {
		for _, l := range shown {
			if line > 0 && ((side == "LEFT" && l.old == line) || (side != "LEFT" && l.new == line)) {
				return l.hunk
			}
		}
		return 0
	}
	switch {
	case hunk(c.Side, c.Line) == 0:
		return "Line could not be resolved"
	case c.StartLine == 0:
		return ""
	case c.StartLine >= c.Line:
		return "Pull request review thread start line must precede the end line."
	case hunk(c.StartSide, c.StartLine) != hunk(c.Side, c.Line):
		return "Pull request review thread start line must be part of the same hunk as the line."
	}
	return ""
}

func (g *fakeGitHub) listReviews(c apiCall) answer {
	var reviews []object
	for _, stored := range g.reviews {
		if stored.on == c.request {
			reviews = append(reviews, g.reviewJSON(stored))
		}
	}
	return g.page(c, reviews)
}

func (g *fakeGitHub) deleteReview(c apiCall) answer {
	for i, stored := range g.reviews {
		if formatID(stored.id) == c.PathValue("id") && stored.state == "PENDING" {
			g.reviews = slices.Delete(g.reviews, i, i+1)
			return ok(g.reviewJSON(stored))
		}
	}
	return notFound
}

func (g *fakeGitHub) suggestedLines(r *fakeRequest, at vcs.Anchor, info string) (first, last int, err error) {
	if info != "suggestion" {
		return 0, 0, errors.New("GitHub shows this fence as plain code: " + info)
	}
	within := false
	for _, line := range g.shownLines(r, r.version, at.Path) {
		if line.new != 0 {
			within = at.First() <= line.new && line.new < at.Line
		} else if within {
			return 0, 0, errors.New("GitHub cannot commit a suggestion that spans removed lines")
		}
	}
	return at.First(), at.Line, nil
}
