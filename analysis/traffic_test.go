package analysis_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

// trafficChange is a change to the cluster of trafficCase.
type trafficChange struct {
	base, head manifests
	// at is the file and the text at which the one warning lies, and is empty if there is none.
	at, fix string
}

func checkTraffic(t *testing.T, rule string, changes map[string]trafficChange) {
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := trafficCase(t, change.base, change.head)
			if file, text, _ := strings.Cut(change.at, ":"); file != "" {
				want := []string{rule, "warning", "apps/" + file + ".yaml:" + text}
				if change.fix != "" {
					want = append(want, "fix="+change.fix)
				}
				c.directives["want"] = [][]string{want}
			}
			c.check(t, 30)
		})
	}
}

func TestPolicySelectorsThatMiss(t *testing.T) {
	from := func(labels string) manifests { return manifests{"in": ingressOf("db", podRule("from", labels))} }
	endpoints := func(labels string) manifests {
		return manifests{"in": ciliumOf("app: db", "ingress: [{fromEndpoints: [{matchLabels: {"+labels+"}}]}]")}
	}
	namespaces := func(labels string) manifests {
		return manifests{"in": ingressOf("db", "{from: [{namespaceSelector: {matchLabels: {"+labels+"}}}]}")}
	}
	const inOps, open = "'k8s:io.kubernetes.pod.namespace': ops, ", "ingress: [{fromEntities: [cluster]}]"
	const labelled = "{apiVersion: v1, kind: Namespace, metadata: {name: ops, labels: {team: sre}}}"
	unrendered := manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "ops/far", "spec: {interval: 1m, chart: "+
		"{spec: {chart: far, version: 1.0.0, sourceRef: {kind: HelmRepository, name: far}}}}")
	source := manifest("source.toolkit.fluxcd.io/v1", "HelmRepository", "ops/far", "spec: {url: 'https://far.test'}")
	checkTraffic(t, "selector-unmatched", map[string]trafficChange{
		"a slip":              {nil, endpoints(inOps + "app: uptime-probr"), "in:probr", "app: uptime-prober"},
		"the workload's name": {nil, endpoints(inOps + "'any:app': prober"), "in:prober", "app: uptime-prober"},
		"another key":         {nil, endpoints("'k8s:app.kubernetes.io/name': api"), "in:name: api", "k8s:app: api"},
		"no namespace":        {nil, endpoints("app: uptime-prober"), "in:uptime-prober", "pod.namespace: ops"},
		"no namespaceSelector": {
			nil, from("app: uptime-prober"), "in:uptime-prober", "kubernetes.io/metadata.name: ops",
		},
		"a slip in the namespace": {nil, endpoints("io.kubernetes.pod.namespace: shpo"), "in:shpo", "namespace: shop"},
		"a namespace's name as a label": {
			nil, namespaces("name: ops"), "in:name: ops", "kubernetes.io/metadata.name: ops",
		},
		"an account that is not used": {
			nil, endpoints("io.cilium.k8s.policy.serviceaccount: api"), "in:serviceaccount", "",
		},
		"edited to nothing": {from("app: api"), from("app: gateway"), "in:gateway", "app: api"},
		"relabelled": {
			from("app: api"), manifests{"api": deployment("shop/api", "app: web", 8080)}, "api:app: web", "",
		},
		"renamed": {from("app: api"), manifests{"api": deployment("shop/web", "app: web", 8080)}, "api", ""},
		"moved": {
			from("app: api"), manifests{"api": deployment("ops/api", "app: api", 8080)}, "api:ops", "",
		},
		"its namespace is relabelled": {
			manifests{"in": namespaces("team: sre")["in"], "ops": labelled, "prober": ""},
			manifests{"ops": strings.Replace(labelled, "sre", "platform", 1)}, "ops:platform", "",
		},
		"the pods come with other labels": {
			from("app: mailer"), manifests{"mailer": deployment("shop/mailer", "app: acme-mailer", 25)}, "mailer", "",
		},
		"its own selector": {nil, manifests{"in": ciliumOf("'k8s:app': queue", open)}, "in:queue", ""},
		"its own, in a list": {
			nil, manifests{"in": clusterwideOf(everywhere("app: uptime-probr", open))}, "in:probr", "",
		},
		"its own is for a proxy":  {head: manifests{"in": ciliumOf("'reserved:ingress': ''", open)}},
		"nothing is like it":      {head: from("app: backup")},
		"a client of a like name": {head: from("app: api-migrate")},
		"a sibling": {
			base: manifests{"api": deployment("shop/api", "app: api-v1", 8080)}, head: from("app: api-v2"),
		},
		"the workload is removed": {base: from("app: api"), head: manifests{"api": ""}},
		"both labels are let in": {
			base: manifests{"in": ingressOf("db", podRule("from", "app: api")+", "+podRule("from", "app: web"))},
			head: manifests{"api": deployment("shop/api", "app: web", 8080)},
		},
		"an operator could make it": {
			base: manifests{"made": manifest("example.test/v1", "Prober", "ops/made", "spec: {}")},
			head: endpoints(inOps + "app: prober"),
		},
		"a chart did not render": {
			base: manifests{"far": unrendered, "source": source}, head: endpoints(inOps + "app: prober"),
		},
		"it missed before": {base: endpoints(inOps + "app: prober"), head: manifests{"more": ingressOf("api", "{}")}},
	})
}

