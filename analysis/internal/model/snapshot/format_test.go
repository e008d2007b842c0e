package snapshot

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

const sample = `leadlineSnapshot: 1
taken: "2026-03-14"
kubernetesVersion: v1.34.3
notListed: [{what: secrets, reason: forbidden, except: [shop, empty]}]
apis: {a.test/v1: {namespaced: [Till]}}
namespaces: {shop: &labels {tier: prod}, blog: *labels}
classes: {StorageClass.storage.k8s.io: {fast: {default: true}}}
secrets: {shop: {db: {type: Opaque, keys: [password]}}, empty: {}}
configMaps: {}
argoClusters: {argocd/edge: {name: edge}}
definitions:
  tills.a.test: {kind: Till, scope: Namespaced, versions: [{name: v1, schema: '{"properties":{"a":{"enum":[1]}}}'}]}
`

func mustParse(t testing.TB, text string) *Snapshot {
	t.Helper()
	s, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAnUntidyFileReadsTheSame(t *testing.T) {
	untidy := "\ufeff---\r\n# nothing\r\n---\r\n" + strings.ReplaceAll(sample, "\n", "\r\n") + "---\r\n"
	if diff := cmp.Diff(mustParse(t, sample), mustParse(t, untidy)); diff != "" {
		t.Error(diff)
	}
}

func TestWhatWasNotListedIsUnknown(t *testing.T) {
	s, bare := mustParse(t, sample), mustParse(t, sample[:strings.Index(sample, "notListed")])
	for id, want := range map[object.ID]bool{
		{Kind: "Secret", Namespace: "shop"}: true, {Kind: "Secret", Namespace: "empty"}: true,
		{Kind: "Secret", Namespace: "blog"}: false, {Kind: "Secret"}: false,
		{Kind: "ConfigMap", Namespace: "new"}: true, {Kind: "Service", Namespace: "shop"}: false,
		{Group: "storage.k8s.io", Kind: "StorageClass"}: true, {Group: "node.k8s.io", Kind: "RuntimeClass"}: false,
		{Kind: "Namespace"}: true,
	} {
		if s.Lists(id) != want || bare.Lists(id) {
			t.Errorf("%+v is listed: %t, and in a file without it: %t", id, s.Lists(id), bare.Lists(id))
		}
	}
}

func TestFaults(t *testing.T) {
	for want, text := range map[string]string{
		"`taken` is not a date":      strings.Replace(sample, "2026-03-14", "today", 1),
		"not a Kubernetes version":   strings.Replace(sample, "v1.34.3", "latest", 1),
		"`tills.a.test` is not JSON": strings.Replace(sample, "}}}'", "'", 1),
		"more than one document":     sample + "---\n" + sample,
		"line 13 is not as":          sample + "secrets: {}\n",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse([]byte(text))
		if err != nil {
			return
		}
		known := mustParse(t, sample)
		for _, merged := range []*Snapshot{s.Refreshed(known), known.Refreshed(s)} {
			merged.Objects(object.ID{Kind: "Secret"})
			merged.CRD("a.test", "Till")
			if len(merged.ArgoSecrets()) == 0 || !merged.Namespaced("a.test/v1", "Till") {
				t.Error("a refresh lost a cluster or an API")
			}
		}
		var written bytes.Buffer
		if err := s.Write(&written); err != nil || mustParse(t, written.String()).Taken != s.Taken {
			t.Errorf("it cannot be written: %v", err)
		}
	})
}
