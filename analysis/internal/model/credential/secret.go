package credential

import (
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// A typo such as `stringdata:` or a lost indent leaves a value outside `data`, on just the line that a finding quotes.
// So everything in a Secret is secret but for the fields named here.
var (
	publicFields   = []string{"apiVersion", "kind", "metadata", "type", "immutable", "sops"}
	publicMetadata = strings.Fields("name generateName namespace labels annotations finalizers ownerReferences " +
		"creationTimestamp")
)

// secretKinds matches "Secret" and its common misspellings.
const secretKinds = `(?i:se[ck]{1,2}[er]{1,3}t{0,2}s?|s[ec]{1,2}rets?)`

var secretKind = regexp.MustCompile(`^` + secretKinds + `$`)

// IsSecret reports whether a map is a Secret or was meant as one, also where it lies inside another object.
func IsSecret(n object.Node) bool {
	kind, _ := n.Map()["kind"].(string)
	// A reference to a Secret has that kind too, and none of these fields.
	holds := n.Map()["metadata"] != nil || n.Map()["data"] != nil || n.Map()["stringData"] != nil
	return (holds && secretKind.MatchString(kind)) || (n.Map()["stringData"] != nil && n.Map()["apiVersion"] == "v1")
}

// IsPrivate reports whether a field of a Secret, given by its path from there, can hold a secret value.
func IsPrivate(field object.Path) bool {
	switch {
	case len(field) == 0:
		return false
	case field[0].Key != "metadata":
		return !slices.Contains(publicFields, field[0].Key)
	}
	return len(field) > 1 && !slices.Contains(publicMetadata, field[1].Key)
}

// InField reports whether a field's value is secret: by its place in a Secret, or by its key.
func InField(n object.Node) bool {
	field := n.Path()
	misplaced := n.Key() == "immutable" && !noSecret.MatchString(n.Scalar())
	if n.Object != nil && IsSecret(n.Object.Root()) && (IsPrivate(field) || misplaced) {
		return true
	}
	key := n.Key()
	if key == "value" && n.Object != nil {
		key = n.Object.Root().At(field[:len(field)-1]).Get("name").Str()
	}
	return Under(key, n.Scalar())
}
