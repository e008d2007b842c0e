package schema

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

const longestQuote = 80

// Quote writes a scalar for a message.
func Quote(n object.Node) string {
	text := n.Scalar()
	switch {
	case credential.InField(n), n.IsMap(), n.IsList(), len(text) > longestQuote, strings.ContainsAny(text, "`\n"):
		return "the value"
	case text == "":
		return "an empty value"
	}
	return "`" + text + "`"
}

// Name writes the end of a field's path, which is enough to recognise it in a message.
func Name(path object.Path) string {
	if len(path) == 0 {
		return "it"
	}
	start := max(0, len(path)-3)
	if start > 0 && path[start].Item {
		start--
	}
	return "`" + path[start:].String() + "`"
}

// Alternatives writes "`a`, `b` or `c`".
func Alternatives(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return "`" + words[0] + "`"
	}
	return "`" + strings.Join(words[:last], "`, `") + "` or `" + words[last] + "`"
}
