package object

import (
	"regexp"
	"slices"
	"strings"
)

// RandomText stands in for text that differs on every render.
const RandomText = "(random)"

// placeholder matches what something fills in later:
// a variable, a SOPS value, a Vault path, a <TOKEN_NAME>, random text.
var placeholder = regexp.MustCompile(`\$\{[A-Za-z_][^}]*\}|ENC\[AES256_GCM,|<path:[^>]+>|` +
	`<[A-Z][A-Z0-9]*(_[A-Z0-9]+)+>|\(random\)`)

// HasPlaceholder reports whether text holds a part whose value git cannot show.
// A renderer keeps a variable of unknown value as "${NAME}", so that it stays unknown wherever it ends up.
func HasPlaceholder(text string) bool {
	return strings.ContainsAny(text, "{[<(") && placeholder.MatchString(text)
}

// Unfilled reports whether text holds a placeholder or a template's "{{ }}", which something else fills in.
func Unfilled(text string) bool { return HasPlaceholder(text) || strings.Contains(text, "{{") }

// Known reports whether the field's own value is one that the cluster will see.
func (n Node) Known() bool {
	if HasPlaceholder(n.Str()) {
		return false
	}
	return n.Object == nil || len(n.Object.Random) == 0 || !slices.ContainsFunc(n.Object.Random, n.Path().HasPrefix)
}

// AllKnown reports whether the field, and every key and value under it, is known.
func (n Node) AllKnown() bool {
	return !n.Any(func(below Node) bool { return !below.Known() || HasPlaceholder(below.Key()) })
}

// Encrypted reports whether SOPS encrypted the object.
func (o *Object) Encrypted() bool { return o.Get("sops").IsMap() }
