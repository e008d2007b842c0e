package values

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

func chartName(release *whatif.Release) string {
	if release.Source.Local() {
		return "`" + release.Chart + "`"
	}
	return "`" + release.Chart + "` " + release.Version
}

func quoted(key object.Path) string { return "`" + key.String() + "`" }

func joined(keys []object.Path, word string) string {
	var names []string
	for _, key := range keys {
		names = append(names, quoted(key))
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " " + word + " " + names[last]
}
