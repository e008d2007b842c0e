package flux

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/envsubst"
)

// substitution is a postBuild with the objects that it reads, and a text with what comes of it.
type substitution struct{ objects, postBuild, text, want, faults string }

func (s substitution) archive() string {
	return s.objects + kustomization("path: app, postBuild: {"+s.postBuild+"}") +
		"-- app/a.yaml --\n" + manifest("v1", "ConfigMap", "a", "data: {text: '"+s.text+"'}")
}

func substitutions() map[string]substitution {
	const encrypted = `"ENC[AES256_GCM,data:abc,type:str]"`
	from := func(kind, fields string) (string, string) {
		return manifest("v1", kind, "vars", fields), "substituteFrom: [{kind: " + kind + ", name: vars}]"
	}
	configMap, fromConfigMap := from("ConfigMap", `data: {A: "one\n", PORT: "80"}`)
	sops, fromSecret := from("Secret", "data: {A: "+encrypted+"}, sops: {}")
	plain, _ := from("Secret", "stringData: {A: hunter2}")
	external := func(spec string) string {
		return manifest("external-secrets.io/v1", "ExternalSecret", "x", "spec: {"+spec+"}")
	}
	return map[string]substitution{
		"from a ConfigMap": {configMap, fromConfigMap, "${A}-${A^^}-${B:=two}", `"one-ONE-two"`, ""},
		"inline wins":      {configMap, fromConfigMap + ", substitute: {A: inline}", "${A}", `"inline"`, ""},
		"quotes are lost":  {configMap, fromConfigMap, "${PORT}", "80", ""},
		"escaped":          {configMap, fromConfigMap, "$A $${B} $$", `"$A ${B} $"`, ""},
		"no variables":     {"", "", "$${A} ${B:=b}", `"$${A} ${B:=b}"`, ""},
		"always":           {"", "substituteStrategy: Always", "${B:=b}", `"b"`, ""},
		"undefined": {
			configMap, fromConfigMap, "${A} ${B} ${C:=${D}}", `"one ${B} ${C:=${D}}"`, "B=${B} D=${C:=${D}}",
		},
		"refused":      {configMap, fromConfigMap, "${list[@]} ${A}", `"${list[@]} one"`, "=${list[@]}"},
		"encrypted":    {sops, fromSecret, "${A:=a} ${A/./-} ${#A} ${B}", `"${A} ${A/./-} ${A} ${B}"`, "B=${B}"},
		"secret":       {plain, fromSecret, "${A}", `"${A}"`, ""},
		"made by hand": {"", fromSecret, "${B} ${C:=c}", `"${B} c"`, ""},
		"external keys": {
			external("target: {name: vars}, data: [{secretKey: A}]"), fromSecret, "${A} ${B}", `"${A} ${B}"`, "B=${B}",
		},
		"external, any key": {external("target: {name: vars}, dataFrom: [{}]"), fromSecret, "${B}", `"${B}"`, ""},
	}
}

func TestSubstitution(t *testing.T) {
	for name, test := range substitutions() {
		t.Run(name, func(t *testing.T) {
			result := newWorld(t, test.archive()).render(t)
			equal(t, field(t, result, "data", "text"), test.want)
			var faults []string
			for _, fault := range result.Variables {
				equal(t, fmt.Sprint(fault.Object, " ", fault.Field), "ConfigMap/a data.text")
				faults = append(faults, fault.Name+"="+fault.Expression)
			}
			equal(t, strings.Join(faults, " "), test.faults)
		})
	}
}

func TestConfiguredVariablesFillOnlyWhatGitLacks(t *testing.T) {
	const postBuild = "postBuild: {substitute: {A: git}, substituteFrom: [{kind: Secret, name: vars}]}"
	w := newWorld(t, kustomization("path: app, "+postBuild)+configMapFile("app/a.yaml", "'${A}-${B}'"))
	w.cluster.Variables = map[string]string{"A": "config", "B": "config"}
	equal(t, outcome(w.render(t)), "ConfigMap/git-config")
}

func TestSubstitutionsThatFail(t *testing.T) {
	for substitute, want := range map[string]string{
		"A-B: c": "failed at spec.postBuild: Flux refuses the variable name A-B, " +
			"which may hold only letters, digits and underscores",
		"A: 'b: c'": "failed at app/a.yaml: ConfigMap/${A} is not valid once its variables are substituted: " +
			"mapping values are not allowed in this context",
	} {
		owner := kustomization("path: app, postBuild: {substitute: {" + substitute + "}}")
		w := newWorld(t, owner+configMapFile("app/a.yaml", "'${A}'"))
		equal(t, outcome(w.render(t)), want)
	}
}

func TestKeysThatGitCannotShowAreNotUndefined(t *testing.T) {
	external := func(spec string) string {
		return manifest("external-secrets.io/v1", "ExternalSecret", "vars", "spec: {"+spec+"}")
	}
	sealed := func(metadata string) string {
		return manifest("bitnami.com/v1alpha1", "SealedSecret", "vars"+metadata, "spec: {encryptedData: {A: x}}")
	}
	for name, test := range map[string]struct {
		makers    string
		undefined int
	}{
		"every key is shown":  {sealed(""), 1},
		"a patch":             {sealed(", annotations: {sealedsecrets.bitnami.com/patch: 'true'}"), 0},
		"a template as a key": {external(`target: {template: {data: {"{{ .name }}": x}}}`), 0},
		"a variable as a key": {external(`data: [{secretKey: "${KEY}"}]`), 0},
		"a maker has no keys": {sealed("") + external(""), 0},
	} {
		t.Run(name, func(t *testing.T) {
			owner := kustomization("path: app, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}")
			result := newWorld(t, test.makers+owner+configMapFile("app/a.yaml", "'${B}'")).render(t)
			equal(t, outcome(result), "ConfigMap/${B}")
			equal(t, len(result.Variables), test.undefined)
		})
	}
}

// Expanding one expression at a time must give what Flux's strict mode gives for the whole text.
func TestExpandAgreesWithFlux(t *testing.T) {
	v := &variables{Values: map[string]string{"A": "a.b", "E": ""}}
	pieces := []string{
		"$", "${", "${", "${A", "${A}", "${E", "${U", "}", "}", "}", "{",
		":=", ":-", "/", ".", "^^", "%", "#", "A", " ", "\n", `\`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		text := ""
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		want, err := envsubst.Eval(text, func(name string) (string, bool) {
			value, defined := v.Values[name]
			return value, defined
		})
		got, faults := v.expand(text)
		if (err != nil) != (len(faults) > 0) || (err == nil && got != want) {
			t.Fatalf("%q gives %q, %v; Flux gives %q, %v", text, got, faults, want, err)
		}
	}
}