func everywhere(labels, rest string) string {
	return "{endpointSelector: {matchLabels: {" + labels + "}}, " + rest + "}"
}

func TestWaysOpenedOnOneSide(t *testing.T) {
	in := func(rules string) string { return ingressOf("db", rules) }
	out := func(rules string) string { return egressOf("api", rules) }
	fromAPI, toDB := podRule("from", "app: api", 5432), podRule("to", "app: db", 5432)
	shut, open := manifests{"in": in(""), "out": out("")}, manifests{"in": in(fromAPI), "out": out(toDB)}
	const ciliumIn = "ingress: [{fromEndpoints: [{matchLabels: {app: api}}]}]"
	checkTraffic(t, "network-policy-one-sided", map[string]trafficChange{
		"egress only":  {shut, manifests{"out": out(toDB)}, "out:app: db", ""},
		"ingress only": {shut, manifests{"in": in(fromAPI)}, "in:5432", ""},
		"another port": {
			manifests{"in": in(fromAPI), "out": out("")}, manifests{"out": out(podRule("to", "app: db", 5433))},
			"out", "",
		},
		"a further port": {
			manifests{"in": in(fromAPI), "out": out(toDB), "service": serviceOf("db",
				"ports: [{name: a, port: 5432}, {name: b, port: 9187}]")},
			manifests{"out": out(podRule("to", "app: db", 5432, 9187))}, "out:9187", "",
		},
		"the caller becomes restricted": {manifests{"in": in(fromAPI)}, manifests{"out": out("")}, "out", ""},
		"to a Service, by Cilium": {
			manifests{"in": in(""), "out": out(""), "service": serviceOf("db", "ports: [{port: 5432}]")},
			manifests{"more": ciliumOf("app: api", "egress: [{toServices: [{k8sService: {serviceName: db}}]}]")},
			"more", "",
		},
		"a denial wins": {
			manifests{"in": in(fromAPI), "out": out(""),
				"more": ciliumOf("app: db", "ingressDeny: [{fromEndpoints: [{}]}]")},
			manifests{"out": out(toDB)}, "out:app: db", "",
		},
		"both sides":            {base: shut, head: open},
		"the other end is open": {head: manifests{"out": out(toDB)}},
		"Cilium opens the other": {
			base: shut,
			head: manifests{"out": out(toDB), "more": ciliumOf("app: db", ciliumIn)},
		},
		"closed on purpose": {base: open, head: manifests{"in": in("")}},
		"one-sided before": {
			base: manifests{"in": in(""), "out": out(toDB)},
			head: manifests{"out": out("{ports: [{port: 443}]}, " + toDB)},
		},
		"a port that is not used":   {base: open, head: manifests{"out": out(podRule("to", "app: db", 5432, 6379))}},
		"a rule for all neighbours": {base: shut, head: manifests{"out": out(podRule("to", ""))}},
	})
}

