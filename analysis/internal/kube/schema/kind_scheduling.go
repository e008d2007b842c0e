package schema

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func schedulingConstraints() table {
	weight := between(1, 100)
	return table{
		reflect.TypeFor[corev1.Toleration](): {
			checks: checks{"key": labelKey.value, "effect": oneOf("NoSchedule", "PreferNoSchedule", "NoExecute")},
			whole:  toleration,
		},
		reflect.TypeFor[corev1.NodeSelector](): {required: need("nodeSelectorTerms")},
		reflect.TypeFor[corev1.NodeSelectorRequirement](): {
			required: need("key", "operator"),
			checks: checks{
				"key":      labelKey.value,
				"operator": oneOf("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"),
			},
			whole: operands,
		},
		reflect.TypeFor[corev1.NodeAffinity](): {
			checks: checks{
				"requiredDuringSchedulingIgnoredDuringExecution": at(
					"nodeSelectorTerms[].matchExpressions[].values[]", labelValue.value,
				),
			},
		},
		reflect.TypeFor[corev1.PreferredSchedulingTerm](): {
			required: need("weight"),
			checks:   checks{"weight": weight},
		},
		reflect.TypeFor[corev1.WeightedPodAffinityTerm](): {
			required: need("weight", "podAffinityTerm"),
			checks:   checks{"weight": weight},
		},
		reflect.TypeFor[corev1.PodAffinityTerm](): {
			required: need("topologyKey"),
			checks:   checks{"topologyKey": labelKey.value, "namespaces": each(dnsLabel.value)},
		},
		reflect.TypeFor[corev1.TopologySpreadConstraint](): {
			required: need("maxSkew", "topologyKey", "whenUnsatisfiable"),
			checks: checks{
				"maxSkew":            positive,
				"minDomains":         positive,
				"whenUnsatisfiable":  oneOf("DoNotSchedule", "ScheduleAnyway"),
				"nodeAffinityPolicy": oneOf("Honor", "Ignore"),
				"nodeTaintsPolicy":   oneOf("Honor", "Ignore"),
				"matchLabelKeys":     each(labelKey.value),
			},
			whole: onlyWhen("whenUnsatisfiable", is("DoNotSchedule"), "minDomains"),
		},
		reflect.TypeFor[schedulingv1.PriorityClass](): {
			checks:   checks{"preemptionPolicy": oneOf("PreemptLowerPriority", "Never")},
			whole:    userPriority,
			defaults: defaults{"preemptionPolicy": "PreemptLowerPriority"},
		},
	}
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
