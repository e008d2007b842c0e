package schema

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

const anOutline = `
spec!:
  host! path: string
  mode: Fast|Safe
  limits: {"*": quantity}
  backends: [{name!: string, "*": any}]
  selector: LabelSelector
`

func TestOutlineIsSureOnlyOfSlips(t *testing.T) {
	definition, err := FromOutline(anOutline)
	if err != nil {
		t.Fatal(err)
	}
	for spec, want := range map[string]string{
		"host: a, mode: Fast, limits: {cpu: 1}, backends: [{name: b, more: 1}]": "",
		`host: a, selector: {matchLabels: {"k8s:app": a}}`:                      "",
		"host: a, paht: b":                    "spec.paht",
		"host: a, mode: fast":                 "spec.mode",
		"host: a, limits: {cpu: 1GiB}":        "spec.limits.cpu",
		"host: a, selector: {matchLabel: {}}": "spec.selector.matchLabel",
		"host: a, newer: b":                   "spec.newer?",
		"host: a, mode: Newer":                "spec.mode?",
		"path: a":                             "spec.host?",
	} {
		text := "{apiVersion: a.test/v1, kind: A, metadata: {name: a}, spec: {" + spec + "}}"
		objects, err := object.Decode([]byte(text), object.Origin{})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, fault := range definition.Check(t.Context(), objects[0]) {
			got = append(got, fault.At.Path().String()+map[bool]string{true: "?"}[fault.Doubt != Certain])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func FuzzFromOutline(f *testing.F) {
	f.Add(anOutline)
	f.Add("spec: text")
	f.Fuzz(func(t *testing.T, outline string) {
		if definition, err := FromOutline(outline); (definition == nil) == (err == nil) {
			t.Errorf("got %v and %v", definition, err)
		}
	})
}
