package gitops

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "apply-size-limit",
	Severity: model.Error,
	Summary:  "An object is too large for Argo CD's client-side apply, or a chart for Flux.",
	Why: "Client-side apply copies the whole object into one of its annotations, " +
		"and annotations may hold 262,144 bytes in all. The sync fails with `metadata.annotations: Too long`. " +
		"Large CRDs and dashboards are the usual cause.\n\n" +
		"By default Flux refuses an index over 50 MiB, a packaged chart over 10 MiB, and a file over 5 MiB in a " +
		"chart from git. Those limits are flags of source-controller, so that is a warning.",
	Remedy: "Add `ServerSideApply=true` to the Application's `syncOptions`, " +
		"or to the object's `argocd.argoproj.io/sync-options` annotation. " +
		"For Flux, raise the flag that the message names.",
	Example: `
-- apps/shop.yaml --
 apiVersion: argoproj.io/v1alpha1
 kind: Application
 metadata: {name: shop, namespace: argocd}
 spec:
   project: default
   source: {repoURL: "https://git.example.com/acme/gitops.git", path: shop}
   destination: {name: in-cluster, namespace: shop}
-- shop/Chart.yaml --
 {apiVersion: v2, name: shop, version: 1.0.0}
-- shop/values.yaml --
-rows: 1000
+rows: 30000
-- shop/templates/table.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: table}
 data:
   rows: {{ repeat (int .Values.rows) "0123456789" | quote }}
`,
	Fixes: true,
	Check: checkApplySize,
})

const (
	serverSideApply = "ServerSideApply=true"
	sizeLimit       = validation.TotalAnnotationSizeLimitB
)

func checkApplySize(pass *rules.Pass) {
	checkChartSizes(pass)
	for _, sides := range unitsAtHead(pass) {
		for _, o := range sides.After.Objects {
			if len(o.JSON) > sizeLimit && copiedIntoAnnotation(pass, o) {
				pass.Report(tooLarge(sides.After.Owner, o))
			}
		}
	}
}

// copiedIntoAnnotation holds for kubectl's client-side apply. Helm keeps its copy in the release, and a hook
// that no sync runs is only ever created.
func copiedIntoAnnotation(pass *rules.Pass, o *object.Object) bool {
	applier, handling := pass.Applier(o)
	return handling.Approach == unit.Approach{Method: unit.ClientSide} && !applier.Release &&
		handling.Ignored == "" && len(argocd.Phases(o)) > 0
}

func tooLarge(application, o *object.Object) model.Problem {
	options := model.Field(application.Get("spec", "syncPolicy", "syncOptions"))
	annotation := model.Field(o.Get("metadata", "annotations", argocd.SyncOptionsAnnotation))
	own := strings.Join(append(o.Listed(argocd.SyncOptionsAnnotation), serverSideApply), ",")
	return model.Problem{
		Message: fmt.Sprintf("%s is %d bytes as JSON. %s applies it client-side, "+
			"which copies it into an annotation that may hold %d, so the sync fails.",
			o.Title(), len(o.JSON), application.Title(), sizeLimit),
		At:    model.Object(o),
		Also:  []model.Subject{options},
		Group: o.Unit,
		Fixes: slices.Concat(
			model.FixBy("Apply the Application server-side",
				model.Edit{Op: model.Append, At: options, Value: serverSideApply}),
			model.FixBy("Apply the object server-side", model.Edit{Op: model.Set, At: annotation, Value: own}),
		),
	}
}
