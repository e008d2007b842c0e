package network

import (
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "network-policy-blocks",
	Severity: model.Warning,
	Summary:  "Network policies cut pods off from DNS, or close the port that a Service sends traffic to.",
	Why: "The first NetworkPolicy or Cilium policy that selects a pod turns everything that it does not list into " +
		"a denial. DNS is the usual thing to forget, and Cilium's `toFQDNs` also needs a rule that inspects it. " +
		"A policy must name the pod's port, which is the Service's `targetPort` and not its `port`.",
	Remedy: "Allow UDP and TCP port 53 to the cluster's DNS, or allow the pod's own port.",
	Example: `
-- shop/shop.yaml --
 apiVersion: v1
 kind: Pod
 metadata: {name: api, namespace: shop}
 spec:
   containers: [{name: api, image: "api:1.4"}]
+---
+apiVersion: networking.k8s.io/v1
+kind: NetworkPolicy
+metadata: {name: database-only, namespace: shop}
+spec:
+  podSelector: {}
+  policyTypes: [Egress]
+  egress: [{ports: [{port: 5432}]}]
`,
	Fixes:    true,
	Requires: []rules.Requirement{clusterPolicies, clusterPods},
	Check:    checkBlocks,
})

func checkBlocks(pass *rules.Pass) {
	for _, name := range clustersWithNewTraffic(pass, append([]string{"Service"}, routeKinds...)...) {
		if t := trafficOf(pass, name); t != nil {
			t.checkDNS()
			t.checkServices(t.checkFrontPorts())
		}
	}
}
