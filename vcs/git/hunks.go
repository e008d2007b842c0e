package git

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// contextLines is how many unchanged lines a forge shows on each side of a change.
const contextLines = 3

// ChangedFile is a file that differs between two commits. Both paths are set, also
// for a file that is added or deleted; they differ only when it is renamed.
type ChangedFile struct {
	OldPath, Path string
}

// ChangedFiles lists the files that differ between two commits.
func (r *Repo) ChangedFiles(ctx context.Context, from, to string) ([]ChangedFile, error) {
	out, err := r.Run(ctx, "diff-tree", "-r", "-z", "--find-renames", "--name-status", "--end-of-options", from, to)
	if err != nil {
		return nil, err
	}
	var files []ChangedFile
	for fields := strings.Split(string(out), "\x00"); len(fields) > 2; {
		paths := 1
		if strings.HasPrefix(fields[0], "R") {
			paths = 2
		}
		files = append(files, ChangedFile{OldPath: fields[1], Path: fields[paths]})
		fields = fields[paths+1:]
	}
	return files, nil
}

// Hunk replaces the old lines [Old, OldEnd) with the new lines [New, NewEnd), counted from 1.
type Hunk struct {
	Old, OldEnd, New, NewEnd int
}

// Hunks are the changes to one file, in order and without context.
type Hunks []Hunk

// Hunks returns the changes to one file. A binary file has none.
func (r *Repo) Hunks(ctx context.Context, from, to string, file ChangedFile) (Hunks, error) {
	out, err := r.Run(ctx, "diff-tree", "-r", "-p", "--unified=0", "--find-renames", "--end-of-options", from, to,
		"--", ":(literal)"+file.OldPath, ":(literal)"+file.Path)
	if err != nil {
		return nil, err
	}
	// Only the headers are needed, and the parser can take a body's lines for a file header.
	var headers []byte
	for line := range bytes.Lines(out) {
		if bytes.HasPrefix(line, []byte("@@ ")) {
			headers = append(headers, line...)
		}
	}
	parsed, err := diff.ParseHunks(headers)
	if err != nil {
		return nil, fmt.Errorf("read the diff of %s: %w", file.Path, err)
	}
	hunks := make(Hunks, len(parsed))
	for i, h := range parsed {
		hunks[i].Old, hunks[i].OldEnd = halfOpen(h.OrigStartLine, h.OrigLines)
		hunks[i].New, hunks[i].NewEnd = halfOpen(h.NewStartLine, h.NewLines)
	}
	return hunks, nil
}

// halfOpen undoes the convention by which an empty range names the line before it.
func halfOpen(start, count int32) (int, int) {
	if count == 0 {
		start++
	}
	return int(start), int(start + count)
}

// Reversed returns the hunks that lead from the new file to the old.
func (hunks Hunks) Reversed() Hunks {
	reversed := make(Hunks, len(hunks))
	for i, h := range hunks {
		reversed[i] = Hunk{Old: h.New, OldEnd: h.NewEnd, New: h.Old, NewEnd: h.OldEnd}
	}
	return reversed
}

// OldLine returns the number that a new line had in the old file, or 0 if it was added.
func (hunks Hunks) OldLine(line int) int {
	shift := 0
	for _, h := range hunks {
		if line < h.New {
			break
		}
		if line < h.NewEnd {
			return 0
		}
		shift = h.OldEnd - h.NewEnd
	}
	return line + shift
}

// Shows reports whether the new lines first to last lie in one hunk as a forge shows it.
func (hunks Hunks) Shows(first, last int) bool {
	start, end := 0, 0
	for i, h := range hunks {
		if i == 0 || h.New-contextLines > end {
			start = h.New - contextLines
		}
		end = h.NewEnd + contextLines
		if first >= max(start, 1) && last < end {
			return true
		}
	}
	return false
}

// RemovesWithin reports whether the diff shows removed lines among the new lines first to last.
func (hunks Hunks) RemovesWithin(first, last int) bool {
	return slices.ContainsFunc(hunks, func(h Hunk) bool { return h.OldEnd > h.Old && h.New > first && h.New <= last })
}
