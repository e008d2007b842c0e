package embedded

import "testing"

func TestAFileMayBeATemplateOrADialect(t *testing.T) {
	for format, texts := range map[Format][]string{
		JSON: {
			"", "\ufeff{}", "{\"a\": 1}\n{\"a\": 2}\n", "{\n// why\n\"a\": \"http://b\", /* and */\n}",
			`{"a": ${PORT}, "b": $PORT, "c": $(PORT), "d": {{ .Port }}, "e": __PORT__, "f": %PORT%}`,
			"{\"a\": 1,\n  ${MORE}\n}", `{"a": {{ env "A" | toJson }}}`, "[{% for a in b %}1,{% endfor %}]",
		},
		YAML: {
			"a:\n{{- range .B }}\n  - {{ . }}\n{{- end }}", "a: {{ .B }}:{{ .C }}", "a: @project.version@",
			"a: %env(B)%", "a: {user}-home",
			"a: 1\n${MORE}\nb: 2", "a: <%= b ? 1 : 2 %>", "a: [${B}, ${C:-${D}}]", "a: [[ .B ]]/c",
			"a: {{ if .B }}[c]{{ else }}[d]{{ end }}",
		},
		TOML: {"a = ${B}", "a = {{ .B }}\n[[c]]"},
		XML:  {"<a b=\"{{ c \"d\" }}\"/>", "<a><PASS_WORD></a>"},
	} {
		for _, text := range texts {
			if err := ParseFile(format, text); err != nil {
				t.Errorf("%s refuses %q: %v", format, text, err)
			}
		}
	}
}

func TestAFaultBesideABlankIsFound(t *testing.T) {
	for format, texts := range map[Format][]string{
		JSON: {`{"a": "http://b",}`, `{"a": "${B}" "c": 1}`, "{\n// why\n\"a\": 1 \"b\": 2}", `{"a": "{{pod}}"`, `{}}`},
		YAML: {
			"a: ${B}\nc\nd: 1", "a: '{{ range .B }}{{ end }}'\n b: 1", "a: {{ $labels.pod }} is down",
			"a: [b\n#if only",
		},
		TOML: {"[[a]]\nb = c"},
	} {
		for _, text := range texts {
			if ParseFile(format, text) == nil {
				t.Errorf("%s takes %q", format, text)
			}
		}
	}
}
