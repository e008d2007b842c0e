package network

import (
	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/mesh"
)

// The work that the rules share. Each can render a whole cluster, so a rule asks only once it knows that the change
// concerns it. The results go to other rules too: copy a slice before you sort it or delete from it.
var (
	clusterMesh = &rules.Shared[clusterSide, *mesh.Mesh]{
		Name: "a cluster's mesh",
		Do:   func(c clusterSide) *mesh.Mesh { return mesh.Of(c.side, c.name) },
	}
	clusterPolicies = &rules.Shared[clusterSide, *netpol.Network]{
		Name: "a cluster's network policies",
		Do:   func(c clusterSide) *netpol.Network { return netpol.Of(c.side, c.other, c.name) },
	}
	clusterPods = &rules.Shared[clusterSide, *selector.Index]{
		Name: "a cluster's pods",
		Do: func(c clusterSide) *selector.Index {
			return selector.IndexOf(netpol.Pods(c.side.Cluster(c.name).Workloads()...))
		},
	}
)

// clusterSide is a cluster at one side of the change. It holds the revisions themselves, because a rule
// is also run with base and head swapped.
type clusterSide struct {
	name        string
	side, other model.Revision
}

// view gives a rule a cluster's policies and pods.
func (c clusterSide) view(pass *rules.Pass) *netpol.View {
	return clusterPolicies.Get(pass, c).View(clusterPods.Get(pass, c))
}

func atHead(pass *rules.Pass, name string) clusterSide {
	return clusterSide{name, pass.Head, pass.Base}
}

func atBase(pass *rules.Pass, name string) clusterSide {
	return clusterSide{name, pass.Base, pass.Head}
}
