package syntax

import (
	"strings"
	"testing"
)

var skeletons = map[string]string{
	"a: {{ .a }}-b\n": "a: x-b\n",
	"a:\n  {{- toYaml .a | nindent 2 }}\nb: 1\n":          "a:\n  \nb: 1\n",
	"a: {{ include \"a\" . }}\n":                          "a: \n",
	"{{ if .a }}\na: 1\n{{ else }}\n- b\n{{ end }}\nc:":   "\na: 1\n\n\n\nc:",
	"{{ define \"a\" }}\n{{ if 1 }}]{{ end }}]{{ end }}a": "\na",
	"{{/* two\nlines */}}a: {{ $b := 1 }}2":               "\na: 2",
}

func TestSkeleton(t *testing.T) {
	for text, want := range skeletons {
		if got := Skeleton(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzSkeletonKeepsItsLines(f *testing.F) {
	for text := range skeletons {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Skeleton(text); strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q gives %q", text, got)
		}
	})
}
