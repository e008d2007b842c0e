// Package argocd plans and renders what Argo CD would deploy for an Application or an ApplicationSet.
package argocd

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd/applicationset"
)

// Group is the API group of Argo CD's kinds.
const Group = "argoproj.io"

// Controller plans Applications and ApplicationSets.
type Controller struct{}

// Owners implements unit.Planner.
func (Controller) Owners() []object.ID {
	return []object.ID{{Group: Group, Kind: "Application"}, {Group: Group, Kind: "ApplicationSet"}}
}

// Plan implements unit.Planner.
func (Controller) Plan(world unit.World, owner *object.Object) unit.Plan {
	if owner.Kind == "ApplicationSet" {
		clusters := func() []applicationset.Cluster { return registeredClusters(world) }
		return unit.Plan{
			Kind:      unit.KindArgoApplication,
			Spec:      applicationset.New(world, owner, clusters),
			Namespace: owner.Namespace,
			Applier:   generatorOf(owner),
			Generator: true,
		}
	}
	owner = asApplied(owner, world.OwnerApplier())
	plan := unit.Plan{
		Kind:        unit.KindArgoApplication,
		Namespace:   owner.Get("spec", "destination", "namespace").Scalar(),
		Destination: destinationOf(world, owner.Get("spec", "destination")),
		Applier:     applierOf(world, owner),
	}
	plan.Applier.Readers = append(plan.Applier.Readers, watchedKindsOf(world, owner))
	cluster := world.Cluster()
	if plan.Destination != "" {
		cluster = world.Destination(plan.Destination)
	}
	plan.Spec = newSpec(world, owner, cluster, plan.Applier.Helm)
	return plan
}

// AssumedApplier is how Argo CD syncs an Application that git does not hold.
func AssumedApplier() unit.Applier {
	return unit.Applier{Tool: toolName, Readers: []unit.ObjectReader{syncOptions{}}}
}

// Automated is an Application's settings for automated sync. It does not exist if syncing is by hand.
func Automated(application *object.Object) object.Node {
	automated := application.Get("spec", "syncPolicy", "automated")
	if enabled := automated.Get("enabled"); enabled.Exists() && !enabled.Bool() {
		return object.Node{}
	}
	return automated
}

// Sources lists an Application's sources, in whichever of three fields it has them.
func Sources(application *object.Object) []object.Node {
	spec := application.Get("spec")
	if dry := spec.Get("sourceHydrator", "drySource"); dry.IsMap() {
		return []object.Node{dry}
	}
	if sources := spec.Get("sources").Items(); len(sources) > 0 {
		return sources
	}
	if source := spec.Get("source"); source.IsMap() {
		return []object.Node{source}
	}
	return nil
}
