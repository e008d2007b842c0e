package helmfile

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
)

func TestOnlySomeFaultsCanComeFromAnUnknownValue(t *testing.T) {
	const tag = `tag: {{ requiredEnv "TAG" }}` + "\n"
	const requires = "-- chart/templates/a.yaml --\n# {{ required \"give it\" .Values.word }}\n"
	const sealed = "-- sealed.yaml --\nother: ENC[a]\nsops: {}\n"
	for archive, want := range map[string]bool{
		withTemplate(tag + "a: {{ .Values.sise }}"):                       false,
		withTemplate(tag + `a: {{ .Values | get "sise" }}`):               false,
		withWeb("secrets: [sealed.yaml]") + sealed + requires:             false,
		withTemplate(`a: {{ .Values | get (requiredEnv "KEY") }}`):        true,
		withTemplate(`{{ if requiredEnv "A" }}{{ fail "no" }}{{ end }}`):  true,
		withTemplate(`{{ if not (env "A") }}{{ .Values.sise }}{{ end }}`): true,
		withTemplate(`word: {{ env "A" | default "" }}`) + requires:       true,
	} {
		stop := renderAll(t, archive, prod).stop()
		if stop == nil || stop.Status != unit.StatusFailed || stop.NeedsValues != want {
			t.Errorf("%s\ngot %#v, want NeedsValues %t", archive, stop, want)
		}
	}
}

func TestAKeyThatTheHelmfileMissesRestsOnNoVariable(t *testing.T) {
	o := renderAll(t, withWeb(`version: {{ requiredEnv "A" }}{{ .Values.sise }}`), prod)
	if o.Status() != unit.StatusFailed || len(o.StandIns) > 0 {
		t.Errorf("got %v with %v", o.Stop, o.StandIns)
	}
}

func TestAChartThatRefusesAPlaceholderNamesNoVariables(t *testing.T) {
	const refuses = "-- chart/templates/a.yaml --\n{{ if .Values.word }}{{ fail \"no\" }}{{ end }}\n"
	stop := renderAll(t, withTemplate(`word: {{ requiredEnv "A" }}`)+refuses, prod).stop()
	if stop == nil || stop.Status != unit.StatusSkipped || stop.Remedy != acceptUnknown {
		t.Errorf("got %#v", stop)
	}
}

func TestNeeds(t *testing.T) {
	const others = `
    namespace: shop
  - {name: cart, namespace: shop, chart: chart, installed: false}
  - {name: queue, namespace: infra, chart: chart}
  - {name: cache, chart: chart}`
	for needs, says := range map[string]string{
		"cart, shop/cart, infra/queue, any/cache": "",
		"'{{`{{ .Release.Namespace }}`}}/cart'":   "",
		`'shop/{{ requiredEnv "NAME" }}'`:         "",
		"shop/carts":                              "Did you mean `shop/cart`?",
		"queue":                                   "Did you mean `infra/queue`?",
		"shop/ledger":                             "names `shop/ledger`, which is no release",
	} {
		stop := renderAll(t, withWeb("needs: ["+needs+"]"+others), prod).stop()
		if (stop == nil) != (says == "") || (stop != nil && (stop.Line != 8 || !strings.Contains(stop.Reason, says))) {
			t.Errorf("%s: got %v, want %q", needs, stop, says)
		}
	}
}

func TestAMarkBeforeTheOnlyKeyIsNoted(t *testing.T) {
	const web = "releases: [{name: web, chart: chart}]\n"
	for content, want := range map[string]bool{"\ufeff" + web: true, "\ufeff# Ours.\n" + web: false, web: false} {
		files := unittest.Tree(echoChart).With(map[string][]byte{"helmfile.yaml": []byte(content)})
		owner := Run{Path: "helmfile.yaml"}.Render(unittest.Env{Tree: files}).Declared[0]
		if got := strings.Contains(string(owner.JSON), "byte order mark"); got != want {
			t.Errorf("%q: got %s", content, owner.JSON)
		}
	}
}
