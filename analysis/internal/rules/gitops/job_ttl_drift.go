package gitops

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "job-ttl-drift",
	Severity: model.Warning,
	Summary:  "A Job that Argo CD or Flux keeps in place deletes itself when it ends.",
	Why: "Kubernetes deletes the Job after `ttlSecondsAfterFinished`, while git still holds it. " +
		"Argo CD then shows the Application as OutOfSync, and with self-heal runs the Job again. " +
		"A Flux Kustomization runs it again on its next pass.",
	Remedy: "Remove `ttlSecondsAfterFinished`. " +
		"Under Argo CD, a Job that should run on every sync is better made a hook.",
	Example: `
-- apps/shop.yaml --
 apiVersion: argoproj.io/v1alpha1
 kind: Application
 metadata: {name: shop, namespace: argocd}
 spec:
   project: default
   source: {repoURL: "https://git.example.com/acme/gitops.git", path: shop}
   destination: {name: in-cluster, namespace: shop}
-- shop/migrate.yaml --
 apiVersion: batch/v1
 kind: Job
 metadata: {name: migrate}
 spec:
+  ttlSecondsAfterFinished: 100
   template:
     spec:
       restartPolicy: Never
       containers: [{name: migrate, image: "shop:1.4"}]
`,
	Fixes:    true,
	Requires: []rules.Requirement{underArgoCD},
	Check:    checkJobTTL,
})

func checkJobTTL(pass *rules.Pass) {
	for _, sides := range unitsAtHead(pass) {
		for _, job := range sides.After.Objects {
			if !job.Is("batch", "Job") {
				continue
			}
			ttl := job.Get("spec", "ttlSecondsAfterFinished")
			seconds, set := ttl.Int()
			if consequence := afterDeletion(pass, sides.After, job); set && consequence != "" {
				pass.Report(model.Problem{
					Message: fmt.Sprintf("Kubernetes deletes %s %d seconds after it ends. %s.",
						job.Title(), seconds, consequence),
					At:    model.Field(ttl),
					Fixes: model.FixBy("Keep the finished Job", model.Edit{Op: model.Delete, At: model.Field(ttl)}),
				})
			}
		}
	}
}

// afterDeletion says what a Job's applier does once the Job is gone, or "" if it does nothing.
func afterDeletion(pass *rules.Pass, u *unit.Rendered, job *object.Object) string {
	applier, handling := handlingOf(pass, u, job)
	switch {
	case !applier.Known() || applier.Release || handling.Hook || handling.Ignored != "":
		return ""
	case u.Owner == nil:
		return "It is no hook, so Argo CD then shows its Application as OutOfSync, " +
			"and with self-heal runs it again and again"
	case applicationOf(u) == nil:
		return fmt.Sprintf("%s's %s then creates it anew, so it runs again and again", applier.Tool, u.Owner.Title())
	case selfHeals(u.Owner):
		return fmt.Sprintf("It is no hook, so %s then turns OutOfSync, and self-heal runs it again and again",
			u.Owner.Title())
	}
	return fmt.Sprintf("It is no hook, so %s then stays OutOfSync until a sync runs the Job again", u.Owner.Title())
}
