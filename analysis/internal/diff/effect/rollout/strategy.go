package rollout

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// strategy is what a controller does with a new pod template.
type strategy struct {
	// replaces is set when it replaces any pod.
	replaces bool
	// holds says why pods keep the old template, as a clause. It is empty if none does.
	holds string
}

func strategyOf(workload *object.Object) strategy {
	spec := workload.Get("spec")
	update := spec.Get("updateStrategy")
	partition, _ := update.Get("rollingUpdate", "partition").Int()
	switch {
	case workload.Kind == "ReplicaSet" || workload.Kind == "ReplicationController":
		return strategy{holds: "a " + workload.Kind + " replaces none"}
	case spec.Get("paused").Bool():
		return strategy{holds: "its rollout is paused"}
	case update.Get("type").Str() == "OnDelete":
		return strategy{holds: "its update strategy is `OnDelete`"}
	case partition > 0:
		replicas, known := replicasOf(workload)
		return strategy{
			replaces: !known || partition < replicas, holds: fmt.Sprintf("its `partition` is %d", partition),
		}
	case workload.Kind == "DeploymentConfig" && spec.Get("triggers").Exists() && !hasConfigTrigger(spec):
		return strategy{holds: "it has no `ConfigChange` trigger"}
	}
	return strategy{replaces: true}
}

func hasConfigTrigger(spec object.Node) bool {
	return slices.ContainsFunc(spec.Find("triggers[].type"), func(n object.Node) bool {
		return n.Str() == "ConfigChange"
	})
}

// replicasOf is the count that a workload asks for, and whether git shows it.
func replicasOf(workload *object.Object) (int64, bool) {
	replicas := workload.Get("spec", "replicas")
	if !replicas.Exists() {
		return 1, true
	}
	return replicas.Int()
}

// keepsPods reports whether a workload has running pods both before and after the change.
func keepsPods(pair model.Change) bool {
	hasPods := func(o *object.Object) bool {
		replicas, known := replicasOf(o)
		return replicas > 0 || !known
	}
	if pair.Before == nil || pair.After == nil || pair.After.Kind == "Job" || pair.After.Kind == "CronJob" {
		return false
	}
	isWorkload := pair.After.PodTemplate().Exists() || scaling.WorkloadRef(pair.After).Exists()
	return isWorkload && hasPods(pair.Before) && hasPods(pair.After)
}
