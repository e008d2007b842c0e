package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/trace"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/linediff"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// change is the difference between base and head, as parts that can be undone.
type change struct {
	base, head *tree.Tree
	paths      []string
	// files holds nil for a changed file that was not read yet.
	files map[string]*changedFile
}

type changedFile struct {
	added, removed bool
	before, after  []string
	hunks          []linediff.Hunk
}

// diffPart is a part of the change that can be undone: a whole file, a hunk, or a line with the keys that lead to it.
type diffPart struct {
	path string
	size partSize
	// Hunk is unset for a whole file.
	linediff.Hunk
}

type partSize int

const (
	wholeFile partSize = iota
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
	f = &changedFile{
		added:   c.base.Stat(name) != tree.File,
		removed: c.head.Stat(name) != tree.File && c.head.Submodule(name) != name,
		before:  linediff.Split(string(tree.Text(c.base.Content(name)))),
		after:   linediff.Split(string(tree.Text(c.head.Content(name)))),
	}
	f.hunks = linediff.Diff(f.before, f.after)
	c.files[name] = f
	return f
}

func (p diffPart) span(side model.Side) linediff.Span {
	if side == model.Base {
		return p.Before
	}
	return p.After
}

// holds reports whether a part has a line of a file. Line 0 asks whether the file is added or removed whole.
func (c *change) holds(p diffPart, side model.Side, name string, line int) bool {
	if p.path != name {
		return false
	}
	if f := c.file(name); p.size == wholeFile || line == 0 {
		return (side == model.Head && f.added) || (side == model.Base && f.removed)
	}
	return p.span(side).Holds(line)
}

// touches reports whether the change wrote a line of head, or took away a line of base.
func (c *change) touches(side model.Side, name string, line int) bool {
	return slices.ContainsFunc(c.hunks(name), func(p diffPart) bool { return c.holds(p, side, name, line) })
}

// onlyAddsOrRemoves reports whether a part is a run of lines that only one side has, and that holds a spot.
func (c *change) onlyAddsOrRemoves(p diffPart, side model.Side, spot trace.Spot) bool {
	return p.span(opposite(side)).Len() == 0 && c.holds(p, side, spot.Path, spot.Line)
}

// hunks cuts a file's change into hunks. A file that only one side has stays whole.
func (c *change) hunks(name string) (parts []diffPart) {
	f := c.file(name)
	if f == nil {
		return nil
	}
	if f.added || f.removed {
		return []diffPart{{path: name}}
	}
	for _, hunk := range f.hunks {
		parts = append(parts, diffPart{name, oneHunk, hunk})
	}
	return parts
}

// split cuts a file into hunks or a hunk into lines, or returns nil. The lines come in an order that keeps the YAML
// valid while they are undone one after another: altered ones, added ones from the bottom up, and removed ones.
func (c *change) split(p diffPart) []diffPart {
	f := c.file(p.path)
	switch {
	case p.size == oneLine || f.removed:
		return nil
	case p.size == wholeFile && !f.added:
		return c.hunks(p.path)
	case p.size == wholeFile:
		p.After.End = len(f.after)
	}
	var altered, added, removed []diffPart
	for _, line := range f.aligned(p.Hunk) {
		switch part := (diffPart{p.path, oneLine, line}); {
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

// withLine appends a line to parts. It joins the line to a key just above it that opens a block,
// since that key alone would mean null.
func withLine(parts []diffPart, line diffPart, text []string, side model.Side) []diffPart {
	if len(parts) > 0 {
		last := &parts[len(parts)-1]
		adjacent := last.Before.End == line.Before.Start && last.After.End == line.After.Start
		if adjacent && strings.HasSuffix(strings.TrimSpace(text[last.span(side).End-1]), ":") {
			last.Before.End, last.After.End = line.Before.End, line.After.End
			return parts
		}
	}
	return append(parts, line)
}

// aligned cuts a hunk into lines, and pairs those that set the same key or that stand in each other's place.
func (f *changedFile) aligned(hunk linediff.Hunk) (lines []linediff.Hunk) {
	before, after := hunk.Before.Start, hunk.After.Start
	take := func(count, fromBefore, fromAfter int) {
		for range count {
			lines = append(lines, linediff.Hunk{
				Before: linediff.Span{Start: before, End: before + fromBefore},
				After:  linediff.Span{Start: after, End: after + fromAfter},
			})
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

// text is what a part took away and what it wrote.
func (c *change) text(p diffPart) []string {
	f := c.file(p.path)
	if p.size == wholeFile {
		return slices.Concat(f.before, f.after)
	}
	return slices.Concat(f.before[p.Before.Start:p.Before.End], f.after[p.After.Start:p.After.End])
}

// leavesNothing reports whether a part leaves nothing at head to point at, not even its lines turned into comments.
func (c *change) leavesNothing(p diffPart) bool {
	f := c.file(p.path)
	if p.size == wholeFile || p.Before.Len() == 0 {
		return f.removed
	}
	first := strings.TrimSpace(f.before[p.Before.Start])
	return !slices.ContainsFunc(f.after[p.After.Start:p.After.End], func(line string) bool {
		return hasContent(line) || strings.Contains(line, first)
	})
}

// without returns head with some parts undone. They must not overlap.
func (c *change) without(parts []diffPart) *tree.Tree {
	byFile := map[string][]diffPart{}
	for _, p := range parts {
		byFile[p.path] = append(byFile[p.path], p)
	}
	head, edits := c.head, map[string][]byte{}
	for name, undone := range byFile {
		switch {
		case c.base.Submodule(name) == name, c.head.Submodule(name) == name:
			head = head.Taking(c.base, []string{name})
		case undone[0].size == wholeFile:
			edits[name] = c.base.Content(name)
		default:
			edits[name] = c.file(name).without(undone)
		}
	}
	return head.With(edits)
}

func (f *changedFile) without(parts []diffPart) []byte {
	slices.SortFunc(parts, func(a, b diffPart) int {
		return cmp.Compare(a.Before.Start+a.After.Start, b.Before.Start+b.After.Start)
	})
	text, done := []byte{}, 0
	write := func(lines []string) {
		for _, line := range lines {
			if len(text) > 0 && text[len(text)-1] != '\n' {
				text = append(text, '\n')
			}
			text = append(text, line...)
		}
	}
	for _, p := range parts {
		write(f.after[done:p.After.Start])
		write(f.before[p.Before.Start:p.Before.End])
		done = p.After.End
	}
	write(f.after[done:])
	return text
}

// lineAtHead returns the line that took the place of a line of base, or 0.
func (c *change) lineAtHead(name string, line int) int {
	for _, hunk := range c.hunks(name) {
		if hunk.Before.Holds(line) {
			for _, part := range c.split(hunk) {
				if part.Before.Holds(line) && part.After.Len() > 0 {
					return part.After.End
				}
			}
		}
	}
	return 0
}
