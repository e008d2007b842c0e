package report

import (
	"strings"
	"testing"
)

func TestTextShowsNoControlCharacterFromASourceLine(t *testing.T) {
	const above = "a: 1 # \x1b[2J\u202e\n"
	insertion := &Fix{Edits: []Edit{{Replaced: above, Text: above + "b: 2\n"}}}
	for want, finding := range map[string]Finding{
		"        a: 1 # \ufffd[2J\ufffd\n      + b: 2\n": {Fix: insertion},
		"      | \ufffd ^^^^\n":                          {Location: Location{Source: []string{"\v a: 1"}}},
	} {
		var out strings.Builder
		must(t, Text{}.Write(&out, &Report{Findings: []Finding{finding}}))
		if !strings.Contains(out.String(), want) {
			t.Errorf("got %q, which lacks %q", out.String(), want)
		}
	}
}
