package analysis_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/capture"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

// takeSnapshot returns what is printed, how that reads, and the warnings.
func takeSnapshot(t *testing.T, kubeconfig string) (string, *snapshot.Snapshot, []string) {
	t.Helper()
	var text bytes.Buffer
	gaps, err := capture.Write(t.Context(), &text, capture.Options{Kubeconfig: kubeconfig})
	must(t, err)
	taken, err := snapshot.Parse(text.Bytes())
	must(t, err)
	return text.String(), taken, gaps
}

func testSnapshots(t *testing.T, server *kubetest.Server) {
	apply := exec.CommandContext(t.Context(), testprogram.Need(t, "kubectl"), "--kubeconfig", server.Kubeconfig,
		"--cache-dir", t.TempDir(), "apply", "--validate=false", "--filename", "testdata/snapshot/cluster.yaml")
	if output, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	const pastOnePage = 101
	for i := range pastOnePage {
		must(t, server.Apply(fmt.Appendf(nil,
			`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c%d", "namespace": "strict"}}`, i)))
	}
	// This waits until the kind is served.
	must(t, server.TryCreate([]byte(`{"apiVersion": "shop.example.com/v1", "kind": "Till",
		"metadata": {"name": "a"}}`)))
	stored, err := server.Stored([]byte(`{"apiVersion": "v1", "kind": "Secret",
		"metadata": {"name": "db", "namespace": "store"}}`))
	must(t, err)
	if !bytes.Contains(stored, []byte("CANARY")) {
		t.Fatal("kubectl left no copy of the value in an annotation")
	}
	text, taken, gaps := takeSnapshot(t, server.Kubeconfig)

	t.Run("holds no value", func(t *testing.T) {
		unwanted := []string{"CANARY", "last-applied", "sh.helm.release", "Prose"}
		// Base64 shows a word in three ways, by where in the value it starts.
		for shift := range 3 {
			unwanted = append(unwanted, base64.StdEncoding.EncodeToString([]byte("CANARY"[shift:]))[:4])
		}
		for _, word := range unwanted {
			if strings.Contains(text, word) {
				t.Errorf("it holds %q", word)
			}
		}
	})
	t.Run("holds the facts", func(t *testing.T) {
		got := []any{
			taken.KubernetesVersion, gaps, taken.Secrets["store"], len(taken.ConfigMaps["strict"]),
			taken.Classes["StorageClass.storage.k8s.io"]["kept"],
			taken.Namespaced("shop.example.com/v1", "Till"), taken.ArgoClusters,
		}
		want := []any{
			server.Version, []string(nil),
			map[string]snapshot.Data{"db": {Type: "Opaque", Keys: []string{"password", "user"}}}, pastOnePage,
			snapshot.Class{Default: true, ReclaimPolicy: "Retain"}, true,
			map[string]snapshot.ArgoCluster{"strict/cluster-edge": {
				Name: "edge", Server: "https://edge.example.test:6443/k8s",
				Labels: map[string]string{snapshot.ArgoSecretLabel: "cluster", "tier": "prod"},
				Annotations: map[string]string{
					"addons_repo_url": "https://git.example.test/acme/addons", "region": "eu-west-1",
					"api_token": snapshot.Hidden, "mirror": snapshot.Hidden, "note": snapshot.Hidden,
					"kapp.k14s.io/original": snapshot.Hidden,
				},
			}},
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("is stable", func(t *testing.T) {
		again, later, _ := takeSnapshot(t, server.Kubeconfig)
		if diff := cmp.Diff(text, strings.Replace(again, later.Taken, taken.Taken, 1)); diff != "" {
			t.Error(diff)
		}
	})
	wantFindings := func(t *testing.T, text, manifest string, want ...string) {
		t.Helper()
		base := with(shopWithSnapshot(), snapshotFile, text)
		result := (&reviewCase{base: base}).review(t, with(base, shopFile, shopMap+"---\n"+manifest))
		if got := rulesAndSeverities(result); !slices.Equal(got, want) || len(result.Failures) > 0 {
			t.Errorf("got %q and %q, want %q, for\n%s", got, result.Failures, want, manifest)
		}
	}
	t.Run("feeds a review", func(t *testing.T) {
		wantFindings(t, text, podWithKey("db", "pasword"), "dangling-reference warning")
		wantFindings(t, text, podWithKey("db", "password"))
		wantFindings(t, text, till("{size: 11}"), "schema-invalid error")
		wantFindings(t, text, till("{size: 10, description: Front}"))
	})
	t.Run("says what it may not list", func(t *testing.T) {
		text, taken, gaps := takeSnapshot(t, server.GuestKubeconfig)
		for _, want := range []string{
			"could not list secrets: forbidden, except in store", "could not list configmaps: forbidden",
			"could not list storageclasses.storage.k8s.io: forbidden",
			"could not list customresourcedefinitions.apiextensions.k8s.io: forbidden",
		} {
			if !slices.Contains(gaps, want) || len(taken.NotListed) != len(gaps) {
				t.Errorf("%q is not among %q, or the file lacks it", want, gaps)
			}
		}
		wantFindings(t, text, podWithKey("db", "pasword"), "dangling-reference warning")
		wantFindings(t, text, strings.Replace(podWithKey("db", "pasword"), "namespace: store", "namespace: strict", 1))
	})
}
