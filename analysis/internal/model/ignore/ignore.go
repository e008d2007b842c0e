// Package ignore reads files in the format of .gitignore.
package ignore

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// Pattern is a line of an ignore file, as a glob that starts at the file's folder.
type Pattern struct {
	dir, glob            string
	include, foldersOnly bool
}

// Read parses an ignore file of the folder dir.
func Read(dir, text string) []Pattern {
	var patterns []Pattern
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		p := Pattern{dir: dir}
		line, p.include = strings.CutPrefix(line, "!")
		line, p.foldersOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		p.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		patterns = append(patterns, p)
	}
	return patterns
}

// matches reports whether the pattern names a file, or a folder above it.
func (p Pattern) matches(file string) bool {
	if !tree.Under(file, p.dir) || file == p.dir {
		return false
	}
	name := strings.TrimPrefix(file, p.dir+"/")
	if p.foldersOnly {
		name = path.Dir(name)
	}
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(p.glob, name) {
			return true
		}
	}
	return false
}

// Covers lets the last match decide. Unlike git, Flux can take a file back out of an ignored folder.
func Covers(patterns []Pattern, file string) bool {
	for _, p := range slices.Backward(patterns) {
		if p.matches(file) {
			return !p.include
		}
	}
	return false
}

// ByGit reports whether the .gitignore files above a path keep it out of git.
func ByGit(files tree.FS, name string) bool {
	var patterns []Pattern
	for dir := name; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		if text, err := files.ReadFile(path.Join(dir, ".gitignore")); err == nil {
			patterns = append(Read(dir, string(tree.Text(text))), patterns...)
		}
	}
	return Covers(patterns, name)
}
