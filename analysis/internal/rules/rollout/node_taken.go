package rollout

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "node-taken",
	Severity: model.Warning,
	Summary:  "A second pod must run on the node of the first, and a host port or an anti-affinity keeps it out.",
	Why: "That befalls a DaemonSet with `maxSurge`, and a workload that names its node. The new pod stays pending " +
		"and the old one is never stopped, so the update hangs. On the host's network, each port is a host port.",
	Remedy: "Let the old pod stop first: `maxUnavailable: 1`, and for a DaemonSet `maxSurge: 0`.",
	Example: `
-- shop/shop.yaml --
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: shop}
 spec:
   selector: {matchLabels: {app: shop}}
   template:
     metadata: {labels: {app: shop}}
     spec:
+      nodeSelector: {kubernetes.io/hostname: edge-1}
       containers: [{name: shop, image: "shop:1.4", ports: [{containerPort: 80, hostPort: 80}]}]
`,
	Fixes: true,
	Check: checkNodes,
})

func checkNodes(pass *rules.Pass) {
	s := newSurvey(pass, func(change model.Change) bool {
		return rescales(change) || moves(change) || altersPod(change, "spec.hostNetwork", "spec.containers[].ports")
	})
	for _, at := range s.places {
		for _, w := range s.workloadsWith(at, clashesWithItself) {
			if (w.Least <= 1 && w.Surge().Pods == 0) || !s.isRescaled(w) {
				continue
			}
			field, what := takenByFirst(w.Template)
			problem := model.Problem{
				At: model.Field(field), Fixes: oldPodFirst(w),
				Also: append(countFields(w), model.Field(w.Get("spec", "strategy")),
					model.Field(w.Get("spec", "updateStrategy"))),
				Message: fmt.Sprintf("An update of %s starts a new pod on the node of the old one, where %s keeps it "+
					"out. The old pod is never stopped, so the update hangs.", w.Title(), what),
			}
			if w.Least > 1 {
				problem.Key, problem.Fixes = "replicas", nil
				problem.Message = fmt.Sprintf("The %d replicas of %s must all run on one node, where %s keeps out "+
					"all but the first.", w.Least, w.Title(), what)
			}
			pass.Report(problem)
		}
	}
}

func clashesWithItself(template object.Node) bool {
	_, what := takenByFirst(template)
	return what != "" && (template.Object.Kind == "DaemonSet" || onOneNode(template.Get("spec")))
}

// takenByFirst finds what keeps a second pod of a template off the node of the first, and words it.
func takenByFirst(template object.Node) (object.Node, string) {
	spec, key := template.Get("spec"), "hostPort"
	if spec.Get("hostNetwork").Bool() {
		key = "containerPort"
	}
	for _, port := range spec.Find("containers[].ports[]." + key) {
		if number, _ := port.Int(); number > 0 {
			return port, fmt.Sprint("the host port ", number)
		}
	}
	for _, term := range spec.Get("affinity", "podAntiAffinity", required).Items() {
		// Any further field can narrow the term to other pods, such as those of the same revision.
		pods := term.Get("labelSelector")
		if len(term.Map()) == 2 && term.Get("topologyKey").Str() == corev1.LabelHostname && pods.IsMap() &&
			selector.Match(pods, selector.Pods(template.Object)[0].Labels) == selector.Yes {
			return term, "its own anti-affinity"
		}
	}
	return object.Node{}, ""
}
