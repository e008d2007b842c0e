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

func (r Release) String() string { return "1." + strconv.Itoa(int(r)) }

// fieldHistory has a line for each field that only some releases have: its type, its key, the first and the last.
//
//go:generate go run ./fieldhistory -oldest 25 -newest 37 -o fields.txt
//go:embed fields.txt
var fieldHistory string

// lifetime is the releases that have a field. Its zero value stands for all.
type lifetime struct{ first, last Release }

var lifetimes = sync.OnceValue(func() map[string]map[string]lifetime {
	byType := map[string]map[string]lifetime{}
	for line := range strings.Lines(fieldHistory) {
		words := strings.Fields(line)
		if byType[words[0]] == nil {
			byType[words[0]] = map[string]lifetime{}
		}
		byType[words[0]][words[1]] = lifetime{ParseRelease("1." + words[2]), ParseRelease("1." + words[3])}
	}
	return byType
})

// addLifetimes marks the fields that came late, and adds those that the Go type has lost.
func addLifetimes(s *shape, t reflect.Type) {
	for key, life := range lifetimes()[strings.TrimPrefix(t.PkgPath(), "k8s.io/api/")+"."+t.Name()] {
		field, kept := s.fields[key]
		if !kept {
			field.shape = anyShape
		}
		field.lifetime = life
		s.fields[key] = field
	}
}

func (l lifetime) covers(r Release) bool {
	return l.first <= r && (l.last == 0 || min(r, newestRelease) <= l.last)
}

func (c *checker) outOfRelease(n object.Node, life lifetime) {
	text := fmt.Sprintf("is a field only since Kubernetes %s, and the cluster runs %s", life.first, c.release)
	if life.first <= c.release {
		text = fmt.Sprintf("was a field only until Kubernetes %s, and the cluster runs %s", life.last, c.release)
	}
	c.faults = append(c.faults, Fault{At: n, Code: "release", Text: text, Dropped: true, Doubt: OtherRelease, misshapen: true})
}
