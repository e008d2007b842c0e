package capture

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
)

// answers gives the body for a path and its `continue`, or a status. Any other path is forbidden.
type answers map[string]string

func (a answers) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, known := a[strings.TrimSpace(r.URL.Path+" "+r.URL.Query().Get("continue"))]
	w.Header().Set("Content-Type", "application/json")
	switch {
	case r.Method != http.MethodGet:
		panic("a snapshot sent " + r.Method)
	case !known:
		w.WriteHeader(http.StatusForbidden)
	case body == "401":
		w.WriteHeader(http.StatusUnauthorized)
	case body == "503":
		w.WriteHeader(http.StatusServiceUnavailable)
	default:
		fmt.Fprint(w, body)
	}
}

func take(t *testing.T, server string) (string, []string, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "config")
	text := "current-context: a\ncontexts: [{name: a, context: {cluster: a, namespace: shop}}]\n" +
		"clusters: [{name: a, cluster: {server: " + server + "}}]\n"
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var printed bytes.Buffer
	gaps, err := Write(t.Context(), &printed, Options{Kubeconfig: file})
	return printed.String(), gaps, err
}

const version = `{"gitVersion": "v1.34.3"}`

func TestWhatFailsHalfwayIsUnknown(t *testing.T) {
	server := httptest.NewServer(answers{
		"/version": version, "/api": `{"versions": ["v1"]}`,
		"/api/v1": `{"groupVersion": "v1", "resources": [{"name": "pods", "kind": "Pod", "namespaced": true}]}`,
		"/apis": `{"groups": [{"name": "metrics.k8s.io",
			"versions": [{"groupVersion": "metrics.k8s.io/v1beta1", "version": "v1beta1"}]}]}`,
		"/apis/metrics.k8s.io/v1beta1": "503",
		"/api/v1/configmaps": `{"metadata": {"continue": "2"},
			"items": [{"metadata": {"name": "first-page", "namespace": "shop"}}]}`,
		"/api/v1/configmaps 2":            "503",
		"/api/v1/namespaces/shop/secrets": `{"items": []}`,
	})
	defer server.Close()
	text, gaps, err := take(t, server.URL)
	want := []string{
		"could not list configmaps: service unavailable",
		"could not list customresourcedefinitions.apiextensions.k8s.io: forbidden",
		"could not list metrics.k8s.io/v1beta1: unavailable", "could not list namespaces: forbidden",
		"could not list secrets: forbidden, except in shop",
	}
	if err != nil || !slices.Equal(gaps, want) || strings.Contains(text, "first-page") {
		t.Fatalf("got %v and %q, with\n%s", err, gaps, text)
	}
	taken, err := snapshot.Parse([]byte(text))
	if _, known := taken.Serves("metrics.k8s.io/v1beta1", "PodMetrics"); err != nil || known {
		t.Errorf("an API that did not answer is taken for absent, or: %v", err)
	}
}

func TestAServerThatCannotBeAsked(t *testing.T) {
	for want, handler := range map[string]answers{
		"no answer from http://127.0.0.1":              nil,
		"does not accept the kubeconfig's credentials": {"/version": version, "/api": "401"},
		"does not answer as a Kubernetes API server":   {"/version": "<html>"},
		"the answer for secrets is not a list": {
			"/version": version, "/api/v1/secrets": `{"items": [{"data": "CANARY"}]}`,
		},
	} {
		server := httptest.NewServer(handler)
		if handler == nil {
			server.Close()
		}
		text, _, err := take(t, strings.Replace(server.URL, "//", "//admin:CANARY@", 1))
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "CANARY") || text != "" {
			t.Errorf("got %q after %q, want %q", got, text, want)
		}
		server.Close()
	}
}

func TestAClustersAddressLosesItsLogin(t *testing.T) {
	for address, want := range map[string]string{
		"https://kubernetes.default.svc":            "https://kubernetes.default.svc",
		"https://rancher.test/k8s/clusters/c-m-7x2": "https://rancher.test/k8s/clusters/c-m-7x2",
		"https://A1B2C3D4E5F6A7B8.gr7.eks.test":     "https://A1B2C3D4E5F6A7B8.gr7.eks.test",
		"https://CANARY@edge.test#CANARY":           "https://edge.test",
		"https://admin:12/CANARY@edge.test":         snapshot.Hidden,
		"https://admin:CANARY%zz@edge.test":         snapshot.Hidden,
		"admin:CANARY@edge.test":                    snapshot.Hidden,
	} {
		encoded := base64.StdEncoding.EncodeToString([]byte(address))
		got := argoClusterOf(dataObject{Data: map[string]string{"server": encoded, "name": encoded}})
		if got.Server != want || strings.Contains(got.Name, "CANARY") {
			t.Errorf("%s gives %+v", address, got)
		}
	}
}
