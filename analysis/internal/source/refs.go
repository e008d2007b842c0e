package source

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

var (
	commitPrefix = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	commitID     = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// refs maps the full names of a repository's refs to object ids.
type refs map[string]string

func parseRefs(listing []byte) refs {
	parsed := refs{}
	for line := range strings.Lines(string(listing)) {
		if columns := strings.Fields(line); len(columns) == 2 && commitPrefix.MatchString(columns[0]) {
			parsed[columns[1]] = columns[0]
		}
	}
	return parsed
}

// find returns the object id, perhaps a short one, that a source selects.
// Only an id ever reaches git, never the text that a repository wrote.
func (r refs) find(source unit.Source) (string, error) {
	if source.Ref == "" {
		var tags []string
		for _, name := range slices.Sorted(maps.Keys(r)) {
			if tag, isTag := strings.CutPrefix(name, "refs/tags/"); isTag {
				tags = append(tags, tag)
			}
		}
		tag, err := pickTag(tags, source)
		return r["refs/tags/"+tag], err
	}
	branch := strings.TrimPrefix(source.Ref, "refs/heads/")
	for _, name := range []string{
		"refs/tags/" + source.Ref, "refs/remotes/origin/" + branch, "refs/heads/" + branch, source.Ref,
	} {
		if id, found := r[name]; found {
			return id, nil
		}
	}
	if commitPrefix.MatchString(source.Ref) {
		return source.Ref, nil
	}
	return "", unit.Failed("it has no branch or tag named %s", source.Ref)
}
