// Package traffic derives which peers a workload gains or loses under all the network policies of its cluster.
package traffic

import (
	"maps"
	"slices"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Derive returns the effects of the kind "traffic".
func Derive(delta model.Delta) []model.Effect {
	var effects []model.Effect
	steps, deletions := stepsOf(delta), sync.OnceValue(func() map[string]map[object.ID]model.Certainty {
		return deletionsOf(delta)
	})
	for _, name := range slices.Sorted(maps.Keys(steps)) {
		if !steps[name].couldAlterTraffic() {
			continue
		}
		c := clusterOf(steps[name], deletions()[name])
		for _, w := range c.workloads {
			for _, d := range netpol.Directions {
				effects = append(effects, c.effectsOn(w, d)...)
			}
		}
	}
	return effects
}

// deletionsOf says, by cluster, how sure it is that each object is deleted.
func deletionsOf(delta model.Delta) map[string]map[object.ID]model.Certainty {
	deletions := map[string]map[object.ID]model.Certainty{}
	for _, e := range delta.Effects(model.EffectDelete) {
		if deletions[e.Cluster] == nil {
			deletions[e.Cluster] = map[object.ID]model.Certainty{}
		}
		deletions[e.Cluster][e.Object.ID] = e.Certainty
	}
	return deletions
}

func (c *cluster) effectsOn(w *workload, d netpol.Direction) []model.Effect {
	if w.isNew || w.isGone {
		return nil
	}
	policies := c.selecting(w, d)
	if !c.podsChange && slices.Equal(policies[base], policies[head]) {
		return nil
	}
	var effects []model.Effect
	for _, o := range c.outcomes(w, d, policies) {
		if o.opens && len(c.networks[head].Unmodelled(w.pods[head])) > 0 {
			// This is how a move to Cilium's or Calico's policies looks.
			o.detail, o.grave = phrasesFor[d].leftToOthers, false
		}
		effect := model.NewEffect(model.EffectTraffic, w.pods[head].Workload, o.detail, c.causes(w, d, policies, o)...)
		if len(effect.Causes) == 0 {
			// The sides differ only in what could be seen of them.
			continue
		}
		effect.Grave, effect.Certainty = o.grave, c.certainty(w, d, policies, o)
		effects = append(effects, effect)
	}
	return effects
}
