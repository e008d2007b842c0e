package usage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
)

func analyse(text string, watched ...int) usage.Usage {
	return usage.Of(&usage.Chart{
		BasePath: "shop/templates",
		Code:     []string{"{{ .Values.inCode }}"},
		Templates: []usage.Template{
			{Name: "shop/templates/_part.tpl", Text: "{{ .Values.inPart }}"},
			{Name: "shop/templates/all.yaml", File: "all.yaml", Text: text, Watched: watched},
		},
		Dependencies: []*usage.Chart{{Name: "db", Templates: []usage.Template{
			{Name: "shop/charts/db/templates/_port.tpl", Text: `{{ define "db.port" }}{{ .Values.port }}{{ end }}`},
		}}},
	})
}

func TestWhatIsRead(t *testing.T) {
	for _, c := range []struct{ template, read, unread string }{
		{`{{ if .Values.a.on }}{{ .Values.a.b }}{{ else }}{{ .Values.c }}{{ end }}`, "a.on a.b c", "a.c b"},
		{`{{ with .Values.a }}{{ .b }}{{ $.Values.c }}{{ end }}`, "a.b c", "a.c b"},
		{`{{ range $k, $v := .Values.a }}{{ $k }}{{ $v.b }}{{ .c }}{{ end }}`, "a.x.b a.y.c", "a.x.d"},
		{`{{ toYaml .Values.a | nindent 2 }}`, "a.x.y", "b"},
		{
			`{{ index .Values "a-b" "c" }}{{ dig "d" "e" 1 .Values.AsMap }}{{ hasKey .Values.f "g" }}`,
			"a-b.c d.e f.g", "a-b.d d.f f.h",
		},
		{`{{ (index .Values.a .Release.Name).b }}`, "a.x.b", "a.x.c"},
		{
			`{{ range list "a" "b" }}{{ (get $.Values (printf "%sServer" .)).port }}{{ end }}`,
			"aServer.port bServer.port", "cServer",
		},
		{`{{ $x := .Values.a }}{{ if .Values.on }}{{ $x = .Values.b }}{{ end }}{{ $x.c }}`, "a.c b.c", "a.d"},
		{`{{ $x := dict }}{{ range until 2 }}{{ $x.b }}{{ $x = $.Values.a }}{{ end }}`, "a.b", "a.c"},
		{
			`{{ (default .Values.a .Values.b).c }}{{ (ternary .Values.d .Values.e .Values.on).c }}`,
			"a.c b.c d.c e.c", "a.x e.x",
		},
		{`{{ (mergeOverwrite (deepCopy .Values.a) .Values.b).c }}{{ .Values.a.d }}`, "a.c b.c a.d", "b.d"},
		{`{{ toYaml (pick .Values.a "b") }}`, "a.b.x", "a.c"},
		{
			`{{ define "h" }}{{ .x.b }}{{ .root.Values.c }}{{ end }}{{ include "h" (dict "x" .Values.a "root" $) }}`,
			"a.b c", "a.c",
		},
		{`{{ define "h" }}{{ (index . 1).b }}{{ end }}{{ template "h" list $ .Values.a }}`, "a.b", "a.c b"},
		{`{{ define "h" }}{{ toYaml .Values.a }}{{ end }}{{ (include "h" . | fromYaml).b }}`, "a.b", "a.c"},
		{`{{ define "h" }}x: {{ toYaml .Values.a }}{{ end }}{{ (include "h" . | fromYaml).b }}`, "a.c", "b"},
		{
			`{{ define "h" }}{{ range .children }}{{ include "h" . }}{{ end }}{{ end }}{{ include "h" .Values.a }}`,
			"a.children.*.children.*.children.*.x", "b",
		},
		{
			`{{ define "kind.a" }}{{ .Values.a }}{{ end }}{{ define "other" }}{{ .Values.b }}{{ end }}` +
				`{{ include (printf "kind.%s" .Values.k) . }}`,
			"a k", "b",
		},
		{`{{ include .Values.name . }}`, "anything", ""},
		{`{{ include (print .Template.BasePath "/_part.tpl") . }}`, "inPart", "inCode"},
		{`{{ include (.Template.Name | replace (base .Template.Name) "_part.tpl") . }}`, "inPart", "inCode"},
		{`{{ tpl .Values.a . }}`, "a inCode", "inPart"},
		{`{{ include "db.port" .Subcharts.db }}`, "db.port", "port db.host"},
		{
			`{{ .Values.a.b }}{{ $_ := set . "Values" (merge (deepCopy .Values) .Values.defaults) }}`,
			"a.b defaults.a.b", "defaults.c",
		},
		{`{{ $d := dict }}{{ $_ := set $d "k" .Values.a }}{{ $d.k.b }}`, "a.b", "a.c"},
		{`{{ toYaml . }}`, "anything", ""},
		{`{{ if }}`, "anything", ""},
	} {
		root := analyse(c.template).Root
		for _, key := range strings.Fields(c.read + " " + c.unread) {
			view := root.View()
			for name := range strings.SplitSeq(key, ".") {
				view = view.Child(name)
			}
			if want := slices.Contains(strings.Fields(c.read), key); view.Read() != want {
				t.Errorf("%s: %s is read: %v, want %v", c.template, key, view.Read(), want)
			}
		}
	}
}

func TestTooMuchWorkCountsAsReadingEverything(t *testing.T) {
	const callsNextTwice = `{{ define "h%d" }}` +
		`{{ include "h%[2]d" (list . 1) }}{{ include "h%[2]d" (list . 2) }}{{ end }}`
	var text strings.Builder
	for i := range 40 {
		fmt.Fprintf(&text, callsNextTwice, i, i+1)
	}
	if !analyse(text.String() + `{{ include "h0" 0 }}`).Root.Whole {
		t.Error("the analysis claims to know a chart that it cannot have finished")
	}
}

func TestBranchesOfWatchedLines(t *testing.T) {
	const helper = `{{ define "h" }}{{ with .Values.labels }}x{{ end }}{{ end }}`
	const inLoop = "{{ range .Values.a }}{{ if hasKey . \"b\" }}\nx\n{{ end }}{{ end }}"
	for template, want := range map[string]string{
		"{{ if and .Values.a (not .Values.b) }}\nx\n{{ end }}":                "[{on [a] <nil>} {off [b] <nil>}]",
		"{{ if .Values.a }}{{ else if eq \"x\" .Values.mode }}\nx\n{{ end }}": "[{off [a] <nil>} {equal [mode] x}]",
		inLoop: "[{on [a] <nil>} {present [a * b] <nil>}]",

		"{{ if gt (int .Values.a) 1 }}\nx\n{{ end }}":                   "[{equal [a] 2}]",
		"{{ if .Capabilities.APIVersions.Has \"a/v1\" }}\nx\n{{ end }}": "[{api [] a/v1}]",

		helper + "\n{{ include \"h\" . }}":                                        "[{on [labels] <nil>}]",
		helper + "{{ include \"h\" . }}\nx\n{{ if .Values.a }}unwatched{{ end }}": "",
	} {
		var got string
		for _, branch := range analyse(template, 2).Branches {
			got += fmt.Sprint(branch.Needs)
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", template, got, want)
		}
	}
}
