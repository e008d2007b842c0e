package locate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// The weights of the signs that a piece is the cause.
const (
	onTrail      = 400
	withinTrail  = 200
	perWord      = 20
	maxWords     = 5
	inTrailFile  = 10
	inFileRead   = 5
	onlyComments = -1000
)

// suspicion orders the pieces of the change for one problem. It decides only what is tried first,
// and so which is named when the problem needs several.
type suspicion struct {
	change *change
	// parties holds the problem's parties, and then their fields as the other side has them, and then its entry.
	parties []party
	read    map[string]bool
	words   map[string]bool
}

var (
	word   = regexp.MustCompile(`[A-Za-z0-9][\w./-]*\w`)
	quoted = regexp.MustCompile("`[^`]+`|\"[^\"]+\"")
)

func (l *locator) suspicion(p *problem) *suspicion {
	s := &suspicion{change: l.change, parties: slices.Clone(p.parties), read: l.filesRead(p), words: map[string]bool{}}
	s.addWords(quoted.FindAllString(p.Message, -1)...)
	for _, one := range p.parties {
		if len(one.Field) == 0 {
			continue
		}
		s.addWords(one.Field[len(one.Field)-1].Key)
		if other := l.counterpart(one); other != nil {
			s.addDifferences(one.Object.Root().At(one.Field), other.Root().At(one.Field))
			if one.Object, one.Base = other, !one.Base; other.Root().At(one.Field).Written() {
				one.trail = l.tracers[one.side()].Trace(one.Subject)
				s.parties = append(s.parties, one)
			}
		}
	}
	s.parties = append(s.parties, p.entry)
	return s
}

func (s *suspicion) addWords(texts ...string) {
	for _, text := range texts {
		for _, found := range word.FindAllString(text, -1) {
			s.words[found] = true
		}
	}
}

// addDifferences takes the words of the keys and values in which two fields differ.
func (s *suspicion) addDifferences(a, b object.Node) {
	for _, pair := range [][2]object.Node{{a, b}, {b, a}} {
		other := object.Wrap(pair[1].Value)
		object.Wrap(pair[0].Value).Walk(func(node object.Node) bool {
			if there := other.At(node.Path()); !there.Written() || there.Scalar() != node.Scalar() {
				s.addWords(node.Key(), node.Scalar())
			}
			return true
		})
	}
}

// filesRead holds the changed files that a problem's units read on either side, with those that their owners are in.
func (l *locator) filesRead(p *problem) map[string]bool {
	read := map[string]bool{}
	for _, id := range p.units() {
		for _, side := range []model.Side{model.Base, model.Head} {
			u := l.revision(side).Unit(id)
			if u == nil {
				continue
			}
			for _, r := range u.Reads {
				if _, changed := l.change.files[r.Path]; changed && r.Source.Local() && r.Op != unit.ReadDir {
					read[r.Path] = true
				}
			}
			for owned := u.Unit; owned != nil; owned = owned.Parent {
				read[owned.Path] = true
			}
		}
	}
	for _, one := range append(slices.Clone(p.parties), p.entry) {
		for _, spot := range one.trail {
			read[spot.Path] = true
		}
	}
	return read
}

// pieces cuts the change up: into hunks where the problem's units read it, and into files elsewhere.
func (s *suspicion) pieces() []piece {
	var pieces []piece
	for _, name := range s.change.paths {
		if s.read[name] {
			pieces = append(pieces, s.change.hunks(name)...)
		} else {
			pieces = append(pieces, piece{path: name})
		}
	}
	return pieces
}

func (s *suspicion) ranked(pieces []piece) []piece {
	scores := make(map[piece]int, len(pieces))
	for _, p := range pieces {
		scores[p] = s.score(p)
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return scores[b] - scores[a] })
	return pieces
}

func (s *suspicion) score(p piece) int {
	if p.size == wholeFile && !s.read[p.path] {
		return s.nearness(p.path)
	}
	lines := s.change.text(p)
	if p.size != wholeFile && !slices.ContainsFunc(lines, hasContent) {
		return onlyComments
	}
	if p.size == oneLine && p.Before.Len() != p.After.Len() && opensBlock(lines[0]) {
		// It keeps its turn, which comes when the lines under it are undone.
		return 0
	}
	score := inFileRead
	for i, one := range s.parties {
		for j, spot := range one.trail {
			if spot.Path == p.path {
				score = max(score, inTrailFile, s.closeness(p, one.side(), spot)-i-j)
			}
		}
	}
	shared := map[string]bool{}
	for _, line := range lines {
		for _, found := range word.FindAllString(line, -1) {
			if s.words[found] && len(shared) < maxWords {
				shared[found] = true
			}
		}
	}
	return score + perWord*len(shared)
}

// nearness puts a file in a folder that the units read from ahead of those elsewhere.
func (s *suspicion) nearness(name string) int {
	for read := range s.read {
		if path.Dir(read) == path.Dir(name) {
			return 1
		}
	}
	return 0
}

func (s *suspicion) closeness(p piece, side model.Side, spot trace.Spot) int {
	span, score := p.span(side), 0
	switch {
	case s.change.holds(p, side, spot.Path, spot.Line) && len(spot.Missing) == 0:
		score = onTrail
	case s.change.holds(p, side, spot.Path, spot.Line), span.Start <= spot.EndLine() && spot.Line <= span.End:
		score = withinTrail
	}
	if spot.Role == trace.Near {
		return score / 4
	}
	return score
}

func hasContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}

func opensBlock(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasSuffix(line, ":") || strings.HasPrefix(line, "- ") && strings.Contains(line, ": ")
}
