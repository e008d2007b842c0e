package schema

import (
	_ "embed"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Release is a minor version of Kubernetes 1.
type Release int

// newestRelease is that of the k8s.io/api module.
const newestRelease Release = 37

var minorVersion = regexp.MustCompile(`^v?1\.(\d+)`)

// ParseRelease reads a version such as "1.34" or "v1.31.2+k3s1". Anything else is taken for the newest.
func ParseRelease(version string) Release {
	if match := minorVersion.FindStringSubmatch(version); match != nil {
		if minor, err := strconv.Atoi(match[1]); err == nil {
			return Release(minor)
		}
	}
	return newestRelease
}

// BeyondSchemas reports whether the release is newer than all that leadline knows. What it has added is unknown.
func (r Release) BeyondSchemas() bool { return r > newestRelease }

func (r Release) String() string { return "1." + strconv.Itoa(int(r)) }

// fieldHistory has a line for each field that only some releases have: its type, its key, the first and the last.
//
//go:generate go run ./fieldhistory -oldest 25 -newest 37 -o fields.txt
//go:embed fields.txt
var fieldHistory string

// releaseRange is the releases that have a field. Its zero value stands for all.
type releaseRange struct{ first, last Release }

var releaseRanges = sync.OnceValue(func() map[string]map[string]releaseRange {
	byType := map[string]map[string]releaseRange{}
	for line := range strings.Lines(fieldHistory) {
		words := strings.Fields(line)
		if byType[words[0]] == nil {
			byType[words[0]] = map[string]releaseRange{}
		}
		byType[words[0]][words[1]] = releaseRange{ParseRelease("1." + words[2]), ParseRelease("1." + words[3])}
	}
	return byType
})

// addReleaseRanges marks the fields that only some releases have, and adds those that the Go type has dropped.
func addReleaseRanges(s *shape, t reflect.Type) {
	for key, releases := range releaseRanges()[strings.TrimPrefix(t.PkgPath(), "k8s.io/api/")+"."+t.Name()] {
		field, kept := s.fields[key]
		if !kept {
			field.shape = anyShape
		}
		field.releaseRange = releases
		s.fields[key] = field
	}
}

func (l releaseRange) covers(r Release) bool {
	return l.first <= r && (l.last == 0 || min(r, newestRelease) <= l.last)
}

func (c *checker) outOfRelease(n object.Node, releases releaseRange) {
	text := fmt.Sprintf("is a field only since Kubernetes %s, and the cluster runs %s", releases.first, c.release)
	if releases.first <= c.release {
		text = fmt.Sprintf("was a field only until Kubernetes %s, and the cluster runs %s", releases.last, c.release)
	}
	c.faults = append(c.faults, Fault{
		At: n, Code: "release", Text: text,
		Dropped: true, Doubt: OtherRelease, misshapen: true,
	})
}
