package schema

import (
	"strings"
	"testing"
)

func TestMetadataIsJudgedWithoutADefinition(t *testing.T) {
	for _, test := range []struct{ group, metadata, want string }{
		{"a.test", "name: a.b-c, namespace: d, finalizers: [a.test/b]", ""},
		{"a.test", "name: Orders", "metadata.name"},
		{"a.test", "name: '${NAME}'", ""},
		{"a.test", "labels: {}", "metadata.name"},
		{"a.test", "generateName: a-", ""},
		{"a.test", "generateName: a_", "metadata.generateName"},
		{"a.test", "name: a, namespace: b.c", "metadata.namespace"},
		{"a.test", "name: a, finalizers: [b c]", "metadata.finalizers[0]"},
		{"a.test", "name: a, labels: {b/c/d: e, f: g h}", "metadata.labels.b/c/d metadata.labels.f"},
		{"a.test", "name: a, annotations: {b_: c, d: true}", "metadata.annotations.b_ metadata.annotations.d"},
		{"a.test", "name: a, anotations: {}", "metadata.anotations"},
		{"user.openshift.io", "name: Shop Team, generateName: A", ""},
		{"user.openshift.io", "name: a/b", "metadata.name"},
	} {
		o := parse(t, "{apiVersion: "+test.group+"/v1, kind: Group, metadata: {"+test.metadata+"}}")
		var got []string
		for _, fault := range CheckMetadata(o) {
			got = append(got, fault.At.Path().String())
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s in %s: got %q, want %q", test.metadata, test.group, got, test.want)
		}
	}
}
