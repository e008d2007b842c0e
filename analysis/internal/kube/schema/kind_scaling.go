package schema

import (
	"reflect"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var metricSources = map[string]string{
	"Resource":          "resource",
	"ContainerResource": "containerResource",
	"Pods":              "pods",
	"Object":            "object",
	"External":          "external",
}

func scalingConstraints() table {
	// A minimum of 0 is behind a feature gate that some clusters turn on.
	autoscaler := constraints{
		required: need("scaleTargetRef", "maxReplicas"),
		checks:   checks{"minReplicas": notNegative, "maxReplicas": positive},
		whole:    all(replicaRange, at("scaleTargetRef", targetGroup)),
		defaults: defaults{"minReplicas": int64(1)},
	}
	target := constraints{
		required: need("kind", "name"),
		checks:   checks{"kind": pathSegment.value, "name": pathSegment.value},
	}
	usage := checks{"target": exactlyOne("averageUtilization", "averageValue")}
	return table{
		reflect.TypeFor[policyv1.PodDisruptionBudgetSpec](): {
			checks: checks{
				"minAvailable":               countOrShare,
				"maxUnavailable":             countOrShare,
				"unhealthyPodEvictionPolicy": oneOf("IfHealthyBudget", "AlwaysAllow"),
			},
			whole: atMostOne("minAvailable", "maxUnavailable"),
		},
		reflect.TypeFor[autoscalingv1.HorizontalPodAutoscalerSpec](): autoscaler,
		reflect.TypeFor[autoscalingv1.CrossVersionObjectReference](): target,
		reflect.TypeFor[autoscalingv2.HorizontalPodAutoscaler]():     {required: need("spec")},
		reflect.TypeFor[autoscalingv2.HorizontalPodAutoscalerSpec](): autoscaler,
		reflect.TypeFor[autoscalingv2.CrossVersionObjectReference](): target,
		reflect.TypeFor[autoscalingv2.MetricSpec](): {
			required: need("type"),
			checks:   checks{"type": oneOf("Resource", "ContainerResource", "Pods", "Object", "External")},
			whole:    all(atMostOne("resource", "containerResource", "pods", "object", "external"), sourceOfType),
		},
		reflect.TypeFor[autoscalingv2.ResourceMetricSource](): {
			required: need("name", "target"),
			checks:   usage,
		},
		reflect.TypeFor[autoscalingv2.ContainerResourceMetricSource](): {
			required: need("name", "container", "target"),
			checks:   usage,
		},
		reflect.TypeFor[autoscalingv2.PodsMetricSource](): {
			required: need("metric", "target"),
			checks:   checks{"target": with("averageValue")},
		},
		reflect.TypeFor[autoscalingv2.ObjectMetricSource](): {
			required: need("describedObject", "metric", "target"),
			checks:   checks{"target": atLeastOne("value", "averageValue")},
		},
		reflect.TypeFor[autoscalingv2.ExternalMetricSource](): {
			required: need("metric", "target"),
			checks:   checks{"target": exactlyOne("value", "averageValue")},
		},
		reflect.TypeFor[autoscalingv2.MetricIdentifier](): {
			required: need("name"),
			checks:   checks{"name": pathSegment.value},
		},
		reflect.TypeFor[autoscalingv2.MetricTarget](): {
			required: need("type"),
			checks: checks{
				"type":               oneOf("Utilization", "Value", "AverageValue"),
				"averageUtilization": positive,
				"value":              quantityAboveZero,
				"averageValue":       quantityAboveZero,
			},
		},
		reflect.TypeFor[autoscalingv2.HPAScalingRules](): {
			checks: checks{
				"stabilizationWindowSeconds": between(0, 3600),
				"selectPolicy":               oneOf("Max", "Min", "Disabled"),
			},
			whole: hasPolicies,
		},
		reflect.TypeFor[autoscalingv2.HPAScalingPolicy](): {
			required: need("type", "value", "periodSeconds"),
			checks:   checks{"type": oneOf("Pods", "Percent"), "value": positive, "periodSeconds": between(1, 1800)},
		},
	}
}

// sourceOfType demands the field that a metric's type names.
func sourceOfType(c *checker, metric object.Node) {
	if source, known := metricSources[metric.Get("type").Str()]; known {
		with(source)(c, metric)
	}
}

// groupedTargets is the first release that asks for the API group of what an autoscaler scales.
const groupedTargets Release = 34

func targetGroup(c *checker, target object.Node) {
	version, kind := target.Get("apiVersion"), target.Get("kind")
	if c.release >= groupedTargets && kind.Str() != "ReplicationController" && object.GroupOf(version.Str()) == "" {
		c.add(Fault{
			At: version, Also: []object.Node{kind},
			Code: "group", Text: "must name an API group, as `apps/v1` does", Doubt: OtherRelease,
		})
	}
}

func replicaRange(c *checker, spec object.Node) {
	minimum, maximum := spec.Get("minReplicas"), spec.Get("maxReplicas")
	least, _ := minimum.Int()
	if most, _ := maximum.Int(); most > 0 && least > most {
		c.conflict(minimum, maximum, "is %d, which is above `maxReplicas` of %d", least, most)
	}
	if minimum.Value == int64(0) && len(spec.Find("metrics[].object"))+len(spec.Find("metrics[].external")) == 0 {
		c.conflict(minimum, spec.Get("metrics"), "cannot be 0 without an object or external metric")
	}
}

// hasPolicies refuses an empty list. One that is left out gets the defaults.
func hasPolicies(c *checker, rules object.Node) {
	if rules.Get("policies").IsList() {
		with("policies")(c, rules)
	}
}
