package deploy_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

// installation is a command that prints manifests.
type installation struct {
	name    string
	command []string
}

func installations(t *testing.T) []installation {
	t.Helper()
	all := []installation{
		{"base", []string{"kustomize", "build", "kustomize"}},
		{"defaults", []string{"helm", "template", "leadline", "helm"}},
	}
	files, err := filepath.Glob("helm/ci/*-values.yaml")
	must(t, err)
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), "-values.yaml")
		all = append(all, installation{name, []string{"helm", "template", name, "helm", "--values", file}})
	}
	return all
}

func (i installation) render(t *testing.T) []*unstructured.Unstructured {
	t.Helper()
	return parse(t, output(t, testprogram.Need(t, i.command[0]), i.command[1:]...))
}

func parse(t *testing.T, stream []byte) (objects []*unstructured.Unstructured) {
	t.Helper()
	for reader := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(stream))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		must(t, err)
		var fields map[string]any
		if must(t, yaml.UnmarshalStrict(document, &fields)); fields != nil {
			objects = append(objects, &unstructured.Unstructured{Object: fields})
		}
	}
}

func encode[T any](t *testing.T, value T) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	must(t, err)
	return data
}

// only returns the one object of a kind.
func only[T any](t *testing.T, objects []*unstructured.Unstructured, kind string) (found T) {
	t.Helper()
	objects = slices.DeleteFunc(slices.Clone(objects), func(o *unstructured.Unstructured) bool {
		return o.GetKind() != kind
	})
	if len(objects) != 1 {
		t.Fatalf("there are %d objects of kind %s", len(objects), kind)
	}
	must(t, json.Unmarshal(encode(t, objects[0]), &found))
	return found
}

const restrictedNamespace = `{"apiVersion": "v1", "kind": "Namespace",
	"metadata": {"name": %q, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`

const priorityClass = `{"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass",
	"metadata": {"name": "important"}, "value": 1}`

func TestAnAPIServerAcceptsEveryObject(t *testing.T) {
	t.Parallel()
	server := kubetest.Start(t)
	must(t, server.Apply([]byte(priorityClass)))
	undefined := defineKinds(t, server)
	for _, i := range installations(t) {
		t.Run(i.name, func(t *testing.T) {
			must(t, server.Apply(fmt.Appendf(nil, restrictedNamespace, i.name)))
			objects := i.render(t)
			for _, object := range objects {
				t.Run(object.GetKind(), func(t *testing.T) {
					if slices.Contains(undefined, object.GetKind()) {
						t.Skip("LEADLINE_CRD_DATA names no folder with this kind's definition")
					}
					object.SetNamespace(i.name)
					must(t, server.Apply(encode(t, object)))
				})
			}

			// Pod Security only warns of a Deployment. It is the pod that it refuses.
			template := only[appsv1.Deployment](t, objects, "Deployment").Spec.Template
			pod := corev1.Pod{
				TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
				ObjectMeta: template.ObjectMeta, Spec: template.Spec,
			}
			pod.Name, pod.Namespace = "leadline", i.name
			must(t, server.TryCreate(encode(t, pod)))
			pod.Spec.Containers[0].SecurityContext = nil
			err := server.TryCreate(encode(t, pod))
			if err == nil || !strings.Contains(err.Error(), `violates PodSecurity "restricted`) {
				t.Errorf("the namespace does not enforce Pod Security: a pod without a security context got %v", err)
			}
		})
	}
}

// defineKinds applies the third parties' definitions, if it is given them, and returns the kinds left without.
// A definition made up here would accept whatever the chart says.
func defineKinds(t *testing.T, server *kubetest.Server) (undefined []string) {
	t.Helper()
	dir := os.Getenv("LEADLINE_CRD_DATA")
	if dir == "" {
		return []string{"HTTPRoute", "ServiceMonitor"}
	}
	files, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	must(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(t, err)
		for _, definition := range parse(t, content) {
			must(t, server.Apply(encode(t, definition)))
		}
	}
	return nil
}

func TestTheChartRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	helm := testprogram.Need(t, "helm")
	for set, want := range map[string]string{
		"replicas=2": "SQLite serves one replica",
		"postgresql.existingSecret=db,persistence.existingClaim=data": "remove persistence.existingClaim",

		"settings.databaseURL=postgres://db":         "use postgresql.existingSecret",
		"settings.listen=:9000":                      "use service.port",
		"settings.gitlab.token=x":                    "settings.gitlab.token would be stored in a ConfigMap",
		"settings.github.privateKey=x":               "settings.github.privateKey would be stored in a ConfigMap",
		"settings.sources.credentials[0].password=x": "LEADLINE_SOURCES_CREDENTIALS",

		"replicaCount=2":                          "replicaCount",
		"existingSecret=":                         "existingSecret",
		"ingress.enabled=true":                    "host",
		"ingress.host=https://example.com":        "host",
		"httpRoute.enabled=true,httpRoute.host=a": "parentRefs",
	} {
		out, err := exec.CommandContext(t.Context(), helm, "template", "helm", "--set", set).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("--set %s: want a refusal with %q, got %v\n%s", set, want, err, out)
		}
	}
}
