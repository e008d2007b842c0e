package reference

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func TestKeysOf(t *testing.T) {
	const (
		secret   = "apiVersion: v1, kind: Secret, "
		sealed   = "apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, "
		named    = "metadata: {name: a}, "
		patch    = "metadata: {name: a, annotations: {sealedsecrets.bitnami.com/patch: 'true'}}, "
		template = "template: {data: {url: x}}"
	)
	external := func(spec string) string {
		return "apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: a}, " +
			"spec: {data: [{secretKey: a}], " + spec + "}"
	}
	for name, test := range map[string]struct {
		fields, keys string
		complete     bool
	}{
		"Secret":                {secret + "data: {a: eA==}, stringData: {b: x}", "a b", true},
		"empty Secret":          {secret, "", false},
		"service account token": {secret + "type: kubernetes.io/service-account-token, data: {a: eA==}", "a", false},
		"sealed":                {sealed + named + "spec: {encryptedData: {a: x}, " + template + "}", "a url", true},
		"sealed patch":          {sealed + patch + "spec: {encryptedData: {a: x}}", "a", false},
		"external":              {external(""), "a", true},
		"dataFrom":              {external("dataFrom: [{}]"), "a", false},
		"template":              {external("dataFrom: [{}], target: {" + template + "}"), "url", true},
		"empty template":        {external("target: {template: {data: {}}}"), "a", true},
		"merged template":       {external("target: {template: {mergePolicy: Merge, data: {url: x}}}"), "a url", true},
		"templateFrom":          {external("target: {template: {templateFrom: [{}]}}"), "a", false},
		"merged into a Secret":  {external("target: {creationPolicy: Merge}"), "a", false},
		"template as a key":     {external("target: {template: {data: {'{{ .a }}': x}}}"), "{{ .a }}", false},
		"variable as a key":     {external("target: {template: {data: {'${A}': x}}}"), "", false},
		"number as a key":       {strings.Replace(external(""), "secretKey: a", "secretKey: 1", 1), "1", true},
	} {
		objects, err := object.Decode([]byte("{"+test.fields+"}"), object.Origin{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		provided := Provided(objects[0])
		keys, complete := provided[len(provided)-1].Keys()
		if strings.Join(keys, " ") != test.keys || complete != test.complete {
			t.Errorf("%s: got %q, %t; want %q, %t", name, keys, complete, test.keys, test.complete)
		}
	}
}
