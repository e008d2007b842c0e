package rollout

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

type place struct{ cluster, namespace string }

// namespace is what head has in one namespace, as far as it bears on pods.
type namespace struct {
	// named holds the workloads, and readers lists them by the objects that they refer to.
	named   map[object.ID]*object.Object
	readers map[object.ID][]*object.Object
	// watchers lists the workloads that give Reloader a list of names.
	watchers []*object.Object
	// autoscalers holds each autoscaler under its target.
	autoscalers map[object.ID]*object.Object
}

// namespaceOf indexes the namespace of an object. Beside the reached units, it renders only those whose objects land
// there or that name no namespace, since the rest of a cluster seldom has objects there and is costly to render.
func (s *step) namespaceOf(o *object.Object) *namespace {
	at := place{o.Cluster, o.Namespace}
	if known := s.namespaces[at]; known != nil {
		return known
	}
	n := &namespace{
		named: map[object.ID]*object.Object{}, readers: map[object.ID][]*object.Object{},
		autoscalers: map[object.ID]*object.Object{},
	}
	objects := slices.Clip(s.reached[o.Cluster])
	for _, u := range s.Head.Cluster(o.Cluster).Units() {
		if s.units[u.ID].After == nil && (u.Namespace == o.Namespace || u.Namespace == "") {
			objects = append(objects, s.Head.Unit(u.ID).Objects...)
		}
	}
	for _, other := range objects {
		if other.Namespace == o.Namespace {
			s.index(n, other)
		}
	}
	s.namespaces[at] = n
	return n
}

func (s *step) index(n *namespace, o *object.Object) {
	if target, scales := scaling.Target(o); scales {
		n.autoscalers[target] = o
	}
	if !o.IsWorkload() || n.named[o.ID] != nil {
		return
	}
	n.named[o.ID] = o
	for _, found := range reference.From(s.templateHolder(o)) {
		if listed := n.readers[found.Target]; len(listed) == 0 || listed[len(listed)-1] != o {
			n.readers[found.Target] = append(listed, o)
		}
	}
	if listsNames(o) {
		n.watchers = append(n.watchers, o)
	}
}
