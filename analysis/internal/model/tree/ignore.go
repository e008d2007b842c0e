package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"
)

// IgnorePatterns is a list of patterns in the format of .gitignore, which are matched as Flux matches them.
type IgnorePatterns []gitignore.Pattern

// ParseIgnore reads patterns that apply to the folder dir and all that is in it.
func ParseIgnore(dir, text string) IgnorePatterns {
	var domain []string
	if dir != "." {
		domain = strings.Split(dir, "/")
	}
	return sourceignore.ReadPatterns(strings.NewReader(text), domain)
}

// Ignores lets the last pattern that matches a file decide. Unlike git, it lets a
// pattern take a file back out of an ignored folder.
func (p IgnorePatterns) Ignores(file string) bool {
	return gitignore.NewMatcher(p).Match(strings.Split(file, "/"), false)
}

// fromGitSyntax rewrites two forms that git reads and Flux does not: "[!a]", and "**" with no slash after it.
var fromGitSyntax = strings.NewReplacer("[!", "[^", "**/", "**/", "**", "*")

// IgnoredByGit reports whether the .gitignore files above a path keep it out of git.
func IgnoredByGit(files FS, name string) bool {
	var patterns IgnorePatterns
	for dir := name; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		if text, err := files.ReadFile(path.Join(dir, ".gitignore")); err == nil {
			patterns = slices.Concat(ParseIgnore(dir, fromGitSyntax.Replace(string(Text(text)))), patterns)
		}
	}
	return patterns.Ignores(name)
}
