package schema

import (
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func schedulingConstraints(t table) {
	weight := between(1, 100)
	on[corev1.Toleration](t, constraints{
		checks: checks{"key": labelKey.value, "effect": oneOf("NoSchedule", "PreferNoSchedule", "NoExecute")},
		whole:  toleration,
	})
	on[corev1.NodeSelector](t, constraints{required: need("nodeSelectorTerms")})
	on[corev1.NodeSelectorRequirement](t, constraints{
		required: need("key", "operator"),
		checks:   checks{"key": labelKey.value, "operator": oneOf("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")},
		whole:    operands,
	})
	on[corev1.NodeAffinity](t, constraints{checks: checks{
		"requiredDuringSchedulingIgnoredDuringExecution": at("nodeSelectorTerms[].matchExpressions[].values[]", labelValue.value),
	}})
	on[corev1.PreferredSchedulingTerm](t, constraints{required: need("weight"), checks: checks{"weight": weight}})
	on[corev1.WeightedPodAffinityTerm](t, constraints{required: need("weight", "podAffinityTerm"), checks: checks{"weight": weight}})
	on[corev1.PodAffinityTerm](t, constraints{
		required: need("topologyKey"),
		checks:   checks{"topologyKey": labelKey.value, "namespaces": each(dnsLabel.value)},
	})
	on[corev1.TopologySpreadConstraint](t, constraints{
		required: need("maxSkew", "topologyKey", "whenUnsatisfiable"),
		checks: checks{
			"maxSkew": positive, "minDomains": positive, "whenUnsatisfiable": oneOf("DoNotSchedule", "ScheduleAnyway"),
			"nodeAffinityPolicy": oneOf("Honor", "Ignore"), "nodeTaintsPolicy": oneOf("Honor", "Ignore"), "matchLabelKeys": each(labelKey.value),
		},
		whole: onlyWhen("whenUnsatisfiable", is("DoNotSchedule"), "minDomains"),
	})
	on[schedulingv1.PriorityClass](t, constraints{
		checks:   checks{"preemptionPolicy": oneOf("PreemptLowerPriority", "Never")},
		whole:    userPriority,
		defaults: defaults{"preemptionPolicy": "PreemptLowerPriority"},
	})
}

// numericTolerations is the first release that has the operators Lt and Gt.
const numericTolerations Release = 35

func toleration(c *checker, n object.Node) {
	operators := is("Equal", "Exists")
	if c.release >= numericTolerations {
		operators = append(operators, "Lt", "Gt")
	}
	at("operator", oneOf(operators...))(c, n)
	onlyWhen("effect", is("NoExecute"), "tolerationSeconds")(c, n)
	switch operator := n.Get("operator"); operator.Str() {
	case "Exists":
		onlyWhen("operator", is("Equal"), "value")(c, n)
	case "", "Equal":
		at("value", labelValue.value)(c, n)
		if isZero(n.Get("key").Value) {
			c.conflict(operator, n.Get("key"), "must be `Exists` when there is no `key`")
		}
	}
}

func userPriority(c *checker, class object.Node) {
	const highest = 1_000_000_000
	if name := class.Object.Name; name == "system-node-critical" || name == "system-cluster-critical" {
		return
	}
	if value, _ := class.Get("value").Int(); value > highest {
		c.fail(class.Get("value"), "must be at most %d", highest)
	}
}
