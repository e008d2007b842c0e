// Package scaling says how many pods a workload has, and how many more it needs to replace them.
package scaling

import (
	"strconv"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Unknown is a number that git does not show.
const Unknown = -1

var (
	// Kinds lists the workloads that have `replicas`.
	Kinds = []string{"Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "Rollout", "DeploymentConfig"}
	// AutoscalerKinds lists what can set that field.
	AutoscalerKinds = []string{"HorizontalPodAutoscaler", "ScaledObject"}

	// TargetField is where an autoscaler names its workload.
	TargetField = object.Keys("spec", "scaleTargetRef")
	// RangeFields are those of an autoscaler that decide how many pods there can be.
	RangeFields = []object.Path{
		TargetField, object.Keys("spec", "minReplicas"), object.Keys("spec", "maxReplicas"),
		object.Keys("spec", "minReplicaCount"), object.Keys("spec", "maxReplicaCount"),
		object.Keys("spec", "idleReplicaCount"), pausedReplicas,
	}
	pausedReplicas = object.Keys("metadata", "annotations", "autoscaling.keda.sh/paused-replicas")
)

// Count is how many pods a workload can have. Either bound can be Unknown.
type Count struct {
	Least, Most int64
	// Unset means that git asks for no count, so that a running workload keeps the one that it has.
	Unset bool
}

// CountOf returns the count of a workload that has `replicas`. Either object can be nil.
func CountOf(workload, autoscaler *object.Object) Count {
	replicas := workload.Get("spec", "replicas")
	spec := autoscaler.Get("spec")
	switch paused := autoscaler.Root().At(pausedReplicas); {
	case paused.Exists():
		return Count{Least: number(paused, Unknown), Most: number(paused, Unknown)}
	case autoscaler != nil && autoscaler.Kind == "ScaledObject":
		least := number(spec.Get("idleReplicaCount"), number(spec.Get("minReplicaCount"), 0))
		return Count{Least: least, Most: number(spec.Get("maxReplicaCount"), 100)}
	// A HorizontalPodAutoscaler leaves alone a workload that has no replicas.
	case autoscaler != nil && (replicas.Scalar() != "0" || spec.Get("minReplicas").Scalar() == "0"):
		return Count{Least: number(spec.Get("minReplicas"), 1), Most: number(spec.Get("maxReplicas"), Unknown)}
	case workload == nil:
		return Count{Least: Unknown, Most: Unknown, Unset: true}
	}
	return Count{Least: number(replicas, 1), Most: number(replicas, 1), Unset: !replicas.Exists()}
}

func number(n object.Node, absent int64) int64 {
	if !n.Exists() {
		return absent
	}
	count, err := strconv.ParseInt(n.Scalar(), 10, 32)
	if err != nil || count < 0 {
		return Unknown
	}
	return count
}

// String writes the count as in "3" or "2–10", with "?" for an unknown bound.
func (c Count) String() string {
	text := func(bound int64) string {
		if bound == Unknown {
			return "?"
		}
		return strconv.FormatInt(bound, 10)
	}
	if c.Least == c.Most {
		return text(c.Most)
	}
	return text(c.Least) + "–" + text(c.Most)
}

// Target returns the workload that an autoscaler scales.
func Target(o *object.Object) (object.ID, bool) {
	if o == nil || (o.Kind != "HorizontalPodAutoscaler" && o.Kind != "ScaledObject") {
		return object.ID{}, false
	}
	for _, found := range reference.From(o) {
		if found.Name.Path().HasPrefix(TargetField) {
			return found.Target, true
		}
	}
	return object.ID{}, false
}
