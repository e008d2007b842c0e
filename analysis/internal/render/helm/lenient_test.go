package helm_test

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

func TestALenientRenderLeavesOutWhatLacksValues(t *testing.T) {
	for data, want := range map[string]string{
		`a: {{ .Values.site.name }}`:                             `{"a":"UNKNOWN_VALUE","z":"z"}`,
		`a: {{ required "give }} a" .Values.a | lower -}}`:       `{"a":"unknown_value","z":"z"}`,
		`{{ toYaml .Values.site.all | nindent 2 }}`:              `{"z":"z"}`,
		`a: {{ if .Values.site.on }}b{{ else }}c{{ end }}`:       `{"a":"c","z":"z"}`,
		`{{ if not .Values.site }}{{ fail "no site" }}{{ end }}`: `{"z":"z"}`,
		`{{ printf "no %s" "site" | fail }}`:                     `{"z":"z"}`,

		"{{ range list 1 }}{{ $x := index $.Values.site\n . }}a: {{ $x.b.c }}{{ end }}": `{"z":"z"}`,

		// No value that git lacks is at fault in these.
		`{{ if gt (int .Values.size) 2 }}{{ fail "too large" }}{{ end }}`: "too large",
		`{{ include "gone" . }}`:     "no template",
		`a: {{ .Values.size.unit }}`: "can't evaluate field",
	} {
		files := unittest.Tree("-- Chart.yaml --\n{apiVersion: v2, name: a, version: 1.0.0}\n-- templates/a.yaml --\n" +
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  z: z\n  " + data + "\n")
		for _, major := range []int{3, 4} {
			result := helm.Spec{
				Release: unit.Release{
					Dir: ".", KubernetesVersion: "1.34", Helm: unit.ConfiguredHelm(major),
					Incomplete: "a file is missing", Lenient: true,
				},
				Values: []helm.Values{{Text: "size: 3"}},
			}.Render(unittest.Env{Tree: files})
			if result.Stop != nil {
				if result.Status() != unit.StatusFailed || !strings.Contains(result.Stop.Reason, want) {
					t.Errorf("%s: Helm %d gives %+v, want %s", data, major, result.Stop, want)
				}
				continue
			}
			got := strings.NewReplacer(`\u003c`, "", `\u003e`, "").Replace(string(result.Objects[0].Get("data").JSON()))
			if got != want || len(result.Notes) != 1 {
				t.Errorf("%s: Helm %d gives %s and %q, want %s and a note", data, major, got, result.Notes, want)
			}
		}
	}
}
