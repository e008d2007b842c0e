package network

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/mesh"
)

var _ = Family.Add(&rules.Rule{
	ID:       "ambient-l7-policy",
	Severity: model.Error,
	Summary:  "An AuthorizationPolicy with HTTP conditions goes to ztunnel, or a waypoint label names no Gateway.",
	Why: "In Istio's ambient mode, only a policy with `targetRefs` reaches a waypoint. Any other goes to ztunnel, which reads no HTTP: " +
		"an ALLOW rule on hosts, methods, paths or tokens then lets nothing in, and a DENY rule no longer stops what it names. " +
		"Traffic to a waypoint that does not exist goes straight to the pods, past the waypoint's policies and routes.",
	Remedy: "Replace `selector` with `targetRefs` that name the Service or its waypoint, and see that `istio.io/use-waypoint` names a Gateway.",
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

const (
	waypointLabel          = "istio.io/use-waypoint"
	waypointNamespaceLabel = "istio.io/use-waypoint-namespace"
	waypointClass          = "istio-waypoint"
	// rootNamespace holds the policies of the whole mesh.
	rootNamespace = "istio-system"
)

func checkL7Policies(pass *rules.Pass) {
	const kind = "AuthorizationPolicy"
	withHTTP := func(change model.Change) bool {
		return alters(kind)(change) && len(httpConditions(change.Before))+len(httpConditions(change.After)) > 0
	}
	for _, name := range distinct(clustersOf(pass, withHTTP), mesh.Enrolling(pass), holding(pass, kind, clustersOf(pass, podsDiffer))) {
		cluster := pass.Head.Cluster(name)
		policies := slices.DeleteFunc(cluster.List(kind), func(o *object.Object) bool { return len(httpConditions(o)) == 0 })
		if len(policies) == 0 {
			continue
		}
		m, pods := clusterMesh.Get(pass, atHead(pass, name)), clusterPods.Get(pass, atHead(pass, name))
		for _, policy := range policies {
			if pod, found := ambientTarget(policy, m, pods); found {
				reportL7(pass, policy, pod, m.Ambient(pod))
			}
		}
	}
}

// httpConditions lists the fields that ztunnel cannot read, of a policy that it would be given.
func httpConditions(policy *object.Object) []object.Node {
	spec := policy.Get("spec")
	if policy == nil || !policy.Is("security.istio.io", "AuthorizationPolicy") || len(spec.Get("targetRefs").Items()) > 0 || spec.Get("targetRef").Exists() ||
		spec.Get("action").Str() == "AUDIT" || policy.Annotation("istio.io/dry-run") == "true" {
		return nil
	}
	var found []object.Node
	for _, field := range append(spec.Find("rules[].to[].operation.*"), spec.Find("rules[].from[].source.*")...) {
		name := strings.ToLower(strings.TrimPrefix(field.Key(), "not"))
		if slices.Contains([]string{"hosts", "methods", "paths", "requestprincipals", "remoteipblocks"}, name) && len(field.Items()) > 0 {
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

// ambientTarget finds a pod for which ztunnel enforces a policy.
func ambientTarget(policy *object.Object, m *mesh.Mesh, pods []selector.Pod) (selector.Pod, bool) {
	picking := policy.Get("spec", "selector")
	picked := slices.DeleteFunc(slices.Clone(pods), func(pod selector.Pod) bool {
		return pod.Namespace != policy.Namespace && policy.Namespace != rootNamespace || selector.Match(picking, pod.Labels) == selector.No
	})
	if len(picked) == 0 {
		picked = append(picked, supposed(policy.Namespace, picking))
	}
	for _, pod := range picked {
		if m.Ambient(pod) != nil && selector.Match(picking, pod.Labels) == selector.Yes {
			return pod, true
		}
	}
	return selector.Pod{}, false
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
	outcome := "The rule will allow nothing, so the requests that it is meant to let in to %s are refused."
	switch spec.Get("action").Str() {
	case "DENY":
		outcome = "The condition is dropped, so requests to %s are not denied as it says: a rule with no other condition lets them all through."
	case "CUSTOM":
		outcome = "Requests to %s will not be sent to the external authorizer."
	}
	for _, field := range httpConditions(policy) {
		condition := cmp.Or(field.Str(), field.Key())
		pass.Report(model.Problem{
			Severity: severity,
			Message: fmt.Sprintf("%s has no `targetRefs`, so in the ambient mesh ztunnel enforces it, which cannot read `%s`. "+outcome+"%s",
				named(policy), condition, podsNamed(pod), doubt),
			At: model.Field(field), Group: policy.String(),
			Also: slices.Concat(enrolment.At, []model.Subject{model.Field(spec.Get("selector"))}, labelsOf(pod)),
		})
	}
}

// waypointLabels is the labels by which an object can choose a waypoint.
func waypointLabels(o *object.Object) object.Node {
	switch {
	case o == nil:
		return object.Node{}
	case o.PodTemplate().Exists():
		return o.PodTemplate().Get("metadata", "labels")
	case o.Kind == "Namespace" || o.Kind == "Service" || o.Kind == "ServiceEntry":
		return o.Get("metadata", "labels")
	}
	return object.Node{}
}

func waypointChanges(change model.Change) bool {
	before, after := waypointLabels(change.Before), waypointLabels(change.After)
	return change.Either().Get("spec", "gatewayClassName").Str() == waypointClass && (change.Before == nil || change.After == nil) ||
		before.Get(waypointLabel).Str() != after.Get(waypointLabel).Str() ||
		before.Get(waypointNamespaceLabel).Str() != after.Get(waypointNamespaceLabel).Str()
}

func checkWaypoints(pass *rules.Pass) {
	for _, name := range distinct(clustersOf(pass, waypointChanges), mesh.Enrolling(pass)) {
		cluster, m := pass.Head.Cluster(name), clusterMesh.Get(pass, atHead(pass, name))
		check := func(user, namespace string, label object.Node, home string) {
			id := object.ID{Group: "gateway.networking.k8s.io", Kind: "Gateway", Namespace: cmp.Or(home, namespace), Name: label.Str()}
			if id.Name == "" || id.Name == "none" || object.HasPlaceholder(id.String()) || m.Namespace(namespace) == nil ||
				cluster.Get(id) != nil || couldMakeWaypoint(cluster, id.Namespace) {
				return
			}
			problem := model.Problem{
				Severity: model.Warning, At: model.Field(label), Key: id.Name, Group: id.String(),
				Message: fmt.Sprintf("%s uses the waypoint `%s`, but namespace `%s` has no Gateway of that name. "+
					"Traffic will go straight to the pods, past the waypoint's policies and routes.", user, id.Name, id.Namespace),
			}
			if was := pass.Base.Cluster(name).Get(id); was != nil {
				problem.Also = append(problem.Also, model.Field(was.Get("metadata", "name")).AtBase())
			}
			pass.Report(problem)
		}
		ambient := slices.DeleteFunc(m.Namespaces(), func(namespace string) bool { return m.Namespace(namespace) == nil })
		if len(ambient) == 0 {
			continue
		}
		for _, namespace := range ambient {
			check("Namespace `"+namespace+"`", namespace, m.Label(namespace, waypointLabel), m.Label(namespace, waypointNamespaceLabel).Str())
		}
		for _, o := range cluster.List(append([]string{"Service", "ServiceEntry"}, object.WorkloadKinds...)...) {
			check(named(o), o.Namespace, waypointLabels(o).Get(waypointLabel), waypointLabels(o).Get(waypointNamespaceLabel).Str())
		}
	}
}

// couldMakeWaypoint reports whether a Job, or a unit that did not render, could bring a waypoint that git does not show.
func couldMakeWaypoint(cluster model.Inventory, namespace string) bool {
	return slices.ContainsFunc(cluster.Unseen("Gateway"), func(u *unit.Rendered) bool { return u.Namespace == namespace }) ||
		slices.ContainsFunc(cluster.List("Job"), func(job *object.Object) bool { return bytes.Contains(job.JSON, []byte("waypoint apply")) })
}
