package locate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// The scores for the signs that a part of the change is the cause.
const (
	// scoreOnTrail is for a part that holds a line of the trail, and scoreWithinTrail for one in or beside its value.
	scoreOnTrail     = 400
	scoreWithinTrail = 200
	// scorePerWord is for each of the problem's words that a part holds, up to maxWords.
	scorePerWord = 20
	maxWords     = 5
	// scoreInTrailFile is for a part elsewhere in a file of the trail, and scoreInFileRead for one in any file read.
	scoreInTrailFile  = 10
	scoreInFileRead   = 5
	scoreOnlyComments = -1000
)

// ranker orders the parts of the change by how likely each is to have caused one problem.
// It decides only what is tried first, and so which part is named when the problem needs several.
type ranker struct {
	change *change
	// subjects holds the problem's subjects, then their fields as the other side has them, and then its inclusion.
	subjects  []tracedSubject
	filesRead map[string]bool
	// words holds the words that the problem's message quotes, and those in which its fields changed.
	words map[string]bool
}

var (
	word   = regexp.MustCompile(`[A-Za-z0-9][\w./-]*\w`)
	quoted = regexp.MustCompile("`[^`]+`|\"[^\"]+\"")
)

func wordsIn(texts ...string) []string { return word.FindAllString(strings.Join(texts, " "), -1) }

func newRanker(revisions *revisions, p *problem) *ranker {
	r := &ranker{
		change:    revisions.change,
		subjects:  slices.Clone(p.subjects),
		filesRead: revisions.filesRead(p),
		words:     map[string]bool{},
	}
	r.addWords(quoted.FindAllString(p.Message, -1)...)
	for _, s := range p.subjects {
		if len(s.Field) == 0 {
			continue
		}
		r.addWords(s.Field.LastKey())
		if other := revisions.counterpart(s); other != nil {
			here, there := s.Object.Root().At(s.Field), other.Root().At(s.Field)
			r.addDifferences(here, there)
			r.addDifferences(there, here)
			if there.Written() {
				s.Object, s.Base = other, !s.Base
				r.subjects = append(r.subjects, tracedSubject{s.Subject, revisions.tracers[s.side()].Trace(s.Subject)})
			}
		}
	}
	r.subjects = append(r.subjects, p.inclusion)
	return r
}

func (r *ranker) addWords(texts ...string) {
	for _, found := range wordsIn(texts...) {
		r.words[found] = true
	}
}

// addDifferences adds the words of the keys and values under a field that another field does not have.
func (r *ranker) addDifferences(field, other object.Node) {
	object.Wrap(field.Value).Walk(func(node object.Node) bool {
		if there := other.At(node.Path()); !there.Written() || there.Scalar() != node.Scalar() {
			r.addWords(node.Key(), node.Scalar())
		}
		return true
	})
}

// parts cuts up the whole change: into hunks where the problem's units read it, and into files elsewhere.
func (r *ranker) parts() (parts []diffPart) {
	for _, name := range r.change.paths {
		if r.filesRead[name] {
			parts = append(parts, r.change.hunks(name)...)
		} else {
			parts = append(parts, diffPart{path: name})
		}
	}
	return parts
}

// sorted puts the likeliest parts first.
func (r *ranker) sorted(parts []diffPart) []diffPart {
	scores := make(map[diffPart]int, len(parts))
	for _, part := range parts {
		scores[part] = r.score(part)
	}
	return slices.SortedStableFunc(slices.Values(parts), func(a, b diffPart) int { return scores[b] - scores[a] })
}

func (r *ranker) score(part diffPart) int {
	if part.size == wholeFile && !r.filesRead[part.path] {
		return r.scoreOfUnreadFile(part.path)
	}
	lines := r.change.text(part)
	if part.size != wholeFile && !slices.ContainsFunc(lines, hasContent) {
		return scoreOnlyComments
	}
	if part.size == oneLine && part.Before.Len() != part.After.Len() && opensBlock(lines[0]) {
		// A line that opens a block can be undone only after the lines under it, so it must not move ahead of them.
		return 0
	}
	score := scoreInFileRead
	for i, s := range r.subjects {
		for j, spot := range s.trail {
			if spot.Path == part.path {
				// Earlier subjects, and earlier spots of a trail, win a tie.
				score = max(score, scoreInTrailFile, r.scoreAtSpot(part, s.side(), spot)-i-j)
			}
		}
	}
	shared := slices.DeleteFunc(wordsIn(lines...), func(found string) bool { return !r.words[found] })
	return score + scorePerWord*min(len(sortedSet(shared)), maxWords)
}

// scoreOfUnreadFile puts a file in a folder that the units read from ahead of the files elsewhere.
func (r *ranker) scoreOfUnreadFile(name string) int {
	for read := range r.filesRead {
		if path.Dir(read) == path.Dir(name) {
			return 1
		}
	}
	return 0
}

// scoreAtSpot says how close a part is to one spot of a trail in the same file.
func (r *ranker) scoreAtSpot(part diffPart, side model.Side, spot trace.Spot) (score int) {
	switch span, holds := part.span(side), r.change.holds(part, side, spot.Path, spot.Line); {
	case holds && len(spot.Missing) == 0:
		score = scoreOnTrail
	case holds, span.Start <= spot.EndLine() && spot.Line <= span.End:
		score = scoreWithinTrail
	}
	if spot.Role == trace.Near {
		return score / 4
	}
	return score
}

// hasContent is false for a blank line and a comment.
func hasContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}

// opensBlock reports whether a line is a key with no value, or the first line of a list item that is a map.
func opensBlock(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasSuffix(line, ":") || (strings.HasPrefix(line, "- ") && strings.Contains(line, ": "))
}
