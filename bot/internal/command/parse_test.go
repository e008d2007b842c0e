package command

import (
	"slices"
	"strings"
	"testing"
)

var comments = map[string][]Command{
	"/leadline": {{Verb: "help"}},
	"Thanks!\r\n /Leadline  ACCEPT  it is\tok\r\n": {{"accept", "it is ok"}},
	"/leadline review\n/leadline acept x":          {{Verb: "review"}, {"acept", "x"}},
	"> earlier\n\n/leadline review":                {{Verb: "review"}},
	"```\ncode\n```\n/leadline review":             {{Verb: "review"}},
	"```a``` and `<pre>`\n/leadline review":        {{Verb: "review"}},
	"<!-- a -->\n/leadline review":                 {{Verb: "review"}},
	"try /leadline review":                         nil,
	"/leadlines review":                            nil,
	"`/leadline review`":                           nil,
	"    /leadline review":                         nil,
	"> /leadline review":                           nil,
	"> you wrote\n/leadline review":                nil,
	">>>\n\n/leadline review\n>>>":                 nil,
	"````\n```\n/leadline review\n````":            nil,
	"~~~sh\n```\n/leadline review":                 nil,
	"- ```\n  /leadline review\n  ```":             nil,
	"<!--\n/leadline review\n-->":                  nil,
	"<PRE>\n/leadline review\n</PRE>":              nil,
}

func TestParse(t *testing.T) {
	for body, want := range comments {
		if got := Parse(body); !slices.Equal(got, want) {
			t.Errorf("Parse(%q) = %v, want %v", body, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for body := range comments {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, command := range Parse(body) {
			if command.Verb == "" || strings.ContainsAny(command.Verb+command.Arguments, "\r\n") {
				t.Errorf("malformed command %q", command)
			}
		}
		fence := strings.Repeat("`", strings.Count(body, "`")+3)
		quoted := "> " + strings.ReplaceAll(body, "\n", "\n> ")
		for _, cited := range []string{quoted, fence + "\n" + body + "\n" + fence} {
			if got := Parse(cited); got != nil {
				t.Errorf("%q gives %v", cited, got)
			}
		}
	})
}
