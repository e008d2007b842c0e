package forgetest

import (
	"regexp"
	"strconv"
	"strings"
)

// The fakes judge the bot's anchors, so they share no diff code with it.

const (
	// shownContext is the number of unchanged lines around a hunk.
	shownContext = 3
	wholeFile    = 10_000_000
	// maxPatch is the size above which a file's diff is withheld, and takes no comments.
	maxPatch = 200_000
)

// changedFile has the same path twice unless it was renamed.
type changedFile struct{ oldPath, newPath string }

// diffLine has 0 for the side that lacks the line.
type diffLine struct{ hunk, old, new int }

func (f *fake) changedFiles(repo *fakeRepo, from, to string) []changedFile {
	var files []changedFile
	fields := strings.Split(f.git(repo, "diff", "--name-status", "-z", "-M", from, to), "\x00")
	for len(fields) > 2 {
		paths := 1
		if fields[0][0] == 'R' {
			paths = 2
		}
		files, fields = append(files, changedFile{fields[1], fields[paths]}), fields[paths+1:]
	}
	return files
}

// patch returns the hunks of one file, without its header.
func (f *fake) patch(repo *fakeRepo, from, to string, file changedFile, context int) string {
	text := f.git(repo, "diff", "-M", "--unified="+strconv.Itoa(context), from, to, "--", file.oldPath, file.newPath)
	if _, hunks, found := strings.Cut(text, "\n@@"); found {
		return "@@" + hunks
	}
	return ""
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)`)

func diffLines(patch string) []diffLine {
	var lines []diffLine
	var next diffLine
	for text := range strings.Lines(patch) {
		line := next
		switch text[0] {
		case '@':
			header := hunkHeader.FindStringSubmatch(text)
			next = diffLine{next.hunk + 1, number(header[1]), number(header[2])}
			continue
		case '\\':
			continue
		case '+':
			line.old = 0
		case '-':
			line.new = 0
		}
		next.old, next.new = next.old+min(line.old, 1), next.new+min(line.new, 1)
		lines = append(lines, line)
	}
	return lines
}

// number returns 0 for text that is not a number.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// follow returns a line's number in a later commit, or 0 if it did not last.
func (f *fake) follow(repo *fakeRepo, from, to, path string, line int) int {
	if from == to {
		return line
	}
	patch := f.patch(repo, from, to, changedFile{path, path}, wholeFile)
	if patch == "" {
		return line
	}
	for _, l := range diffLines(patch) {
		if l.old == line {
			return l.new
		}
	}
	return 0
}
