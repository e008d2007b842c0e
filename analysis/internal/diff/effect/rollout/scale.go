package rollout

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var replicasField = object.Keys("spec", "replicas")

// rescaling is what a change does to the count of one workload.
type rescaling struct {
	target key
	// by is the first changed object that bears on it.
	by *object.Object
	// was is the autoscaler of base, if the change touches that, and gained is set if it touches that of head.
	was    *object.Object
	gained bool
	causes []model.Cause
}

// scales compares how many pods each workload can have, whether it says so itself or an autoscaler does.
func (s *step) scales() (effects []model.Effect) {
	var order []*rescaling
	byTarget := map[key]*rescaling{}
	note := func(o *object.Object, target object.ID, causes []model.Cause) *rescaling {
		at := key{o.Cluster, target}
		if byTarget[at] == nil {
			byTarget[at] = &rescaling{target: at, by: o}
			order = append(order, byTarget[at])
		}
		one := byTarget[at]
		if len(one.causes) == 0 || one.causes[len(one.causes)-1].Object != causes[0].Object {
			one.causes = append(one.causes, causes...)
		}
		return one
	}
	for _, change := range s.Changes {
		if causes := causeIn(change, replicasField); len(causes) > 0 && s.setsReplicas(change) {
			note(change.After, change.After.ID, causes)
		}
		causes := causeIn(change, scaling.RangeFields...)
		if change.Before == nil || change.After == nil {
			causes = []model.Cause{{Object: change.Either()}}
		} else if len(causes) == 0 || !s.isUpdated(change) {
			continue
		}
		if target, scales := scaling.Target(change.Before); scales {
			note(change.Before, target, causes).was = change.Before
		}
		if target, scales := scaling.Target(change.After); scales {
			note(change.After, target, causes).gained = true
		}
	}
	for _, one := range order {
		effects = append(effects, s.scaleOf(one)...)
	}
	return effects
}

func (s *step) setsReplicas(change model.Change) bool {
	return slices.Contains(scaling.Kinds, change.Either().Kind) && s.isUpdated(change) &&
		s.leavesAlone(change.After, replicasField) != selector.Yes && !s.isRefused(change)
}

func (s *step) scaleOf(one *rescaling) []model.Effect {
	around := s.namespaceOf(one.by)
	workload, reached := s.paired[one.target]
	if !reached {
		workload = model.Change{Before: around.named[one.target.ID], After: around.named[one.target.ID]}
	} else if workload.Before == nil || workload.After == nil {
		return nil
	}
	was, autoscaler := one.was, around.autoscalers[one.target.ID]
	if !one.gained {
		was = cmp.Or(was, autoscaler)
	}
	before, after := scaling.CountOf(workload.Before, was), scaling.CountOf(workload.After, autoscaler)
	// The server fills a count that is taken away with 1, unless the autoscaler has come to own the field.
	dips := autoscaler != nil && after.Most > 1 &&
		workload.Before.Root().At(replicasField).Exists() && !workload.After.Root().At(replicasField).Exists() &&
		s.setsReplicas(workload)
	const dip = "can drop to 1 replica until its autoscaler acts, since `replicas` leaves git"
	effect := model.NewEffect(model.EffectScale, cmp.Or(workload.After, one.by), countSince(after, before),
		one.causes...)
	switch same := before.String() == after.String(); {
	case same && !dips:
		return nil
	case same:
		effect.Detail, effect.Certainty = dip, model.Probable
	case dips:
		effect.Detail += ", and " + dip
	}
	effect.Grave = after.Most == 0
	if workload.After == nil {
		effect.Object = nil
		effect.On = object.Ref{
			APIVersion: one.by.Root().At(scaling.TargetField).Get("apiVersion").Str(),
			Kind:       one.target.Kind, Namespace: one.target.Namespace, Name: one.target.Name,
		}
	}
	if was != nil && autoscaler == nil && s.paired[keyOf(was)].After == nil {
		// An autoscaler that is left in the cluster goes on scaling.
		applier, handling := s.ApplierAtBase(was)
		effect.Certainty = certainIf(applier.Prunes && !handling.Keep)
	}
	return []model.Effect{effect}
}
