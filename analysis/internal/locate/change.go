package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/linediff"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// change is the difference between base and head, as pieces that can be undone.
type change struct {
	base, head *tree.Tree
	paths      []string
	// files holds nil for a changed file that was not read yet.
	files map[string]*changedFile
}

type changedFile struct {
	path           string
	added, removed bool
	before, after  []string
	hunks          []linediff.Hunk
}

// piece is a whole file, a hunk, or a line of the change with the keys that lead to it.
type piece struct {
	path string
	size size
	// Hunk is unset for a whole file.
	linediff.Hunk
}

type size int

const (
	wholeFile size = iota
	oneHunk
	oneLine
)

func newChange(base, head *tree.Tree, paths []string) *change {
	c := &change{base: base, head: head, paths: paths, files: map[string]*changedFile{}}
	for _, name := range paths {
		c.files[name] = nil
	}
	return c
}

// file returns nil for a file that did not change.
func (c *change) file(name string) *changedFile {
	f, changed := c.files[name]
	if !changed || f != nil {
		return f
	}
	before, after := c.base.Content(name), c.head.Content(name)
	f = &changedFile{
		path: name, added: c.base.Stat(name) != tree.File,
		removed: c.head.Stat(name) != tree.File && c.head.Submodule(name) == "",
		before:  linediff.Split(string(tree.Text(before))), after: linediff.Split(string(tree.Text(after))),
	}
	f.hunks = linediff.Diff(f.before, f.after)
	c.files[name] = f
	return f
}

func (p piece) span(side model.Side) linediff.Span {
	if side == model.Base {
		return p.Before
	}
	return p.After
}

// holds reports whether the piece has a line of a file. Line 0 stands for all of it.
func (c *change) holds(p piece, side model.Side, name string, line int) bool {
	if p.path != name {
		return false
	}
	if f := c.file(name); p.size == wholeFile || line == 0 {
		return side == model.Head && f.added || side == model.Base && f.removed
	}
	return p.span(side).Holds(line)
}

// touches reports whether the change wrote a line of head, or took away a line of base.
func (c *change) touches(side model.Side, name string, line int) bool {
	return slices.ContainsFunc(c.hunks(name), func(p piece) bool { return c.holds(p, side, name, line) })
}

// hunks cuts a file's change into pieces. A file that only one side has stays whole.
func (c *change) hunks(name string) []piece {
	f := c.file(name)
	if f == nil {
		return nil
	}
	if f.added || f.removed {
		return []piece{{path: name}}
	}
	var pieces []piece
	for _, hunk := range f.hunks {
		pieces = append(pieces, piece{name, oneHunk, hunk})
	}
	return pieces
}

// parts cuts a piece smaller, or returns nil. Undoing the parts in their order keeps the YAML whole where that can be.
func (c *change) parts(p piece) []piece {
	f := c.file(p.path)
	switch {
	case p.size == oneLine || f.removed:
		return nil
	case p.size == wholeFile && !f.added:
		return c.hunks(p.path)
	case p.size == wholeFile:
		p.After.End = len(f.after)
	}
	var altered, added, removed []piece
	for _, line := range f.aligned(p.Hunk) {
		switch part := (piece{p.path, oneLine, line}); {
		case line.Before.Len() == 0:
			added = withLine(added, part, f.after, model.Head)
		case line.After.Len() == 0:
			removed = withLine(removed, part, f.before, model.Base)
		default:
			altered = append(altered, part)
		}
	}
	slices.Reverse(added)
	return slices.Concat(altered, added, removed)
}

// withLine joins a line to a key just above it that opens a block, since that key alone would mean null.
func withLine(parts []piece, line piece, text []string, side model.Side) []piece {
	if len(parts) > 0 {
		last := &parts[len(parts)-1]
		if last.Before.End == line.Before.Start && last.After.End == line.After.Start && strings.HasSuffix(strings.TrimSpace(text[last.span(side).End-1]), ":") {
			last.Before.End, last.After.End = line.Before.End, line.After.End
			return parts
		}
	}
	return append(parts, line)
}

// aligned cuts a hunk into lines, and pairs those that set the same key or that stand in each other's place.
func (f *changedFile) aligned(hunk linediff.Hunk) []linediff.Hunk {
	var lines []linediff.Hunk
	before, after := hunk.Before.Start, hunk.After.Start
	take := func(count, fromBefore, fromAfter int) {
		for range count {
			lines = append(lines, linediff.Hunk{Before: linediff.Span{Start: before, End: before + fromBefore}, After: linediff.Span{Start: after, End: after + fromAfter}})
			before, after = before+fromBefore, after+fromAfter
		}
	}
	for _, gap := range linediff.Diff(keysOf(f.before[before:hunk.Before.End]), keysOf(f.after[after:hunk.After.End])) {
		take(hunk.Before.Start+gap.Before.Start-before, 1, 1)
		if gap.Before.Len() == gap.After.Len() {
			take(gap.Before.Len(), 1, 1)
		} else {
			take(gap.Before.Len(), 1, 0)
			take(gap.After.Len(), 0, 1)
		}
	}
	take(hunk.Before.End-before, 1, 1)
	return lines
}

func keysOf(lines []string) []string {
	keys := make([]string, len(lines))
	for i, line := range lines {
		keys[i], _, _ = strings.Cut(line, ":")
	}
	return keys
}

// text is what a piece took away and what it wrote.
func (c *change) text(p piece) []string {
	f := c.file(p.path)
	if p.size == wholeFile {
		return slices.Concat(f.before, f.after)
	}
	return slices.Concat(f.before[p.Before.Start:p.Before.End], f.after[p.After.Start:p.After.End])
}

// onlyRemoves reports whether a piece leaves nothing at head to point at, not even its lines turned into comments.
func (c *change) onlyRemoves(p piece) bool {
	f := c.file(p.path)
	if p.size == wholeFile || p.Before.Len() == 0 {
		return f.removed
	}
	first := strings.TrimSpace(f.before[p.Before.Start])
	return !slices.ContainsFunc(f.after[p.After.Start:p.After.End], func(line string) bool { return hasContent(line) || strings.Contains(line, first) })
}

// without returns head with some pieces undone. They must not overlap.
func (c *change) without(pieces []piece) *tree.Tree {
	byFile := map[string][]piece{}
	for _, p := range pieces {
		byFile[p.path] = append(byFile[p.path], p)
	}
	edits := map[string][]byte{}
	for name, undone := range byFile {
		if undone[0].size == wholeFile {
			edits[name] = c.base.Content(name)
		} else {
			edits[name] = c.file(name).without(undone)
		}
	}
	return c.head.With(edits)
}

func (f *changedFile) without(pieces []piece) []byte {
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.Before.Start+a.After.Start, b.Before.Start+b.After.Start) })
	text, done := []byte{}, 0
	write := func(lines []string) {
		for _, line := range lines {
			if len(text) > 0 && text[len(text)-1] != '\n' {
				text = append(text, '\n')
			}
			text = append(text, line...)
		}
	}
	for _, p := range pieces {
		write(f.after[done:p.After.Start])
		write(f.before[p.Before.Start:p.Before.End])
		done = p.After.End
	}
	write(f.after[done:])
	return text
}

// atHead returns the line that took the place of a line of base, or 0.
func (c *change) atHead(name string, line int) int {
	for _, hunk := range c.hunks(name) {
		if hunk.Before.Holds(line) {
			for _, part := range c.parts(hunk) {
				if part.Before.Holds(line) && part.After.Len() > 0 {
					return part.After.End
				}
			}
		}
	}
	return 0
}
