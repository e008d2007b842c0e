package netpol

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// index finds the few policies that could select a pod. It files each under its namespace, and under the
// one label that it asks for and that the fewest others do.
type index struct {
	size    int
	shelves selector.Shelves
}

type label struct{ key, value string }

func indexOf(policies []*Policy) index {
	asked, shared := make([][]label, len(policies)), map[label]int{}
	for i, p := range policies {
		for _, r := range p.Subjects.Pods {
			if value, only := r.Only(); only && !object.HasPlaceholder(r.String()) {
				asked[i] = append(asked[i], label{r.Key, value})
				shared[label{r.Key, value}]++
			}
		}
	}
	x := index{len(policies), selector.Shelves{}}
	for i, p := range policies {
		var rarest label
		if len(asked[i]) > 0 {
			rarest = slices.MinFunc(asked[i], func(a, b label) int { return shared[a] - shared[b] })
			// A pod can have the label with a value that git does not show.
			x.shelves.File(i, p.Subjects.Home(), rarest.key, selector.Unknown)
		}
		x.shelves.File(i, p.Subjects.Home(), rarest.key, rarest.value)
	}
	return x
}

// candidates lists the positions of the policies that could select a pod, in order.
func (x index) candidates(pod selector.Pod) []int {
	if pod.Labels.HasUnknownKey() {
		all := make([]int, x.size)
		for i := range all {
			all[i] = i
		}
		return all
	}
	lists := x.shelves.Under(pod.Namespace, "", "")
	for key, value := range pod.Labels {
		if object.HasPlaceholder(value) {
			value = selector.Unknown
		}
		lists = append(lists, x.shelves.Under(pod.Namespace, key, value)...)
	}
	return selector.Merged(lists)
}
