package network

import (
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/netpol"
)

func named(o *object.Object) string { return o.Kind + " `" + o.Name + "`" }

// podsNamed is how a message names a pod, which git need not show.
func podsNamed(pod selector.Pod) string {
	switch {
	case pod.Workload != nil:
		return named(pod.Workload)
	case pod.Namespace == "":
		return "the selected pods"
	}
	return "pods in `" + pod.Namespace + "`"
}

// supposed is a pod that a selector would pick, for when git shows none.
func supposed(namespace string, picking object.Node) selector.Pod {
	labels := selector.Labels{}
	for _, expression := range picking.Get("matchExpressions").Items() {
		if operator := expression.Get("operator").Str(); operator == "In" || operator == "Exists" {
			labels[expression.Get("key").Str()] = append(expression.Get("values").Strings(), "any")[0]
		}
	}
	maps.Copy(labels, picking.Get("matchLabels").StringMap())
	return selector.Pod{Namespace: namespace, Labels: labels}
}

// labelsOf lists a pod's labels as a party to a problem.
func labelsOf(pod selector.Pod) []model.Subject {
	if pod.Workload == nil {
		return nil
	}
	return []model.Subject{model.Field(pod.Workload.PodTemplate().Get("metadata", "labels"))}
}

// podsDiffer reports whether a change alters what policies and the mesh see of a workload.
func podsDiffer(change model.Change) bool {
	before, after := selector.Pods(change.Before), selector.Pods(change.After)
	if len(before) == 0 || len(after) == 0 {
		return len(before) != len(after)
	}
	template := change.After.PodTemplate().Path()
	return !selector.SameLabels(before[0].Labels, after[0].Labels) || !slices.Equal(netpol.Ports(before[0]), netpol.Ports(after[0])) ||
		slices.ContainsFunc(change.Fields, template.Child("spec", "hostNetwork").Overlaps)
}

// clustersOf lists the clusters in which an object changes as wanted.
func clustersOf(pass *rules.Pass, wanted func(model.Change) bool) []string {
	var clusters []string
	for _, change := range pass.Changes {
		if wanted(change) {
			clusters = append(clusters, change.Either().Cluster)
		}
	}
	return distinct(clusters)
}

// alters returns a test for a change to the spec of an object of those kinds.
func alters(kinds ...string) func(model.Change) bool {
	return func(change model.Change) bool {
		return slices.Contains(kinds, change.Either().Kind) && change.Touches(object.Keys("spec"))
	}
}

// holding keeps the clusters that have a kind in the repository's own files or in a reached unit.
// It spares an everyday change, such as a new workload, the rendering of every remote chart.
func holding(pass *rules.Pass, kind string, clusters []string) []string {
	return slices.DeleteFunc(distinct(clusters), func(cluster string) bool {
		for _, sides := range pass.Units {
			for _, u := range []*unit.Rendered{sides.Before, sides.After} {
				if u != nil && u.Cluster == cluster && slices.ContainsFunc(u.Objects, func(o *object.Object) bool { return o.Kind == kind }) {
					return false
				}
			}
		}
		return len(pass.Head.Cluster(cluster).Declared(kind)) == 0 && len(pass.Base.Cluster(cluster).Declared(kind)) == 0
	})
}

func distinct(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
