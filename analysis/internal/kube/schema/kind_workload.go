package schema

import (
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func workloadConstraints() table {
	hasSpec := constraints{required: need("spec")}
	keepsPods := all(
		selectsOwnPods,
		at("template.spec.restartPolicy", oneOf("Always")),
		at("template.spec.activeDeadlineSeconds", forbidden("for pods that are meant to keep running")),
	)
	required := need("selector", "template")
	rolling := defaults{"type": "RollingUpdate"}
	rollingOnly := onlyWhen("type", is("RollingUpdate", ""), "rollingUpdate")
	retention := oneOf("Retain", "Delete")
	return table{
		reflect.TypeFor[appsv1.Deployment]():  hasSpec,
		reflect.TypeFor[appsv1.StatefulSet](): hasSpec,
		reflect.TypeFor[appsv1.DaemonSet]():   hasSpec,
		reflect.TypeFor[appsv1.ReplicaSet]():  hasSpec,

		reflect.TypeFor[appsv1.ReplicaSetSpec](): {
			required: required,
			checks:   checks{"replicas": notNegative, "minReadySeconds": notNegative},
			whole:    keepsPods,
		},
		reflect.TypeFor[appsv1.DeploymentSpec](): {
			required: required,
			checks: checks{
				"replicas":             notNegative,
				"minReadySeconds":      notNegative,
				"revisionHistoryLimit": notNegative,
			},
			whole: all(keepsPods, progressDeadline),
			defaults: defaults{
				"replicas":                int64(1),
				"revisionHistoryLimit":    int64(10),
				"progressDeadlineSeconds": int64(600),
			},
		},
		reflect.TypeFor[appsv1.DeploymentStrategy](): {
			checks:   checks{"type": oneOf("RollingUpdate", "Recreate")},
			whole:    when("type", "Recreate", rollingOnly),
			defaults: rolling,
		},
		reflect.TypeFor[appsv1.RollingUpdateDeployment](): {
			checks: checks{"maxUnavailable": countOrShare, "maxSurge": countOrPercent},
			whole:  deploymentRollout,
		},

		reflect.TypeFor[appsv1.DaemonSetSpec](): {
			required: required,
			checks:   checks{"minReadySeconds": notNegative, "revisionHistoryLimit": notNegative},
			whole:    keepsPods,
		},
		reflect.TypeFor[appsv1.DaemonSetUpdateStrategy](): {
			checks:   checks{"type": oneOf("RollingUpdate", "OnDelete")},
			whole:    all(when("type", "RollingUpdate", daemonSetRollout), when("type", "", daemonSetRollout)),
			defaults: rolling,
		},

		reflect.TypeFor[appsv1.StatefulSetSpec](): {
			required: required,
			checks: checks{
				"replicas":            notNegative,
				"minReadySeconds":     notNegative,
				"serviceName":         dnsLabel.value,
				"podManagementPolicy": oneOf("OrderedReady", "Parallel"),
			},
			whole: keepsPods,
			defaults: defaults{
				"replicas":             int64(1),
				"podManagementPolicy":  "OrderedReady",
				"revisionHistoryLimit": int64(10),
			},
		},
		reflect.TypeFor[appsv1.StatefulSetUpdateStrategy](): {
			checks:   checks{"type": oneOf("RollingUpdate", "OnDelete")},
			whole:    when("type", "OnDelete", rollingOnly),
			defaults: rolling,
		},
		reflect.TypeFor[appsv1.RollingUpdateStatefulSetStrategy](): {checks: checks{"partition": notNegative}},
		reflect.TypeFor[appsv1.StatefulSetOrdinals]():              {checks: checks{"start": notNegative}},
		reflect.TypeFor[appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy](): {
			checks: checks{"whenDeleted": retention, "whenScaled": retention},
		},
	}
}

func isNone(n object.Node) bool { return n.Value == int64(0) || n.Value == "0%" }

func deploymentRollout(c *checker, rollingUpdate object.Node) {
	unavailable, surge := rollingUpdate.Get("maxUnavailable"), rollingUpdate.Get("maxSurge")
	if isNone(unavailable) && isNone(surge) {
		c.conflict(unavailable, surge, "cannot be 0 while `maxSurge` is 0")
	}
}

func daemonSetRollout(c *checker, strategy object.Node) {
	unavailable, surge := strategy.Get("rollingUpdate", "maxUnavailable"), strategy.Get("rollingUpdate", "maxSurge")
	countOrShare(c, unavailable)
	countOrShare(c, surge)
	switch surges := surge.Exists() && !isNone(surge); {
	case surges && !isNone(unavailable):
		c.conflict(surge, unavailable, "needs `maxUnavailable` to be 0")
	case !surges && isNone(unavailable):
		c.conflict(unavailable, surge, "cannot be 0 while `maxSurge` is 0")
	}
}

func progressDeadline(c *checker, spec object.Node) {
	deadline, ready := spec.Get("progressDeadlineSeconds"), spec.Get("minReadySeconds")
	seconds, set := deadline.Int()
	if !set {
		seconds = 600
	}
	if least, _ := ready.Int(); seconds <= least {
		c.conflict(deadline, ready, "is %d, and must be above `minReadySeconds`", seconds)
	}
}

func selectsOwnPods(c *checker, spec object.Node) {
	written, podLabels := spec.Get("selector"), spec.Get("template", "metadata", "labels")
	var decoded metav1.LabelSelector
	if !written.Exists() || !spec.Get("template").Exists() || written.Decode(&decoded) != nil {
		return
	}
	selector, err := metav1.LabelSelectorAsSelector(&decoded)
	if err != nil {
		return
	}
	if selector.Empty() {
		c.fail(written, "must not be empty")
	}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if requirement.Matches(k8slabels.Set(podLabels.StringMap())) || !keysKnown(podLabels) {
			continue
		}
		blamed := written.Get("matchLabels", requirement.Key())
		if !blamed.Written() {
			blamed = written.Get("matchExpressions")
		}
		c.conflict(blamed, podLabels.Get(requirement.Key()),
			"asks for `%s`, which the labels of its own pod template do not meet", requirement.String())
		return
	}
}
