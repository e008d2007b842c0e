package scan

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

// FilesNamingAny is FilesNaming for many kinds, in one walk of the tree.
func (s *Scanner) FilesNamingAny(kinds []string) []string {
	isWanted := func(word string) bool { return slices.Contains(kinds, word) }
	return slices.DeleteFunc(slices.Clone(s.files.Paths()), func(file string) bool {
		if !manifests.HasExtension(file) {
			return true
		}
		found := s.cache.facts(s.files, file)
		return !found.Manifest || !slices.ContainsFunc(found.Words, isWanted)
	})
}
