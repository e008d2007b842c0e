package rollout

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var restartAt = object.Keys("spec", "restartAt")

// restarts says of each running workload whether its pods are replaced, or keep what has changed.
func (s *step) restarts() (effects []model.Effect) {
	borrowers := s.borrowers()
	configs, readers := s.changedConfigs()
	done := map[key]bool{}
	for _, rollout := range borrowers {
		done[key{rollout.Cluster, scaling.Lender(rollout)}] = takesOver(rollout)
	}
	var workloads []*object.Object
	for _, pair := range s.pairs {
		if pair.After != nil && pair.After.IsWorkload() {
			workloads = append(workloads, pair.After)
		}
	}
	for _, o := range slices.Concat(workloads, borrowers, readers) {
		if done[keyOf(o)] {
			continue
		}
		done[keyOf(o)] = true
		pair := s.pairOf(o)
		if _, handling := s.Applier(o); handling.Hook || !keepsPods(pair) {
			continue
		}
		if s.isRefused(pair) {
			pair = model.Change{Before: o, After: o}
		}
		effects = append(effects, s.restartOf(pair, configs[keyOf(o)])...)
	}
	return effects
}

// restartOf gives the effects on one workload. configs are the changed ones that it refers to, or could watch.
func (s *step) restartOf(pair model.Change, configs []config) (effects []model.Effect) {
	o, holder := pair.After, s.templateHolder(pair.After)
	if next := cmp.Or(s.revisionOf(s.templatePair(pair)), reloaded(o, holder, configs)); next != nil {
		strategy := strategyOf(o)
		if strategy.replaces {
			restart := next.effect(model.EffectRestart, o)
			if claims := emptiedClaims(pair); len(claims) > 0 {
				restart.Detail = "restarts with an `emptyDir` in place of the claim " + quoted(claims)
				restart.Grave = true
			}
			effects = append(effects, restart)
		}
		if strategy.holds != "" {
			next.detail = "keeps pods as they are, since " + strategy.holds
			effects = append(effects, next.effect(model.EffectStale, o))
		}
		return effects
	}
	if causes := causeIn(pair, restartAt); len(causes) > 0 && o.Root().At(restartAt).Exists() && s.isUpdated(pair) {
		return []model.Effect{model.NewEffect(model.EffectRestart, o, "", causes...)}
	}
	if missed := missedByPods(holder, configs); missed != nil {
		return []model.Effect{missed.effect(model.EffectStale, o)}
	}
	return nil
}

// emptiedClaims names the claims whose volumes become folders that last only as long as a pod.
func emptiedClaims(pair model.Change) (claims []string) {
	for _, volume := range pair.Before.PodTemplate().Get("spec", "volumes").Items() {
		isEmptied := func(now object.Node) bool {
			return now.Get("name").Str() == volume.Get("name").Str() && now.Get("emptyDir").Exists()
		}
		claim := volume.Get("persistentVolumeClaim", "claimName").Str()
		if claim != "" && slices.ContainsFunc(pair.After.PodTemplate().Get("spec", "volumes").Items(), isEmptied) {
			claims = append(claims, claim)
		}
	}
	return claims
}
