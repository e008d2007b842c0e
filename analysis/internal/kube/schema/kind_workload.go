package schema

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func workloadConstraints(t table) {
	hasSpec := constraints{required: need("spec")}
	on[appsv1.Deployment](t, hasSpec)
	on[appsv1.StatefulSet](t, hasSpec)
	on[appsv1.DaemonSet](t, hasSpec)
	on[appsv1.ReplicaSet](t, hasSpec)
	keepsPods := all(selectsOwnPods, at("template.spec.restartPolicy", oneOf("Always")),
		at("template.spec.activeDeadlineSeconds", forbidden("for pods that are meant to keep running")))
	required := need("selector", "template")

	on[appsv1.ReplicaSetSpec](t, constraints{required: required, checks: checks{"replicas": notNegative, "minReadySeconds": notNegative}, whole: keepsPods})
	on[appsv1.DeploymentSpec](t, constraints{
		required: required,
		checks:   checks{"replicas": notNegative, "minReadySeconds": notNegative, "revisionHistoryLimit": notNegative},
		whole:    all(keepsPods, progressDeadline),
		defaults: defaults{"replicas": int64(1), "revisionHistoryLimit": int64(10), "progressDeadlineSeconds": int64(600)},
	})
	rolling := defaults{"type": "RollingUpdate"}
	rollingOnly := onlyWhen("type", is("RollingUpdate", ""), "rollingUpdate")
	on[appsv1.DeploymentStrategy](t, constraints{checks: checks{"type": oneOf("RollingUpdate", "Recreate")}, whole: when("type", "Recreate", rollingOnly), defaults: rolling})
	on[appsv1.RollingUpdateDeployment](t, constraints{
		checks: checks{"maxUnavailable": countOrShare, "maxSurge": countOrPercent},
		whole: func(c *checker, n object.Node) {
			if isNone(n.Get("maxUnavailable")) && isNone(n.Get("maxSurge")) {
				c.conflict(n.Get("maxUnavailable"), n.Get("maxSurge"), "cannot be 0 while `maxSurge` is 0")
			}
		},
	})

	on[appsv1.DaemonSetSpec](t, constraints{required: required, checks: checks{"minReadySeconds": notNegative, "revisionHistoryLimit": notNegative}, whole: keepsPods})
	on[appsv1.DaemonSetUpdateStrategy](t, constraints{
		checks:   checks{"type": oneOf("RollingUpdate", "OnDelete")},
		whole:    all(when("type", "RollingUpdate", daemonSetRollout), when("type", "", daemonSetRollout)),
		defaults: rolling,
	})

	on[appsv1.StatefulSetSpec](t, constraints{
		required: required,
		checks: checks{
			"replicas": notNegative, "minReadySeconds": notNegative, "serviceName": dnsLabel.value, "podManagementPolicy": oneOf("OrderedReady", "Parallel"),
		},
		whole:    keepsPods,
		defaults: defaults{"replicas": int64(1), "podManagementPolicy": "OrderedReady", "revisionHistoryLimit": int64(10)},
	})
	on[appsv1.StatefulSetUpdateStrategy](t, constraints{checks: checks{"type": oneOf("RollingUpdate", "OnDelete")}, whole: when("type", "OnDelete", rollingOnly), defaults: rolling})
	on[appsv1.RollingUpdateStatefulSetStrategy](t, constraints{checks: checks{"partition": notNegative}})
	on[appsv1.StatefulSetOrdinals](t, constraints{checks: checks{"start": notNegative}})
	retention := oneOf("Retain", "Delete")
	on[appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy](t, constraints{checks: checks{"whenDeleted": retention, "whenScaled": retention}})
}

func isNone(n object.Node) bool { return n.Value == int64(0) || n.Value == "0%" }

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
		c.conflict(blamed, podLabels.Get(requirement.Key()), "asks for `%s`, which the labels of its own pod template do not meet", requirement.String())
		return
	}
}

func keysKnown(n object.Node) bool {
	for key := range n.Map() {
		if object.HasPlaceholder(key) {
			return false
		}
	}
	return n.Known()
}
