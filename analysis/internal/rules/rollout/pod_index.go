package rollout

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// podIndex finds the workloads of a namespace by label, so that each budget need not be tried on all of them.
type podIndex struct {
	all     []labelled
	byLabel map[[2]string][]labelled
	// loose holds, by key, those whose value is unknown.
	loose map[string][]labelled
}

type labelled struct {
	scaling.Workload
	labels selector.Labels
}

func indexPods(objects []*object.Object) podIndex {
	index := podIndex{byLabel: map[[2]string][]labelled{}, loose: map[string][]labelled{}}
	for _, w := range scaling.Workloads(objects...) {
		pod := labelled{w, selector.Pods(w.Template.Object)[0].Labels}
		index.all = append(index.all, pod)
		for key, value := range pod.labels {
			if label := [2]string{key, value}; object.HasPlaceholder(value) {
				index.loose[key] = append(index.loose[key], pod)
			} else {
				index.byLabel[label] = append(index.byLabel[label], pod)
			}
		}
	}
	return index
}

// under returns what a budget selects. Any other object selects nothing.
func (index podIndex) under(o *object.Object) budget {
	b, written := budget{Object: o}, o.Get("spec", "selector")
	requirements := selector.RequirementsOf(written)
	// An empty selector picks all pods in policy/v1, also those that git does not show, and none before that.
	b.open = len(requirements) == 0 || !written.AllKnown()
	if !o.Is("policy", budgetKind) || !written.IsMap() || (len(requirements) == 0 && o.Version() != "v1") {
		return b
	}
	same, loose := index.all, []labelled(nil)
	for key, value := range written.Get("matchLabels").StringMap() {
		with := index.byLabel[[2]string{key, value}]
		if !object.HasPlaceholder(value) && len(with)+len(index.loose[key]) < len(same)+len(loose) {
			same, loose = with, index.loose[key]
		}
	}
	for _, pod := range slices.Concat(same, loose) {
		switch requirements.Match(pod.labels) {
		case selector.Yes:
			b.workloads = append(b.workloads, pod.Workload)
		case selector.Maybe:
			b.open = true
		}
	}
	return b
}
