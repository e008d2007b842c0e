package selector

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Shelves files positions in a list by namespace and label, so that pods and selectors find each other without
// trying every pair. What git does not show is filed as Unknown, where every look-up sees it.
type Shelves map[shelf][]int

// shelf is a label in a namespace. An empty namespace stands for all, and an empty key for any label.
type shelf struct{ namespace, key, value string }

// File puts a position under a label, or with an empty key under the namespace as a whole.
func (s Shelves) File(position int, namespace, key, value string) {
	if !KnownNamespace(namespace) {
		namespace = Unknown
	}
	for _, at := range []shelf{{namespace, key, value}, {"", key, value}} {
		s[at] = append(s[at], position)
	}
}

// Under returns the lists that are filed under a label, in a namespace or in any that could be it.
func (s Shelves) Under(namespace, key, value string) [][]int {
	if !KnownNamespace(namespace) {
		return [][]int{s[shelf{"", key, value}]}
	}
	return [][]int{s[shelf{namespace, key, value}], s[shelf{Unknown, key, value}]}
}

// Merged joins lists of positions into a new one that is in order.
func Merged(lists [][]int) []int {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Index finds the few pods that a selector could pick.
type Index struct {
	Pods    []Pod
	shelves Shelves
}

// IndexOf files some pods.
func IndexOf(pods []Pod) *Index {
	x := &Index{pods, Shelves{}}
	for i, pod := range pods {
		x.shelves.File(i, pod.Namespace, "", "")
		for key, value := range pod.Labels {
			if object.HasPlaceholder(key) {
				key, value = Unknown, Unknown
			} else if object.HasPlaceholder(value) {
				value = Unknown
			}
			x.shelves.File(i, pod.Namespace, key, value)
		}
	}
	return x
}

// Candidates lists the positions of the pods that could meet some requirements, in order.
// An empty namespace stands for all.
func (x *Index) Candidates(namespace string, wanted Requirements) []int {
	fewest := x.shelves.Under(namespace, "", "")
	for _, r := range wanted {
		if r.Operator != "In" || object.HasPlaceholder(r.String()) {
			continue
		}
		lists := append(x.shelves.Under(namespace, Unknown, Unknown), x.shelves.Under(namespace, r.Key, Unknown)...)
		for _, value := range r.Values {
			lists = append(lists, x.shelves.Under(namespace, r.Key, value)...)
		}
		if total(lists) < total(fewest) {
			fewest = lists
		}
	}
	return Merged(fewest)
}

func total(lists [][]int) (n int) {
	for _, list := range lists {
		n += len(list)
	}
	return n
}