func TestWhatPoliciesBlock(t *testing.T) {
	service := serviceOf("api", "ports: [{name: web, port: 80, targetPort: main}]")
	served := func(rules string) manifests { return manifests{"service": service, "in": ingressOf("api", rules)} }
	onPort := func(port string) string { return "toPorts: [{ports: [{port: '" + port + "'}]}]" }
	cilium := func(rest string) manifests { return manifests{"service": service, "in": ciliumOf("app: api", rest)} }
	const dns = "{toEndpoints: [{matchLabels: {'k8s:io.kubernetes.pod.namespace': kube-system, k8s-app: kube-dns}}], " +
		"toPorts: [{ports: [{port: '53', protocol: ANY}]%s}]}"
	plainDNS, readDNS := fmt.Sprintf(dns, ""), fmt.Sprintf(dns, ", rules: {dns: [{matchPattern: '*'}]}")
	const domain, right = "{toFQDNs: [{matchName: a.test}]}", "{ports: [{port: 8080}]}"
	checkTraffic(t, "network-policy-blocks", map[string]trafficChange{
		"the only port closes":           {served(right), served("{ports: [{port: 8000}]}"), "in:8000", ""},
		"its last rule goes":             {served(right), served(""), "in", ""},
		"it is opened on no port of its": {served(""), served("{ports: [{port: 8000}]}"), "in:8000", ""},
		"the pods' port moves": {
			served(right), manifests{"api": strings.Replace(deployment("shop/api", "app: api", 8080),
				"containerPort: 8080", "containerPort: 8081", 1)}, "api:8081", "",
		},
		"the Service's port":            {nil, served("{ports: [{port: 80}]}"), "in:port: 80", "port: 8080"},
		"the Service's port's name":     {nil, served("{ports: [{port: web}]}"), "in:port: web", "port: 8080"},
		"the Service's port, by Cilium": {nil, cilium("ingress: [{" + onPort("80") + "}]"), "in:80", `"8080"`},
		"the Service's port, for one caller": {
			served(podRule("from", "app: api", 8080)),
			served(podRule("from", "app: api", 8080) + ", " + podRule("from", "app: db", 80)),
			"in:port: 80", "port: 8080",
		},
		"the Service's port, on the way out": {
			served(right), manifests{"out": egressOf("db", podRule("to", "app: api", 80))},
			"out:port: 80", "port: 8080",
		},
		"Cilium denies the port": {
			served(right), manifests{"more": ciliumOf("app: api", "ingressDeny: [{"+onPort("8080")+"}]")}, "more", "",
		},
		"both ports are open": {head: served("{ports: [{port: 80}, {port: 8080}]}")},
		"a range has it":      {head: cilium("ingress: [{toPorts: [{ports: [{port: '8000', endPort: 8100}]}]}]")},
		"Cilium opens it": {
			base: served(right),
			head: manifests{"in": ingressOf("api", ""),
				"more": ciliumOf("app: api", "ingress: [{"+onPort("main")+"}]")},
		},
		"Cilium does not isolate": {
			head: cilium("enableDefaultDeny: {ingress: false}, ingress: [{" + onPort("1") + "}]"),
		},

		"Cilium forgets DNS":   {nil, cilium("egress: [{toEntities: [world]}]"), "in", ""},
		"a denial isolates":    {nil, cilium("egressDeny: [{toEntities: [world]}]"), "in", ""},
		"DNS is not inspected": {nil, cilium("egress: [" + plainDNS + ", " + domain + "]"), "in:toFQDNs", ""},
		"DNS is allowed for all": {
			base: manifests{"wide": clusterwideOf(everywhere("", "egress: ["+readDNS+"]"))},
			head: cilium("egress: [" + domain + "]"),
		},
	})
}

func TestIsolationByCiliumIsLost(t *testing.T) {
	const rules = "ingress: [{fromEndpoints: [{}]}]"
	isolated := manifests{"in": ciliumOf("app: db", rules)}
	checkTraffic(t, "network-policy-removed", map[string]trafficChange{
		"removed": {isolated, manifests{"in": ""}, "in", ""},
		"no longer denies by default": {
			isolated, manifests{"in": ciliumOf("app: db", "enableDefaultDeny: {ingress: false}, "+rules)},
			"in:false", "",
		},
		"a clusterwide one stays": {
			base: manifests{"in": isolated["in"], "wide": clusterwideOf(everywhere("", rules))},
			head: manifests{"in": ""},
		},
	})
}

func TestCiliumPolicyWithoutTheMeshPort(t *testing.T) {
	c := trafficCase(t, manifests{
		"shop": "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {istio.io/dataplane-mode: ambient}}}",
	}, manifests{"in": ciliumOf("app: db", "ingress: [{fromEndpoints: [{}], toPorts: [{ports: [{port: '5432'}]}]}]")})
	c.directives = map[string][][]string{
		"verdict": {{"fail"}}, "want": {{"ambient-hbone-blocked", "error", "apps/in.yaml:5432", `fix="15008"`}},
	}
	c.check(t, 15)
}

func TestAClusterwidePolicyInAnotherFolderCouldAllowIt(t *testing.T) {
	c := &reviewCase{base: files{
		"shop/api.yaml":    "---\n" + deployment("shop/api", "app: api", 8080),
		"cilium/wide.yaml": "---\n" + clusterwideOf(everywhere("", "egress: [{toEntities: [cluster]}]")),
	}}
	c.head = maps.Clone(c.base)
	c.head["shop/out.yaml"] = "---\n" + ciliumOf("app: api", "egress: [{toEntities: [world]}]")
	c.directives = map[string][][]string{"verdict": {{"pass"}}, "says": {{"clusterwide policies apply"}}}
	c.check(t, 15)
}
