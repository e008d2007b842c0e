package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// isVersion reports whether text is one full version, and so neither a range nor a name such as "latest".
func isVersion(text string) bool {
	_, err := semver.NewVersion(text)
	return err == nil && strings.Count(text, ".") >= 2
}

// pickVersion chooses as Helm does: the version spelled like wanted, or else the highest in that range.
// An empty range stands for the highest release.
func pickVersion(available []string, wanted string) (string, error) {
	if slices.Contains(available, wanted) {
		return wanted, nil
	}
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return "", unit.Failed("%q is neither a version nor a range", wanted)
	}
	var versions []*semver.Version
	for _, text := range available {
		if version, err := semver.NewVersion(text); err == nil {
			versions = append(versions, version)
		}
	}
	if versions == nil {
		return "", unit.Failed("it has no versions")
	}
	slices.SortStableFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	if i := slices.IndexFunc(versions, constraint.Check); i >= 0 {
		return versions[i].Original(), nil
	}
	// The reason names no other version, so that it stays the same as new ones are published.
	return "", unit.Failed("no version matches %s", cmp.Or(wanted, "*"))
}

// pickTag is pickVersion among the tags that are full versions, so that a date or a build number
// is never the highest.
func pickTag(tags []string, wanted string) (string, error) {
	return pickVersion(slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return !isVersion(tag) }), wanted)
}
