package scan

import (
	"fmt"
	"strings"
	"testing"
)

const twoDefinitions = `{{- if .Values.crds }}
kind: CustomResourceDefinition
spec:
  group: "a.example.test" # ours
  names:
    listKind: PeerList
    kind: Peer
  scope: Cluster
  versions:
    - schema:
        properties:
          kind: {type: string}
          scope: Namespaced
{{- end }}
---
kind: ClusterRole
scope: Cluster
---
spec:
  scope: Namespaced
  names:
    kind: ClusterPeer
  group: b.example.test
kind: CustomResourceDefinition
`

func TestDefinitionsIn(t *testing.T) {
	const want = "[{{a.example.test Peer} Cluster} {{b.example.test ClusterPeer} Namespaced}]"
	for _, text := range []string{twoDefinitions, strings.ReplaceAll(twoDefinitions, "\n", "\r\n")} {
		if got := fmt.Sprint(definitionsIn([]byte(text))); got != want {
			t.Errorf("got %s", got)
		}
	}
}

func FuzzDefinitionsIn(f *testing.F) {
	f.Add(twoDefinitions)
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range definitionsIn([]byte(text)) {
			if !strings.Contains(text, found.Kind.Kind) || found.Scope == "" {
				t.Errorf("got %v", found)
			}
		}
	})
}
