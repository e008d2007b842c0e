package network

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/mesh"
)

var _ = Family.Add(&rules.Rule{
	ID:       "ambient-hbone-blocked",
	Severity: model.Error,
	Summary:  "A network policy in an Istio ambient mesh opens an application's port, and not the mesh's port 15008.",
	Why: "In ambient mode, all traffic between pods of the mesh travels in a tunnel to TCP port 15008. A " +
		"NetworkPolicy sees that port and not the application's, so the connections that it means to allow hang. A " +
		"namespace is in the mesh by its label, or by `ambientNamespaces` in the configuration. If only a Job's " +
		"script labels it, the finding is a warning.",
	Remedy: "Add TCP port 15008 to the rule, which keeps its peers. Restrict " +
		"application ports with an AuthorizationPolicy.",
	Example: `
-- shop/kustomization.yaml --
 namespace: shop
 resources: [shop.yaml]
-- shop/shop.yaml --
 apiVersion: v1
 kind: Namespace
 metadata:
   name: shop
+  labels: {istio.io/dataplane-mode: ambient}
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: cache}
 spec:
   containers: [{name: cache, image: "redis:7.4"}]
 ---
 apiVersion: networking.k8s.io/v1
 kind: NetworkPolicy
 metadata: {name: cache}
 spec:
   podSelector: {}
   ingress:
     - ports:
         - port: 6379
`,
	Fixes:    true,
	Requires: []rules.Requirement{clusterMesh, clusterPolicies, clusterPods, mesh.UnitLabels},
	Check:    checkHBONE,
})

// hbone is the port of the tunnel between pods of the ambient mesh.
var hbone = netpol.Port{Protocol: "TCP", Number: 15008}

// meshTraffic is one cluster's mesh, policies and pods.
type meshTraffic struct {
	*netpol.View
	pass    *rules.Pass
	mesh    *mesh.Mesh
	cluster model.Inventory
	// namespaces caches the labels of namespaces. Unlike the mesh, it is this rule's own.
	namespaces map[string]selector.Labels
}

func checkHBONE(pass *rules.Pass) {
	for _, name := range distinct(clustersWithNewTraffic(pass), mesh.Enrolling(pass)) {
		if len(clusterPolicies.Get(pass, atHead(pass, name)).Policies) == 0 {
			continue
		}
		t := meshTraffic{
			View:       atHead(pass, name).view(pass),
			pass:       pass,
			mesh:       clusterMesh.Get(pass, atHead(pass, name)),
			cluster:    pass.Head.Cluster(name),
			namespaces: map[string]selector.Labels{},
		}
		for _, policy := range t.Policies {
			for _, d := range netpol.Directions {
				for _, pod := range t.selected(policy, d) {
					for _, rule := range policy.In(d).Allow {
						t.checkRule(rule, d, pod)
					}
				}
			}
		}
	}
}

func (t meshTraffic) labels(namespace string) selector.Labels {
	if t.namespaces[namespace] == nil {
		t.namespaces[namespace] = t.mesh.Labels(namespace)
	}
	return t.namespaces[namespace]
}

