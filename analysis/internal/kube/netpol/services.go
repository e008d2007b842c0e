package netpol

import (
	"cmp"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// services finds what a rule's toServices stands for. It lists a cluster's Services only when a rule has one.
type services struct {
	// byName has all of them under the empty name.
	byName func() map[string][]*object.Object
}

func servicesOf(cluster model.Inventory) *services {
	return &services{sync.OnceValue(func() map[string][]*object.Object {
		byName := map[string][]*object.Object{}
		for _, o := range cluster.List("Service") {
			if o.Group == "" {
				byName[o.Name], byName[""] = append(byName[o.Name], o), append(byName[""], o)
			}
		}
		return byName
	})}
}

// peers returns the pods behind the Services that an item names. A Service that git does not show could have any.
func (s *services) peers(item object.Node) []Peer {
	named, picked := item.Get("k8sService"), item.Get("k8sServiceSelector")
	name := named.Get("serviceName").Str()
	namespace := cmp.Or(named.Get("namespace").Str(), picked.Get("namespace").Str())
	wanted := selector.RequirementsOf(picked.Get("selector"))
	var candidates []*object.Object
	if s != nil {
		candidates = s.byName()[name]
	}
	var peers []Peer
	for _, o := range candidates {
		if selector.SameNamespace(namespace, o.Namespace) == selector.No || wanted.Match(o.Labels()) == selector.No {
			continue
		}
		peer := Peer{Node: item, Kind: Service, Name: o.Namespace + "/" + o.Name}
		if pods := Backends(o); len(pods.Pods) > 0 {
			peer.Kind, peer.Group = SomePods, pods
		}
		peers = append(peers, peer)
	}
	if len(peers) > 0 {
		return peers
	}
	name = strings.TrimPrefix(namespace+"/"+cmp.Or(name, wanted.String()), "/")
	// The API server is no pod.
	mayBePods := name != "default/kubernetes"
	return []Peer{{Node: item, Kind: Service, Name: name, Group: Group{Namespace: namespace}, mayBePods: mayBePods}}
}

// Backends is the pods that a Service selects. It asks for no label if the Service selects none.
func Backends(service *object.Object) Group {
	g := Group{Namespace: service.Namespace}
	if spec := service.Get("spec"); spec.Get("type").Str() != "ExternalName" {
		g.Pods = selector.RequirementsOfMap(spec.Get("selector"))
	}
	return g
}
