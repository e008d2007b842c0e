package object

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Step is a map key or, if Item is set, a list item.
type Step struct {
	Key   string `json:",omitempty"`
	Item  bool   `json:",omitempty"`
	Index int    `json:",omitempty"`
	// Name is the item's name, in a list whose items all have a different one.
	Name string `json:",omitempty"`
}

// Path leads to a field.
type Path []Step

// Keys makes a path of map keys.
func Keys(keys ...string) Path { return Path(nil).Child(keys...) }

// Child returns a new path that goes on through map keys.
func (p Path) Child(keys ...string) Path {
	child := slices.Clip(p)
	for _, key := range keys {
		child = append(child, Step{Key: key})
	}
	return child
}

// Join returns a new path that goes on through more steps.
func (p Path) Join(steps ...Step) Path { return slices.Concat(p, steps) }

// Same reports whether two steps lead to the same place. Names count before positions.
func (s Step) Same(other Step) bool {
	if s.Name != "" && other.Name != "" {
		return s.Name == other.Name
	}
	return s.Item == other.Item && s.Key == other.Key && s.Index == other.Index
}

// HasPrefix reports whether the path is prefix or lies under it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.EqualFunc(p[:len(prefix)], prefix, Step.Same)
}

// Overlaps reports whether either path is the other or lies under it.
func (p Path) Overlaps(other Path) bool { return p.HasPrefix(other) || other.HasPrefix(p) }

var plainKey = regexp.MustCompile(`^[\w$@/-]+$`)

// String writes the path as in `spec.containers[name=shop].args[0]` or `data["app.yaml"]`.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.Name != "":
			text.WriteString("[name=" + step.Name + "]")
		case step.Item:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case !plainKey.MatchString(step.Key):
			text.WriteString("[" + strconv.Quote(step.Key) + "]")
		case i == 0:
			text.WriteString(step.Key)
		default:
			text.WriteString("." + step.Key)
		}
	}
	return text.String()
}

// LastKey is the key of the last step, or "" for an empty path.
func (p Path) LastKey() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1].Key
}
