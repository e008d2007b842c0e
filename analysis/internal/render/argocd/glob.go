package argocd

import (
	"path"
	"strings"

	"github.com/gobwas/glob"
)

// Matches matches a glob as Argo CD does: a star crosses all but the separators, and a broken glob matches nothing.
func Matches(pattern, text string, separators ...rune) bool {
	compiled, err := glob.Compile(pattern, separators...)
	return err == nil && compiled.Match(text)
}

const globCharacters = "*?["

// fixedPart is a path itself, or the deepest folder that holds all that a glob can match.
func fixedPart(glob string) string {
	if wild := strings.IndexAny(glob, globCharacters); wild >= 0 {
		return path.Dir(glob[:wild])
	}
	return glob
}
