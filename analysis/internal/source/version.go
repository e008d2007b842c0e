package source

import (
	"cmp"
	"regexp"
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

// pickTag is pickVersion among the tags that the source admits. Only full versions count, so that a date or a
// build number is never the highest.
func pickTag(tags []string, source unit.Source) (string, error) {
	filter, err := regexp.Compile(source.TagFilter)
	if err != nil {
		return "", unit.Failed("the filter of its tags is not a regular expression: %v", err)
	}
	var versions []string
	tagOf := map[string]string{}
	for _, tag := range tags {
		version, admitted := strings.CutPrefix(tag, source.TagPrefix)
		if source.Kind == unit.Chart || source.Layer == helmChartLayer {
			version = versionOfTag(version)
		}
		if admitted && filter.MatchString(tag) && isVersion(version) {
			versions, tagOf[version] = append(versions, version), tag
		}
	}
	if versions == nil && source.TagFilter != "" {
		return "", unit.Failed("no version matches the filter %s", source.TagFilter)
	}
	version, err := pickVersion(versions, source.Range)
	return tagOf[version], err
}

// A tag cannot hold a plus, so Helm writes an underscore.
func tagOfVersion(version string) string { return strings.ReplaceAll(version, "+", "_") }
func versionOfTag(tag string) string     { return strings.ReplaceAll(tag, "_", "+") }

// exactTag returns the one tag of a registry that a source names, or "" if it chooses among them.
func exactTag(source unit.Source) string {
	_, err := semver.NewVersion(source.Range)
	if source.Ref == "" && (source.Range == "latest" || err == nil && source.Kind == unit.Chart && !source.Search) {
		return tagOfVersion(source.Range)
	}
	return tagOfVersion(source.Ref)
}

// missingTag says that a registry lacks a tag, and names another spelling of that version if it has one.
func missingTag(tags []string, wanted string) error {
	version := versionOfTag(wanted)
	if other, err := pickTag(tags, unit.Source{Kind: unit.Chart, Range: version}); err == nil {
		return unit.Failed("it has no tag %s. A tag is taken letter for letter, and there is one named %s",
			wanted, other)
	}
	return unit.Failed("no version matches %s", version)
}
