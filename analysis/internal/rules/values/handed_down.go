package values

import (
	"bytes"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// handedDown reports whether a chart of owners gives all its values to each of them, and the key is there for
// that chart itself or for another that it is given to.
func (s *otherReaders) handedDown(key unreadKey) bool {
	if key.layer == nil || key.layer.Object.Name == "" {
		return false
	}
	holdsIt := func(release *whatif.Release) bool {
		return release.Describe().Root.Whole && bytes.Equal(release.Values().At(key.Path()).JSON(), key.JSON())
	}
	namesIt := func(reference usage.Reference) bool {
		return len(reference.Key) > 0 && object.Keys(reference.Key...).Overlaps(key.Path())
	}
	revision, fromAbove := key.release.Revision, false
	for above := key.release.Unit.Parent; above != nil; above = above.Parent {
		rendered := revision.Unit(above.ID)
		if rendered == nil {
			continue
		}
		for _, release := range s.renderer.Releases(revision, rendered) {
			if release.Describe() == nil || !holdsIt(release) {
				continue
			}
			if fromAbove = true; slices.ContainsFunc(release.Describe().References, namesIt) {
				return true
			}
		}
	}
	return fromAbove && slices.ContainsFunc(s.renderer.Reached(), func(pair whatif.Pair) bool {
		other := pair.After
		return other.Unit.Cluster == key.release.Unit.Cluster && !sameChart(other, key.release) &&
			other.Describe() != nil && slices.ContainsFunc(other.Describe().References, namesIt)
	})
}
