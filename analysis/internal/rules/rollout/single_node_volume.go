package rollout

import (
	"fmt"
	"slices"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "single-node-volume",
	Severity: model.Warning,
	Summary:  "Two pods of a workload need a volume that only one node, or one pod, can have.",
	Why: "A rolling update waits for the new pod before it stops the old one, and the new pod waits for the volume. " +
		"Replicas that share such a claim wait in the same way.\n\n" +
		"That holds for any `ReadWriteOncePod` claim. For `ReadWriteOnce`, git must show that the class or the " +
		"volume is block storage that is attached to a node, and nothing may keep the pods on one node.",
	Remedy: "Set `maxUnavailable: 1`, or the strategy `Recreate`. For several replicas, use a StatefulSet's " +
		"`volumeClaimTemplates` or a `ReadWriteMany` volume.",
	Example: `
-- shop/shop.yaml --
 apiVersion: v1
 kind: PersistentVolumeClaim
 metadata: {name: data}
 spec: {accessModes: [ReadWriteOncePod], resources: {requests: {storage: 1Gi}}}
 ---
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: shop}
 spec:
   selector: {matchLabels: {app: shop}}
   template:
     metadata: {labels: {app: shop}}
     spec:
       containers: [{name: shop, image: "shop:1.4"}]
+      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
`,
	Fixes: true,
	Check: checkVolumes,
})

const (
	claimKind  = "PersistentVolumeClaim"
	claimNames = "spec.volumes[].persistentVolumeClaim.claimName"
)

func checkVolumes(pass *rules.Pass) {
	s := newSurvey(pass, func(change model.Change) bool {
		if change.Either().Is("", claimKind) {
			return touchesSpec(change, "accessModes", "storageClassName", "volumeName")
		}
		return rescales(change) || altersPod(change, claimNames) || moves(change)
	})
	for _, at := range s.places {
		claims := sync.OnceValue(func() map[string]*object.Object { return byName(s.inSight(at, claimKind)) })
		for _, w := range s.workloadsWith(at, hasClaims) {
			if w.Kind == "DaemonSet" || (w.Least <= 1 && w.Surge().Pods == 0) {
				continue
			}
			for _, name := range w.Template.Find(claimNames) {
				if claim := claims()[name.Str()]; claim != nil && (s.isRescaled(w) || s.isChanged(claim)) {
					checkVolume(pass, w, name, claim)
				}
			}
		}
	}
}

func hasClaims(template object.Node) bool { return template.Find(claimNames) != nil }

func byName(objects []*object.Object) map[string]*object.Object {
	named := map[string]*object.Object{}
	for _, o := range objects {
		named[o.Name] = o
	}
	return named
}

func checkVolume(pass *rules.Pass, w scaling.Workload, name object.Node, claim *object.Object) {
	modes := claim.Get("spec", "accessModes")
	holder, where := "one pod", ""
	if !slices.Equal(modes.Strings(), []string{"ReadWriteOncePod"}) {
		holder, where = "one node", " on another node"
		if !slices.Equal(modes.Strings(), []string{"ReadWriteOnce"}) || staysTogether(w.Template.Get("spec")) ||
			!isAttached(pass.Head.Cluster(claim.Cluster), claim) {
			return
		}
	}
	problem := model.Problem{
		At:   model.Field(name),
		Also: append(countFields(w), model.Field(w.Get("spec", "strategy")), model.Field(modes)),
	}
	if w.Least > 1 {
		problem.Key = "replicas"
		problem.Message = fmt.Sprintf("The %d replicas of %s share the claim `%s`, which only %s can have. "+
			"A second pod%s never starts.", w.Least, w.Title(), claim.Name, holder, where)
	} else {
		problem.Fixes = oldPodFirst(w)
		problem.Message = fmt.Sprintf("An update of %s starts a new pod before it stops the old one, and only %s can "+
			"have the claim `%s`. A new pod%s waits for it, so the update hangs.", w.Title(), holder, claim.Name, where)
	}
	pass.Report(problem)
}

// oldPodFirst does not switch to Recreate, which server-side apply refuses on a running Deployment.
func oldPodFirst(w scaling.Workload) []model.Fix {
	field := w.Surge().Unavailable
	if field.Object == nil {
		return nil
	}
	return model.FixBy("Let the old pod stop first", model.Edit{Op: model.Set, At: model.Field(field), Value: int64(1)})
}
