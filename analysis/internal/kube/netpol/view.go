package netpol

import (
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// View is a cluster's policies with its pods. It remembers its answers, so it is for one goroutine, and the caller
// must not change them.
type View struct {
	*Network
	Pods *selector.Index

	byID    map[object.ID]selector.Pod
	members map[membersKey][]selector.Pod
	filters map[filterKey]Filter
}

type membersKey struct {
	group string
	least selector.Answer
}

type filterKey struct {
	workload  *object.Object
	direction Direction
}

// View puts the network together with some pods.
func (n *Network) View(pods *selector.Index) *View {
	v := &View{n, pods, map[object.ID]selector.Pod{}, map[membersKey][]selector.Pod{}, map[filterKey]Filter{}}
	for _, pod := range pods.Pods {
		v.byID[pod.Workload.ID] = pod
	}
	return v
}

// Twin returns this side's pods of the workload that a pod has at the other side, or else that pod.
func (v *View) Twin(pod selector.Pod) (twin selector.Pod, found bool) {
	if pod.Workload != nil {
		if twin, found = v.byID[pod.Workload.ID]; found {
			return twin, true
		}
	}
	return pod, false
}

// Members lists the pods that are in a group, with at least that certainty.
func (v *View) Members(g Group, least selector.Answer) []selector.Pod {
	key := membersKey{g.String(), least}
	members, found := v.members[key]
	if !found {
		for _, i := range g.Among(v.Pods, v.Labels, least) {
			members = append(members, v.Pods.Pods[i])
		}
		v.members[key] = members
	}
	return members
}

// Filter gathers the rules for a pod.
func (v *View) Filter(pod selector.Pod, d Direction) Filter {
	key := filterKey{pod.Workload, d}
	f, found := v.filters[key]
	if !found || pod.Workload == nil {
		f = v.Network.Filter(pod, d)
		v.filters[key] = f
	}
	return f
}
