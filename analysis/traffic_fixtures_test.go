package analysis_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// manifests holds objects by the name of their file. An empty one takes its file away.
type manifests map[string]string

const trafficSync = `{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository,
  metadata: {name: self, namespace: flux},
  spec: {interval: 1m, url: "https://git.example.test/acme/gitops.git", ref: {branch: main}}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps, namespace: flux},
  spec: {interval: 1m, path: ./apps, prune: true, sourceRef: {kind: GitRepository, name: self}}}
`

// trafficCase is a small cluster that Flux installs. Each of the layers is laid over those before it, and the last
// is the change.
func trafficCase(t testing.TB, layers ...manifests) *reviewCase {
	all := manifests{
		"shop": manifest("v1", "Namespace", "/shop", ""), "ops": manifest("v1", "Namespace", "/ops", ""),
		"api": deployment("shop/api", "app: api", 8080), "db": deployment("shop/db", "app: db", 5432),
		"prober": deployment("ops/prober", "app: uptime-prober", 9115),
	}
	c := &reviewCase{directives: map[string][][]string{"verdict": {{"pass"}}}}
	for _, layer := range append([]manifests{nil}, layers...) {
		maps.Copy(all, layer)
		c.base, c.head = c.head, files{"clusters/prod/flux-system/gotk-sync.yaml": trafficSync}
		for name, text := range all {
			var content any
			must(t, yaml.Unmarshal([]byte(text), &content))
			if block, _ := yaml.Marshal(content); text != "" {
				c.head["apps/"+name+".yaml"] = string(block)
			}
		}
	}
	return c
}

func manifest(version, kind, path, rest string) string {
	namespace, name, _ := strings.Cut(path, "/")
	if namespace != "" {
		name += ", namespace: " + namespace
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", version, kind, name, rest)
}

func deployment(path, labels string, port int) string {
	return manifest("apps/v1", "Deployment", path, fmt.Sprintf("spec: {selector: {matchLabels: {port: p%[2]d}}, "+
		"template: {metadata: {labels: {port: p%[2]d, %[1]s}}, spec: {containers: [{name: main, "+
		"image: 'r.test/p%[2]d:1.0.0', ports: [{name: main, containerPort: %[2]d}]}]}}}", labels, port))
}

func serviceOf(app, rest string) string {
	return manifest("v1", "Service", "shop/"+app, "spec: {selector: {app: "+app+"}, "+rest+"}")
}

// ingressOf and egressOf are NetworkPolicies for an app of the shop. The second lets it reach DNS too.
func ingressOf(app, rules string) string {
	return manifest("networking.k8s.io/v1", "NetworkPolicy", "shop/in-"+app,
		"spec: {podSelector: {matchLabels: {app: "+app+"}}, ingress: ["+rules+"]}")
}

func egressOf(app, rules string) string {
	return manifest("networking.k8s.io/v1", "NetworkPolicy", "shop/out-"+app,
		"spec: {podSelector: {matchLabels: {app: "+app+"}}, policyTypes: [Egress], "+
			"egress: [{ports: [{port: 53, protocol: UDP}]}, "+rules+"]}")
}

func ciliumOf(labels, rest string) string {
	return manifest("cilium.io/v2", "CiliumNetworkPolicy", "shop/cilium",
		"spec: {endpointSelector: {matchLabels: {"+labels+"}}, "+rest+"}")
}

func clusterwideOf(specs string) string {
	return manifest("cilium.io/v2", "CiliumClusterwideNetworkPolicy", "/wide", "specs: ["+specs+"]")
}

// podRule is a NetworkPolicy's rule "from" or "to" the pods with some labels, on some ports.
func podRule(word, labels string, ports ...int) string {
	var items []string
	for _, port := range ports {
		items = append(items, fmt.Sprintf("{port: %d}", port))
	}
	return fmt.Sprintf("{%s: [{podSelector: {matchLabels: {%s}}}], ports: [%s]}",
		word, labels, strings.Join(items, ", "))
}
