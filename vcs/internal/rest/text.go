package rest

import (
	"strings"
	"unicode/utf8"
)

// Cut shortens text to at most limit bytes, and shows that it did.
func Cut(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	end := limit - len(ellipsis)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ellipsis
}

// OneLine makes text fit for a status: one line of at most limit bytes, without
// the four-byte characters that GitHub refuses.
func OneLine(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if r > 0xFFFF {
			return -1
		}
		return r
	}, text)
	return Cut(strings.Join(strings.Fields(text), " "), limit)
}
