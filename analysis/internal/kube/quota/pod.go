// Package quota does the arithmetic of ResourceQuotas and LimitRanges. Git shows only a part of what a namespace
// holds, so each sum is a lower bound.
package quota

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// The two sides of a container's resources.
const (
	requests = "requests"
	limits   = "limits"
)

// amounts holds the lists of both sides.
type amounts map[string]corev1.ResourceList

// Pod is a workload's pod as admission leaves it.
type Pod struct {
	scaling.Workload
	// containers has the init containers first.
	containers []container
	overhead   corev1.ResourceList
}

type container struct {
	object.Node
	amounts
	// ends is set for an init container that is no sidecar.
	ends bool
}

// PodOf gives a workload's pod the defaults of the LimitRanges, and the overhead of its RuntimeClass, which can be
// nil. It reports false if git does not show what the pod asks for.
func PodOf(w scaling.Workload, ranges []*object.Object, runtimeClass *object.Object) (Pod, bool) {
	spec := w.Template.Get("spec")
	overhead, known := listOf(runtimeClass.Get("overhead", "podFixed"))
	pod := Pod{Workload: w, overhead: overhead}
	inits := spec.Get("initContainers").Items()
	for i, n := range slices.Concat(inits, spec.Get("containers").Items()) {
		asked, shown := withDefaults(n.Get("resources"), ranges)
		known = known && shown && scaling.Whole(n)
		ends := i < len(inits) && n.Get("restartPolicy").Str() != "Always"
		pod.containers = append(pod.containers, container{n, asked, ends})
	}
	// What resources for the pod as a whole mean depends on a feature gate.
	return pod, known && len(spec.Get("resources").Map()) == 0
}

// listOf reads the amounts of a map, and reports whether all are known.
func listOf(n object.Node) (corev1.ResourceList, bool) {
	list, known := corev1.ResourceList{}, n.IsMap() || !n.Exists()
	for name, field := range n.Fields() {
		// The server reads a null as 0.
		amount, ok := schema.Quantity(field)
		if ok = (ok || !field.Exists()) && amount.Sign() >= 0 && !object.HasPlaceholder(name); ok {
			list[corev1.ResourceName(name)] = amount
		}
		known = known && ok
	}
	return list, known
}

func withDefaults(resources object.Node, ranges []*object.Object) (amounts, bool) {
	asked, requestsKnown := listOf(resources.Get(requests))
	most, limitsKnown := listOf(resources.Get(limits))
	known := requestsKnown && limitsKnown && resources.Known()
	written := amounts{requests: over(most, asked), limits: most}
	filled := amounts{requests: maps.Clone(written[requests]), limits: maps.Clone(most)}
	for _, item := range itemsOf(ranges, "Container") {
		defaults, shown := defaultsOf(item)
		known = known && shown
		for side, list := range defaults {
			for name, amount := range list {
				if _, own := written[side][name]; own {
					continue
				}
				// Of two defaults, either can win.
				other, twice := filled[side][name]
				known, filled[side][name] = known && (!twice || other.Equal(amount)), amount
			}
		}
	}
	return filled, known
}

// total is the most that the containers hold at one time. A sidecar runs beside all that start after it.
func (p Pod) total(side string) corev1.ResourceList {
	var running, peak corev1.ResourceList
	for _, c := range p.containers {
		if with := sum(running, c.amounts[side]); c.ends {
			peak = greater(peak, with)
		} else {
			running = with
		}
	}
	return greater(peak, running)
}

// usage is what one pod counts for, under each name that a quota can give it.
func (p Pod) usage() corev1.ResourceList {
	usage := corev1.ResourceList{"pods": count(1), "count/pods": count(1)}
	for name, amount := range sum(p.total(requests), p.overhead) {
		usage[requests+"."+name] = amount
		if !strings.Contains(string(name), "/") {
			usage[name] = amount
		}
	}
	for name, amount := range p.total(limits) {
		if !amount.IsZero() {
			amount.Add(p.overhead[name])
		}
		if name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
			usage[limits+"."+name] = amount
		}
	}
	return usage
}
