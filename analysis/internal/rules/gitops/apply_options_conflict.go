package gitops

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "apply-options-conflict",
	Severity: model.Error,
	Summary:  "An object's options do not go together, so its applier cannot send it.",
	Why: "Argo CD cannot force a server-side apply. Every sync of an object with `Force=true` then fails with " +
		"`--force cannot be used with --server-side`, whether or not the object has changed.",
	Remedy: "Remove `Force=true`, or add `ServerSideApply=false` to the object's sync options.",
	Example: `
-- apps/shop.yaml --
 apiVersion: argoproj.io/v1alpha1
 kind: Application
 metadata: {name: shop, namespace: argocd}
 spec:
   project: default
   source: {repoURL: "https://git.example.com/acme/gitops.git", path: shop}
   destination: {name: in-cluster, namespace: shop}
+  syncPolicy: {syncOptions: [ServerSideApply=true]}
-- shop/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: shop
   annotations: {argocd.argoproj.io/sync-options: Force=true}
`,
	Check: func(pass *rules.Pass) {
		for _, change := range pass.Changes {
			if change.Before != nil && change.After != nil {
				reportRunningConflict(pass, change)
			}
		}
		// The owner's options are half of it, so this looks at all that the reached units hold.
		for _, sides := range unitsAtHead(pass) {
			for _, o := range sides.After.Objects {
				if applier, handling := pass.Applier(o); handling.Conflict != "" && handling.Ignored == "" {
					pass.Report(model.Problem{
						At: model.Field(o.Get("metadata", "annotations")),
						Message: fmt.Sprintf("%s cannot be applied: %s. So %s.",
							o.Title(), handling.Conflict, applier.OnRefusal),
					})
				}
			}
		}
	},
})

// reportRunningConflict reports a mark that the change removes. It still counts on the running object.
func reportRunningConflict(pass *rules.Pass, change model.Change) {
	applier, handling := pass.Applier(change.After)
	_, before := pass.ApplierAtBase(change.Before)
	conflict := applier.Updating(change.Before).Conflict
	if conflict == "" || before.Conflict != "" || handling.Conflict != "" || handling.Hook ||
		handling.Method != unit.ServerSide {
		return
	}
	pass.Report(model.Problem{
		At: model.Object(change.After), Key: "running",
		Message: fmt.Sprintf("The running %s keeps its old options until it is applied, and %s. So %s. "+
			"Change the object's options first, and its owner's in a second change.",
			change.After.Title(), conflict, applier.OnRefusal),
	})
}
