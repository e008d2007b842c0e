// Package linediff compares two texts line by line.
package linediff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Span is a range of lines, counted from 0, without its end.
type Span struct{ Start, End int }

// Len counts the lines.
func (s Span) Len() int { return s.End - s.Start }

// Holds reports whether a line, counted from 1, is in the span.
func (s Span) Holds(line int) bool { return s.Start < line && line <= s.End }

// Hunk is a run of lines that differ. One of its sides can be empty.
type Hunk struct{ Before, After Span }

// Split returns the lines of a text with their endings.
func Split(text string) []string { return slices.Collect(strings.Lines(text)) }

// Diff returns the hunks in order. Line endings are ignored.
func Diff(before, after []string) []Hunk {
	d := differ{before: withoutEndings(before), after: withoutEndings(after)}
	// The library gives up after 100 differences, so it gets only the gaps between lines that surely match.
	var gap Hunk
	for _, anchor := range append(d.anchors(), linePair{len(before), len(after)}) {
		gap.Before.End, gap.After.End = anchor.before, anchor.after
		d.compare(gap)
		gap.Before.Start, gap.After.Start = anchor.before+1, anchor.after+1
	}
	return d.hunks
}

func withoutEndings(lines []string) []string {
	trimmed := make([]string, len(lines))
	for i, line := range lines {
		trimmed[i] = strings.TrimRight(line, "\r\n")
	}
	return trimmed
}

type differ struct {
	before, after []string
	hunks         []Hunk
}

func (d *differ) compare(gap Hunk) {
	b, a := &gap.Before, &gap.After
	for b.Len() > 0 && a.Len() > 0 && d.before[b.Start] == d.after[a.Start] {
		b.Start, a.Start = b.Start+1, a.Start+1
	}
	for b.Len() > 0 && a.Len() > 0 && d.before[b.End-1] == d.after[a.End-1] {
		b.End, a.End = b.End-1, a.End-1
	}
	switch {
	case b.Len() > 0 && a.Len() > 0:
		for _, diff := range lcs.DiffLines(d.before[b.Start:b.End], d.after[a.Start:a.End]) {
			d.hunks = append(d.hunks, Hunk{
				Before: Span{b.Start + diff.Start, b.Start + diff.End},
				After:  Span{a.Start + diff.ReplStart, a.Start + diff.ReplEnd},
			})
		}
	case b.Len() > 0 || a.Len() > 0:
		d.hunks = append(d.hunks, gap)
	}
}

// linePair is the position of one line in each text.
type linePair struct{ before, after int }

// anchors returns the longest run of lines that each side has once, and in the same order.
func (d *differ) anchors() []linePair {
	before, after := unique(d.before), unique(d.after)
	type link struct {
		linePair
		previous *link
	}
	// ends holds, for each length, the run of that length that ends first.
	var ends []*link
	for i := range d.before {
		j, shared := after[d.before[i]]
		if !shared || j < 0 || before[d.before[i]] < 0 {
			continue
		}
		length, _ := slices.BinarySearchFunc(ends, j, func(end *link, j int) int { return end.after - j })
		next := &link{linePair: linePair{i, j}}
		if length > 0 {
			next.previous = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, nil)
		}
		ends[length] = next
	}
	run := make([]linePair, len(ends))
	if len(ends) > 0 {
		for i, at := len(ends)-1, ends[len(ends)-1]; at != nil; i, at = i-1, at.previous {
			run[i] = at.linePair
		}
	}
	return run
}

// unique maps each line to its position, or to -1 if it is there more than once.
func unique(lines []string) map[string]int {
	positions := make(map[string]int, len(lines))
	for i := range lines {
		if _, seen := positions[lines[i]]; seen {
			positions[lines[i]] = -1
		} else {
			positions[lines[i]] = i
		}
	}
	return positions
}
