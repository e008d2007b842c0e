package network

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/mesh"
)

var _ = Family.Add(&rules.Rule{
	ID:       "ambient-l7-policy",
	Severity: model.Error,
	Summary:  "An AuthorizationPolicy with HTTP conditions goes to ztunnel, or a waypoint label names no Gateway.",
	Why: "In Istio's ambient mode, only a policy with `targetRefs` reaches a waypoint. Any other goes to ztunnel, " +
		"which reads no HTTP: an ALLOW rule on hosts, methods, paths or tokens then lets nothing in, and a DENY rule " +
		"no longer stops what it names. Traffic to a waypoint that does not exist goes straight to the pods, past " +
		"the waypoint's policies and routes.",
	Remedy: "Replace `selector` with `targetRefs` that name the Service or its waypoint, and see that " +
		"`istio.io/use-waypoint` names a Gateway.",
	Example: `
-- shop/kustomization.yaml --
 namespace: shop
 resources: [shop.yaml]
-- shop/shop.yaml --
 apiVersion: v1
 kind: Namespace
 metadata:
   name: shop
   labels: {istio.io/dataplane-mode: ambient}
 ---
 apiVersion: security.istio.io/v1
 kind: AuthorizationPolicy
 metadata: {name: readers}
 spec:
   rules:
     - from: [{source: {namespaces: [web]}}]
+      to: [{operation: {methods: [GET]}}]
`,
	Requires: []rules.Requirement{clusterMesh, clusterPods, mesh.UnitLabels},
	Check: func(pass *rules.Pass) {
		checkL7Policies(pass)
		checkWaypoints(pass)
	},
})

// rootNamespace holds the policies of the whole mesh.
const rootNamespace = "istio-system"

func checkL7Policies(pass *rules.Pass) {
	const kind = "AuthorizationPolicy"
	withHTTP := func(change model.Change) bool {
		return alters(kind)(change) && len(httpConditions(change.Before))+len(httpConditions(change.After)) > 0
	}
	routine := clustersWithKind(pass, kind, clustersOf(pass, netpol.PodsDiffer))
	for _, name := range distinct(clustersOf(pass, withHTTP), mesh.Enrolling(pass), routine) {
		for _, policy := range pass.Head.Cluster(name).List(kind) {
			if len(httpConditions(policy)) > 0 {
				checkL7Policy(pass, policy, atHead(pass, name))
			}
		}
	}
}

// checkL7Policy reports a policy once, for the first pod for which ztunnel enforces it.
func checkL7Policy(pass *rules.Pass, policy *object.Object, cluster clusterSide) {
	m, pods := clusterMesh.Get(pass, cluster), clusterPods.Get(pass, cluster)
	wanted, namespace := selector.RequirementsOf(policy.Get("spec", "selector")), policy.Namespace
	if namespace == rootNamespace {
		namespace = ""
	}
	var picked []selector.Pod
	for _, i := range pods.Candidates(namespace, wanted) {
		pod := pods.Pods[i]
		if (pod.Namespace == policy.Namespace || policy.Namespace == rootNamespace) &&
			wanted.Match(pod.Labels) != selector.No {
			picked = append(picked, pod)
		}
	}
	for _, pod := range orAssumed(picked, policy.Namespace, wanted) {
		if m.Ambient(pod) != nil && wanted.Match(pod.Labels) == selector.Yes {
			reportL7(pass, policy, pod, m.Ambient(pod))
			return
		}
	}
}

// httpFields are the fields of an operation or a source that ztunnel cannot read, in lower case.
var httpFields = []string{"hosts", "methods", "paths", "requestprincipals", "remoteipblocks"}

// httpConditions lists the fields that ztunnel cannot read. It lists none for a policy that ztunnel does not enforce.
func httpConditions(policy *object.Object) []object.Node {
	spec := policy.Get("spec")
	forWaypoint := len(spec.Get("targetRefs").Items()) > 0 || spec.Get("targetRef").Exists()
	onlyLogs := spec.Get("action").Str() == "AUDIT" || policy.Annotation("istio.io/dry-run") == "true"
	if policy == nil || !policy.Is("security.istio.io", "AuthorizationPolicy") || forWaypoint || onlyLogs {
		return nil
	}
	var found []object.Node
	for _, field := range append(spec.Find("rules[].to[].operation.*"), spec.Find("rules[].from[].source.*")...) {
		name := strings.ToLower(strings.TrimPrefix(field.Key(), "not"))
		if slices.Contains(httpFields, name) && len(field.Items()) > 0 {
			found = append(found, field)
		}
	}
	for _, key := range spec.Find("rules[].when[].key") {
		if strings.HasPrefix(key.Str(), "request.") || key.Str() == "remote.ip" {
			found = append(found, key)
		}
	}
	return found
}

// l7Outcomes says, for each action, what goes wrong. Each takes the name of the pods.
var l7Outcomes = map[string]string{
	"ALLOW": "The rule will allow nothing, so the requests that it is meant to let in to %s are refused.",
	"DENY": "The condition is dropped, so requests to %s are not denied as it says: " +
		"a rule with no other condition lets them all through.",
	"CUSTOM": "Requests to %s will not be sent to the external authorizer.",
}

func reportL7(pass *rules.Pass, policy *object.Object, pod selector.Pod, enrolment *mesh.Enrolment) {
	spec := policy.Get("spec")
	doubt, severity := enrolment.Doubt(pod.Namespace), model.Error
	if doubt == "" && pod.Workload == nil && spec.Get("selector", "matchLabels").Exists() {
		doubt = " Git does not show the selected pods, which could have sidecars."
	}
	if doubt != "" {
		severity = model.Warning
	}
	outcome := cmp.Or(l7Outcomes[spec.Get("action").Str()], l7Outcomes["ALLOW"])
	for _, field := range httpConditions(policy) {
		pass.Report(model.Problem{
			Severity: severity,
			Message: fmt.Sprintf("%s has no `targetRefs`, so in the ambient mesh ztunnel enforces it, "+
				"which cannot read `%s`. "+outcome+"%s",
				policy.Title(), cmp.Or(field.Str(), field.Key()), podsNamed(pod), doubt),
			At: model.Field(field), Group: policy.String(),
			Also: slices.Concat(enrolment.At, []model.Subject{model.Field(spec.Get("selector"))}, labelsOf(pod)),
		})
	}
}
