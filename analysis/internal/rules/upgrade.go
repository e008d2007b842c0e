package rules

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Upgraded reports whether the change moves a cluster to another Kubernetes version.
func (p *Pass) Upgraded(cluster string) bool {
	return !p.Base.Cluster(cluster).Config().SameKubernetes(p.Head.Cluster(cluster).Config())
}

// ChangesAndUpgraded is Changes for a rule that goes by the Kubernetes version. It also lists the built-in objects
// that stay as they are while their cluster's version moves, each as both Before and After.
func (p *Pass) ChangesAndUpgraded() []model.Change {
	var unchanged []model.Change
	for _, u := range p.Units {
		if u.Before == nil || u.After == nil || !p.Upgraded(u.After.Cluster) {
			continue
		}
		for _, o := range u.After.Objects {
			if !schema.Custom(o) {
				unchanged = append(unchanged, model.Change{Before: o, After: o})
			}
		}
	}
	if unchanged == nil {
		return p.Changes
	}
	changed := map[*object.Object]bool{}
	for o := range p.Changed() {
		changed[o] = true
	}
	return slices.Concat(p.Changes, slices.DeleteFunc(unchanged, func(c model.Change) bool { return changed[c.After] }))
}
