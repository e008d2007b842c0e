package bestpractice

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "budget-blocks-drain",
	Severity: model.Warning,
	OptIn:    true,
	Summary:  "A disruption budget allows no pod to be evicted.",
	Why:      "Every drain of a node that runs one of its pods then hangs, and cluster upgrades with it.",
	Remedy:   "Allow one unavailable pod, or add a replica.",
	Example: `
-- shop/budget.yaml --
 apiVersion: policy/v1
 kind: PodDisruptionBudget
 metadata: {name: shop}
 spec:
-  maxUnavailable: 1
+  maxUnavailable: 0
   selector: {matchLabels: {app: shop}}
`,
	Check: checkBudgets,
})

func checkBudgets(pass *rules.Pass) {
	checked := map[string]bool{}
	for o := range pass.Changed("PodDisruptionBudget", "Deployment", "StatefulSet") {
		if checked[o.Cluster] {
			continue
		}
		checked[o.Cluster] = true
		cluster := pass.Head.Cluster(o.Cluster)
		for _, budget := range cluster.List("PodDisruptionBudget") {
			if at, workloads, blocks := blocksEviction(cluster, budget); blocks {
				pass.Report(model.Problem{
					Message: fmt.Sprintf("PodDisruptionBudget `%s` allows no eviction, "+
						"so draining a node with one of its pods will hang.", budget.Name),
					At:   model.Field(at),
					Also: workloads,
				})
			}
		}
	}
}

// blocksEviction reports whether a budget allows no eviction, with its field and the replica counts that decide that.
func blocksEviction(
	cluster model.Inventory, budget *object.Object,
) (at object.Node, workloads []model.Subject, blocks bool) {
	if most := budget.Get("spec", "maxUnavailable"); most.Exists() {
		return most, nil, most.Scalar() == "0" || most.Scalar() == "0%"
	}
	least := budget.Get("spec", "minAvailable")
	var written metav1.LabelSelector
	if !least.Exists() || budget.Get("spec", "selector").Decode(&written) != nil {
		return least, nil, false
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return least, nil, false
	}
	pods := 0
	for _, o := range cluster.List("Deployment", "StatefulSet") {
		podLabels := labels.Set(o.PodTemplate().Get("metadata", "labels").StringMap())
		if o.Namespace != budget.Namespace || !selector.Matches(podLabels) {
			continue
		}
		replicas, set := o.Get("spec", "replicas").Int()
		if !set {
			replicas = 1
		}
		autoscaled := slices.ContainsFunc(cluster.List("HorizontalPodAutoscaler"), func(scaler *object.Object) bool {
			return scaler.Get("spec", "scaleTargetRef", "name").Str() == o.Name
		})
		if autoscaled {
			return least, nil, least.Scalar() == "100%"
		}
		pods += int(replicas)
		workloads = append(workloads, model.Field(o.Get("spec", "replicas")))
	}
	wanted := intstr.Parse(least.Scalar())
	needed, err := intstr.GetScaledValueFromIntOrPercent(&wanted, pods, true)
	return least, workloads, least.Scalar() == "100%" || (err == nil && pods > 0 && needed >= pods)
}
