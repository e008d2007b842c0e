package schema

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var metricSources = map[string]string{
	"Resource": "resource", "ContainerResource": "containerResource", "Pods": "pods", "Object": "object", "External": "external",
}

func scalingConstraints(t table) {
	on[policyv1.PodDisruptionBudgetSpec](t, constraints{
		checks: checks{"minAvailable": countOrShare, "maxUnavailable": countOrShare, "unhealthyPodEvictionPolicy": oneOf("IfHealthyBudget", "AlwaysAllow")},
		whole:  atMostOne("minAvailable", "maxUnavailable"),
	})
	// A minimum of 0 is behind a feature gate that some clusters turn on.
	autoscaler := constraints{
		required: need("scaleTargetRef", "maxReplicas"), checks: checks{"minReplicas": notNegative, "maxReplicas": positive}, whole: all(replicaRange, at("scaleTargetRef", targetGroup)),
		defaults: defaults{"minReplicas": int64(1)},
	}
	target := constraints{required: need("kind", "name"), checks: checks{"kind": pathSegment.value, "name": pathSegment.value}}
	on[autoscalingv1.HorizontalPodAutoscalerSpec](t, autoscaler)
	on[autoscalingv1.CrossVersionObjectReference](t, target)
	on[autoscalingv2.HorizontalPodAutoscaler](t, constraints{required: need("spec")})
	on[autoscalingv2.HorizontalPodAutoscalerSpec](t, autoscaler)
	on[autoscalingv2.CrossVersionObjectReference](t, target)
	on[autoscalingv2.MetricSpec](t, constraints{
		required: need("type"),
		checks:   checks{"type": oneOf("Resource", "ContainerResource", "Pods", "Object", "External")},
		whole: all(atMostOne("resource", "containerResource", "pods", "object", "external"), func(c *checker, metric object.Node) {
			if source, known := metricSources[metric.Get("type").Str()]; known {
				with(source)(c, metric)
			}
		}),
	})
	usage := checks{"target": exactlyOne("averageUtilization", "averageValue")}
	on[autoscalingv2.ResourceMetricSource](t, constraints{required: need("name", "target"), checks: usage})
	on[autoscalingv2.ContainerResourceMetricSource](t, constraints{required: need("name", "container", "target"), checks: usage})
	on[autoscalingv2.PodsMetricSource](t, constraints{required: need("metric", "target"), checks: checks{"target": with("averageValue")}})
	on[autoscalingv2.ObjectMetricSource](t, constraints{required: need("describedObject", "metric", "target"), checks: checks{"target": atLeastOne("value", "averageValue")}})
	on[autoscalingv2.ExternalMetricSource](t, constraints{required: need("metric", "target"), checks: checks{"target": exactlyOne("value", "averageValue")}})
	on[autoscalingv2.MetricIdentifier](t, constraints{required: need("name"), checks: checks{"name": pathSegment.value}})
	on[autoscalingv2.MetricTarget](t, constraints{
		required: need("type"),
		checks:   checks{"type": oneOf("Utilization", "Value", "AverageValue"), "averageUtilization": positive, "value": quantityAboveZero, "averageValue": quantityAboveZero},
	})
	on[autoscalingv2.HPAScalingRules](t, constraints{checks: checks{"stabilizationWindowSeconds": between(0, 3600), "selectPolicy": oneOf("Max", "Min", "Disabled")}})
	on[autoscalingv2.HPAScalingPolicy](t, constraints{
		required: need("type", "value", "periodSeconds"),
		checks:   checks{"type": oneOf("Pods", "Percent"), "value": positive, "periodSeconds": between(1, 1800)},
	})
}

// groupedTargets is the first release that asks for the API group of what an autoscaler scales.
const groupedTargets Release = 34

func targetGroup(c *checker, target object.Node) {
	version, kind := target.Get("apiVersion"), target.Get("kind")
	if c.release >= groupedTargets && kind.Str() != "ReplicationController" && object.GroupOf(version.Str()) == "" {
		c.add(Fault{At: version, Also: []object.Node{kind}, Code: "group", Text: "must name an API group, as `apps/v1` does", Doubt: OtherRelease})
	}
}

func replicaRange(c *checker, spec object.Node) {
	least, _ := spec.Get("minReplicas").Int()
	if most, _ := spec.Get("maxReplicas").Int(); most > 0 && least > most {
		c.conflict(spec.Get("minReplicas"), spec.Get("maxReplicas"), "is %d, which is above `maxReplicas` of %d", least, most)
	}
	if spec.Get("minReplicas").Value == int64(0) && len(spec.Find("metrics[].object"))+len(spec.Find("metrics[].external")) == 0 {
		c.conflict(spec.Get("minReplicas"), spec.Get("metrics"), "cannot be 0 without an object or external metric")
	}
}
