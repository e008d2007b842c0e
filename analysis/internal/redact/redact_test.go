package redact

import (
	"fmt"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/report"
)

const holders = `
apiVersion: v1
kind: Secret
metadata: {name: db}
data: {dsn: TGFyay04ODEw}
stringData:
  user: postgres
  pin: "1234"
  app.ini: "host = db\npassword = Wren-7731\n"
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  values:
    image: postgres:17
    url: db://Lark-8810@db
    auth: {adminPassword: Finch-2090, existingSecret: shop-auth, again: Wren-7731}
    env: [{name: API_TOKEN, value: Swift-6604}]
    extraObjects: [{kind: Secret, stringData: {key: Robin-3157}}]
    patch: "kind: Secret\nstringData:\n  key: Crane-4426\n"
    probe: [mysqladmin, ping, -uroot, -pheron]
    sealed: ENC[AES256_GCM,data:Stork]
`

func TestNoValueShows(t *testing.T) {
	objects, err := object.Decode([]byte(holders), object.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	secrets := New(Known{Units: []*unit.Rendered{{Result: &unit.Result{Objects: objects}}}})
	shown := string(secrets.Changed(nil, objects[0], []object.Path{object.Keys("data", "dsn")}).JSON()) +
		string(secrets.Object(objects[1]).JSON())
	for _, value := range []string{
		"TGFyay04ODEw", "Lark", "1234", "Wren", "Finch", "Swift", "Robin", "Crane", "Stork", "heron",
	} {
		if strings.Contains(shown, value) {
			t.Errorf("%q shows in %s", value, shown)
		}
	}
	for _, harmless := range []string{
		`"dsn":"(hidden, changed)"`, `"user":"(hidden)"`, "postgres:17", "shop-auth", "db://(hidden)@db",
	} {
		if !strings.Contains(shown, harmless) {
			t.Errorf("%q is missing from %s", harmless, shown)
		}
	}
}

func TestAMisplacedValueIsHiddenToo(t *testing.T) {
	for _, rest := range []string{
		"kind: Secret\nmetadata: {name: db}\nstringdata: {dsn: Lark-8810}",
		"kind: Secret\nmetadata: {name: db}\ndsn: Lark-8810",
		"kind: Secret\nmetadata: {name: db, dsn: Lark-8810}",
		"kind: secret\nmetadata: {name: db}\nstringData: {dsn: Lark-8810}",
	} {
		objects, err := object.Decode([]byte("apiVersion: v1\n"+rest), object.Origin{})
		if err != nil {
			t.Fatal(err)
		}
		secrets := New(Known{Units: []*unit.Rendered{{Result: &unit.Result{Objects: objects}}}})
		shown := string(secrets.Object(objects[0]).JSON())
		if strings.Contains(shown, "Lark") || !strings.Contains(shown, `"name":"db"`) {
			t.Errorf("%q shows as %s", rest, shown)
		}
	}
}

func TestAChangeInsideAHiddenPartIsMarked(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, data: {a: \"token: same-1234\\npassword: %s\"}}"
	sides, err := object.Decode(fmt.Appendf(nil, settings+"\n---\n"+settings, "old-1234", "new-1234"), object.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	shown := new(Redactor).Changed(sides[0], sides[1], []object.Path{object.Keys("data", "a")}).Get("data", "a").Str()
	if want := "token: (hidden)\npassword: (hidden, changed)"; shown != want {
		t.Errorf("got %q, want %q", shown, want)
	}
}

func TestAMessageKeepsItsWords(t *testing.T) {
	for text, want := range map[string]string{
		"dependency token: cannot fetch it":             "dependency token: cannot fetch it",
		"refused password: Lark-8810 for shop":          "refused password: (hidden) for shop",
		"cannot reach https://shop:lark@example.test/a": "cannot reach https://shop:(hidden)@example.test/a",
	} {
		if got := new(Redactor).Prose(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestValuesFromASecretAreHiddenInAChartsMessage(t *testing.T) {
	layer := unit.Layer{Secret: true, Values: []byte(`{"login": "hunter22"}`)}
	stopped := &unit.Rendered{Result: &unit.Result{Releases: []unit.Release{{Layers: []unit.Layer{layer}}}}}
	if got := New(Known{Units: []*unit.Rendered{stopped}}).Prose("bad login hunter22"); got != "bad login (hidden)" {
		t.Errorf("got %q", got)
	}
}

func TestALineShowsNoOtherLinesSecret(t *testing.T) {
	const text = "kind: ConfigMap\n---\nkind: Secret\nstringData:\n  pin: heron\n"
	for ending, want := range map[string]string{"\n": "kind: ConfigMap", "\r\n": "kind: ConfigMap", "\r": ""} {
		secrets := new(Redactor)
		files := unittest.Tree("").With(map[string][]byte{"a.yaml": []byte(strings.ReplaceAll(text, "\n", ending))})
		at := report.Location{Path: "a.yaml", StartLine: 1, EndLine: 1, Source: []string{text}}
		f := report.Finding{Location: at}
		secrets.Finding(&f, secrets.In(files), secrets.In(files))
		if got := strings.Join(f.Location.Source, "\n"); got != want {
			t.Errorf("with %q: got %q, want %q", ending, got, want)
		}
	}
}
