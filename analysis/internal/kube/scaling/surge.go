package scaling

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Surge is what an update needs before it stops any old pod.
type Surge struct {
	// Pods is how many new pods must be ready by then. It is 0 if the update can make room, or if that is unknown.
	Pods int64
	// Unavailable is the field that would let an old pod go first, if the strategy has one. It need not exist.
	Unavailable object.Node
}

// Surge returns what an update needs while the workload has its least count. That of a DaemonSet is for each node.
func (w Workload) Surge() Surge {
	spec := w.Get("spec")
	strategy := spec.Get("strategy")
	switch blueGreen, canary := strategy.Get("blueGreen"), strategy.Get("canary"); {
	case w.Is("apps", "DaemonSet"):
		update := spec.Get("updateStrategy")
		if isRolling(update) && scaled(update.Get("rollingUpdate", "maxSurge"), "0", 1, true) > 0 {
			return Surge{Pods: 1}
		}
	case w.Least <= 0 || spec.Get("paused").Bool():
	case w.Is("apps", "Deployment") && isRolling(strategy):
		return rolling(strategy.Get("rollingUpdate"), w.Least)
	case w.Kind != "Rollout":
	case blueGreen.IsMap():
		return Surge{Pods: w.Least}
	case canary.Get("trafficRouting").IsMap():
		// The stable pods stay until the canary has taken traffic.
		return Surge{Pods: 1}
	case canary.IsMap():
		return rolling(canary, w.Least)
	}
	return Surge{}
}

func isRolling(strategy object.Node) bool {
	return cmp.Or(strategy.Get("type").Str(), "RollingUpdate") == "RollingUpdate"
}

// rolling rounds as the controllers do. Where both limits come to 0, they let one pod be unavailable.
func rolling(limits object.Node, replicas int64) Surge {
	unavailable := limits.Get("maxUnavailable")
	if scaled(unavailable, "25%", replicas, false) != 0 || scaled(limits.Get("maxSurge"), "25%", replicas, true) <= 0 {
		return Surge{}
	}
	return Surge{Pods: 1, Unavailable: unavailable}
}

func scaled(n object.Node, absent string, total int64, roundUp bool) int64 {
	written := intstr.Parse(cmp.Or(n.Scalar(), absent))
	pods, err := intstr.GetScaledValueFromIntOrPercent(&written, int(total), roundUp)
	if err != nil {
		return Unknown
	}
	return int64(pods)
}

// Share returns how many of some pods a disruption budget's number or percentage stands for, or Unknown.
func Share(n object.Node, pods int64) int64 { return scaled(n, "", pods, true) }
