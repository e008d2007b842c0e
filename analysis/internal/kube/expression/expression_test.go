package expression

import (
	"errors"
	"fmt"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func variablesOf(t *testing.T) Variables {
	objects, err := object.Decode([]byte(`{apiVersion: a.test/v1, kind: A, metadata: {name: a, labels: {app: shop}},
  spec: {size: 2Gi, host: "${HOST}", none: null, hosts: [a, "${B}"], byName: {"${C}": 1}, note: "a `+"`b`"+`\nc"}}`),
		object.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	return Of(objects[0])
}

func TestWhatGitDoesNotShowGivesNoResult(t *testing.T) {
	for text, want := range map[string]string{
		"quantity(object.spec.size).isGreaterThan(quantity('1Gi'))": "true",
		"has(object.spec.none)":                                             "false",
		"object.spec.host == 'a' || object.spec.size == '2Gi'":              "true",
		"selects({'matchLabels': {'app': 'web'}}, object.metadata.labels)":  "false",
		"selects({'matchLabels': {'app': 'shop'}}, object.metadata.labels)": "true",
		"object.spec.host == 'a'":                                           "unknown",
		"object.spec.?host.orValue('') == 'a'":                              "unknown",
		"'c' in object.spec.hosts":                                          "unknown",
		"'c' in object.spec.byName":                                         "unknown",
		"object.metadata.namespace == 'shop'":                               "unknown",
		"object.spec.absent == 1":                                           "unknown",
	} {
		value, err := variablesOf(t).Bool(text)
		got := fmt.Sprint(value)
		if err != nil {
			got = "unknown"
		}
		if got != want || Validate(text) != nil {
			t.Errorf("%s: got %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestACostlyExpressionIsStopped(t *testing.T) {
	const text = "cel.bind(l, lists.range(5000), l.all(a, lists.range(5000).size() > 0))"
	if _, err := variablesOf(t).Bool(text); !errors.Is(err, ErrTooCostly) {
		t.Errorf("got %v", err)
	}
}

func TestFillKeepsTextAsText(t *testing.T) {
	if got := variablesOf(t).Fill("`{{ object.spec.note }}` on {{ object.spec.host }}"); got != "`a 'b' c` on …" {
		t.Errorf("got %q", got)
	}
}
