package network

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/mesh"
)

const (
	waypointLabel          = "istio.io/use-waypoint"
	waypointNamespaceLabel = "istio.io/use-waypoint-namespace"
	waypointClass          = "istio-waypoint"
)

// waypointLabels returns the labels by which an object can choose a waypoint.
func waypointLabels(o *object.Object) object.Node {
	if template := o.PodTemplate(); template.Exists() {
		return template.Get("metadata", "labels")
	}
	if o != nil && (o.Kind == "Namespace" || o.Kind == "Service" || o.Kind == "ServiceEntry") {
		return o.Get("metadata", "labels")
	}
	return object.Node{}
}

func waypointChanges(change model.Change) bool {
	before, after := waypointLabels(change.Before), waypointLabels(change.After)
	isWaypoint := change.Either().Get("spec", "gatewayClassName").Str() == waypointClass
	return (isWaypoint && (change.Before == nil || change.After == nil)) ||
		before.Get(waypointLabel).Str() != after.Get(waypointLabel).Str() ||
		before.Get(waypointNamespaceLabel).Str() != after.Get(waypointNamespaceLabel).Str()
}

// checkWaypoints is the part of ambient-l7-policy that reports a waypoint label which names no Gateway.
func checkWaypoints(pass *rules.Pass) {
	for _, name := range distinct(clustersOf(pass, waypointChanges), mesh.Enrolling(pass)) {
		cluster, m := pass.Head.Cluster(name), clusterMesh.Get(pass, atHead(pass, name))
		check := func(user, namespace string, label, home object.Node) {
			id := object.ID{
				Group: "gateway.networking.k8s.io", Kind: "Gateway",
				Namespace: cmp.Or(home.Str(), namespace), Name: label.Str(),
			}
			chosen := id.Name != "" && id.Name != "none" && !object.HasPlaceholder(id.String())
			// Whoever labels a namespace outside git can make its waypoint there too.
			if !chosen || label.Object.Origin.Snapshot || m.Namespace(namespace) == nil ||
				cluster.Get(id) != nil || couldMakeWaypoint(cluster, id.Namespace) {
				return
			}
			problem := model.Problem{
				Severity: model.Warning, At: model.Field(label), Key: id.Name, Group: id.String(),
				Message: fmt.Sprintf("%s uses the waypoint `%s`, but namespace `%s` has no Gateway of that name. "+
					"Traffic will go straight to the pods, past the waypoint's policies and routes.",
					user, id.Name, id.Namespace),
			}
			if was := pass.Base.Cluster(name).Get(id); was != nil {
				problem.Also = append(problem.Also, model.Field(was.Get("metadata", "name")).AtBase())
			}
			pass.Report(problem)
		}
		ambient := slices.DeleteFunc(m.Namespaces(), func(ns string) bool { return m.Namespace(ns) == nil })
		if len(ambient) == 0 {
			continue
		}
		for _, namespace := range ambient {
			check("Namespace `"+namespace+"`", namespace,
				m.Label(namespace, waypointLabel), m.Label(namespace, waypointNamespaceLabel))
		}
		for _, o := range append(cluster.List("Service", "ServiceEntry"), cluster.Workloads()...) {
			labels := waypointLabels(o)
			check(o.Title(), o.Namespace, labels.Get(waypointLabel), labels.Get(waypointNamespaceLabel))
		}
	}
}

// couldMakeWaypoint reports whether a Job, or a unit that did not render, could create a waypoint
// that git does not show.
func couldMakeWaypoint(cluster model.Inventory, namespace string) bool {
	inNamespace := func(u *unit.Rendered) bool { return u.Namespace == namespace }
	applies := func(job *object.Object) bool { return bytes.Contains(job.JSON, []byte("waypoint apply")) }
	return slices.ContainsFunc(cluster.Unseen("Gateway"), inNamespace) ||
		slices.ContainsFunc(cluster.List("Job"), applies)
}