// selected lists the ambient pods that a policy restricts.
func (t meshTraffic) selected(policy *netpol.Policy, d netpol.Direction) (pods []selector.Pod) {
	if section := policy.In(d); !section.Isolates || len(section.Allow) == 0 {
		return nil
	}
	g := policy.Subjects
	for _, pod := range orAssumed(t.Members(g, selector.Maybe), g.Home(), g.Pods) {
		isPlaced := pod.Workload != nil || !g.Spread || g.Home() != ""
		if isPlaced && t.Selects(policy, pod) == selector.Yes && t.mesh.Ambient(pod) != nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

// blockage is a connection that a rule means to allow, and that the tunnel cannot carry.
type blockage struct {
	rule      netpol.Rule
	direction netpol.Direction
	// pod is the one that the policy selects.
	pod, peer selector.Pod
	port      netpol.PortRange
}

// checkRule reports the first peer that a rule means to connect with a pod, and that cannot use the tunnel.
func (t meshTraffic) checkRule(rule netpol.Rule, d netpol.Direction, pod selector.Pod) {
	if rule.Covers(hbone) != selector.No || (d == netpol.Egress && len(rule.Peers) == 0) {
		return
	}
	mentionsPort := func(o *object.Object) bool { return bytes.Contains(o.JSON, []byte(hbone.String())) }
	if slices.ContainsFunc(t.Unmodelled(pod), mentionsPort) {
		return
	}
	open := slices.DeleteFunc(slices.Clone(t.Filter(pod, d).Allow), func(r netpol.Rule) bool {
		return r.Covers(hbone) == selector.No
	})
	if slices.ContainsFunc(open, func(r netpol.Rule) bool { return len(r.Peers) == 0 }) {
		return
	}
	tunnelled := func(peer selector.Pod) bool {
		return slices.ContainsFunc(open, func(r netpol.Rule) bool {
			return r.Picks(peer, t.labels) != selector.No
		})
	}
	for _, peer := range t.peers(rule, pod) {
		server, inMesh := pod, t.mesh.Ambient(peer) != nil || t.mesh.Sidecar(peer)
		if d == netpol.Egress {
			server, inMesh = peer, t.mesh.Ambient(peer) != nil
		}
		port := applicationPort(rule, server, d == netpol.Egress)
		if inMesh && port.Field.Exists() && !tunnelled(peer) &&
			!slices.ContainsFunc(t.waypoints(server.Namespace), tunnelled) {
			t.pass.Report(t.problem(blockage{rule, d, pod, peer, port}))
			return
		}
	}
}

// peers lists the pods that a rule names: first those of the pod's own namespace, and the pod itself last.
func (t meshTraffic) peers(rule netpol.Rule, pod selector.Pod) []selector.Pod {
	var named [][]int
	for _, item := range rule.Peers {
		if item.Kind == netpol.SomePods {
			named = append(named, item.Group.Among(t.Pods, t.labels, selector.Yes))
		}
	}
	var peers []selector.Pod
	for _, i := range selector.Merged(named) {
		peers = append(peers, t.Pods.Pods[i])
	}
	if len(rule.Peers) == 0 {
		peers = slices.Clone(orAssumed(t.Pods.Pods, pod.Namespace, nil))
	}
	for _, item := range rule.Peers {
		for _, namespace := range distinct(t.mesh.Namespaces(), []string{pod.Namespace}) {
			picked := func(peer selector.Pod) bool {
				return peer.Namespace == namespace && item.Picks(peer, t.labels) == selector.Yes
			}
			// A selector that spans namespaces is not meant to pick a pod in each.
			elsewhere := len(item.Group.Pods) > 0 && slices.ContainsFunc(peers, func(peer selector.Pod) bool {
				return peer.Workload != nil && item.Picks(peer, t.labels) == selector.Yes
			})
			peer := netpol.Assumed(namespace, item.Group.Pods)
			if picked(peer) && !elsewhere && !slices.ContainsFunc(peers, picked) {
				peers = append(peers, peer)
			}
		}
	}
	distance := func(peer selector.Pod) selector.Answer {
		return 2*selector.If(peer.Workload == pod.Workload) + selector.If(peer.Namespace != pod.Namespace)
	}
	slices.SortStableFunc(peers, func(a, b selector.Pod) int { return cmp.Compare(distance(a), distance(b)) })
	return peers
}

// waypoints lists the pods of the waypoint in front of a namespace's services.
// A waypoint calls the servers in place of their clients.
func (t meshTraffic) waypoints(namespace string) []selector.Pod {
	var pods []selector.Pod
	home := cmp.Or(t.mesh.Label(namespace, waypointNamespaceLabel).Str(), namespace)
	for _, gateway := range t.cluster.List("Gateway") {
		if gateway.Namespace == home && gateway.Get("spec", "gatewayClassName").Str() == waypointClass {
			pods = append(pods, selector.Pod{Namespace: home, Labels: selector.Labels{
				"gateway.networking.k8s.io/gateway-name": gateway.Name, "istio.io/gateway-name": gateway.Name,
				"gateway.istio.io/managed": "istio.io-mesh-controller",
			}})
		}
	}
	return pods
}

// applicationPort returns the first TCP port of a rule that a server could listen on.
// If declared is set, the server must list the port too.
func applicationPort(rule netpol.Rule, server selector.Pod, declared bool) netpol.PortRange {
	return find.First(rule.Ports, func(r netpol.PortRange) bool {
		port, resolved := netpol.Port{Protocol: "TCP", Name: r.Name, Number: r.First}.On(server)
		reserved := port.Number >= 15000 && port.Number <= 15090
		return resolved && r.Protocol == "TCP" && !reserved &&
			(!declared || slices.Contains(netpol.Ports(server), port))
	})
}

func (t meshTraffic) problem(b blockage) model.Problem {
	client, server := b.peer, b.pod
	if b.direction == netpol.Egress {
		client, server = server, client
	}
	caller := podsNamed(client)
	if len(b.rule.Peers) == 0 || (client.Workload == server.Workload && client.Namespace == server.Namespace) {
		caller = "pods of the mesh"
	}
	policy := b.rule.Object
	problem := model.Problem{
		Message: fmt.Sprintf("%s lets %s reach %s on port %s but not on 15008, "+
			"which carries all traffic in Istio's ambient mesh, so those connections will hang.",
			policy.Title(), caller, podsNamed(server), b.port.Field.Scalar()),
		At: model.Field(b.port.Field), Group: policy.String(),
		Fixes: model.FixBy("Open the mesh's port to the same peers", model.Edit{
			Op: model.Append, At: model.Field(b.port.List),
			Value: map[string]any{"port": b.port.Value(hbone.Number), "protocol": hbone.Protocol},
		}),
	}
	if b.pod.Workload != nil {
		problem.Key = b.pod.Workload.String()
	}
	for _, pod := range []selector.Pod{b.pod, b.peer} {
		if enrolment := t.mesh.Ambient(pod); enrolment != nil {
			problem.Also = append(problem.Also, enrolment.At...)
		}
	}
	problem.Also = slices.Concat(problem.Also, labelsOf(b.pod), labelsOf(b.peer))
	if doubt := t.doubt(b); doubt != "" {
		problem.Severity, problem.Message = model.Warning, problem.Message+doubt
	}
	return problem
}

// doubt returns a sentence on why the problem is not certain, or "".
func (t meshTraffic) doubt(b blockage) string {
	doubt := cmp.Or(t.mesh.Ambient(b.pod).Doubt(b.pod.Namespace), t.mesh.Ambient(b.peer).Doubt(b.peer.Namespace))
	if doubt != "" {
		return doubt
	}
	if b.pod.Workload == nil {
		return " Git does not show the selected pods, which could have opted out of the mesh."
	}
	if others := t.Unmodelled(b.pod); len(others) > 0 {
		return fmt.Sprintf(" %s, which is not checked, could open that port.", others[0].Title())
	}
	for _, u := range t.cluster.Unseen(netpol.ModelledKinds...) {
		if u.Namespace == b.pod.Namespace {
			return fmt.Sprintf(" `%s` did not render, and could hold a policy that opens that port.", u.ID)
		}
	}
	return ""
}
