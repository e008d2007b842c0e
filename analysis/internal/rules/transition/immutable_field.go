package transition

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
)

var _ = Family.Add(&rules.Rule{
	ID:       "immutable-field",
	Severity: model.Error,
	Summary:  "An object is valid on its own, but the API server refuses it as an update.",
	Why: "Some fields are fixed once an object exists: a workload's selector, a StatefulSet's claim templates, a " +
		"Job's pod template, a binding's `roleRef`, a claim's class, and whatever a custom resource's transition " +
		"rules protect. A fresh install works, and every sync or upgrade of the running one fails.",
	Remedy: "Keep the old value, or give the object a new name. If it may be deleted and made again, say so: " +
		"`kustomize.toolkit.fluxcd.io/force: enabled` under Flux, " +
		"or the sync options `Force=true,Replace=true` under Argo CD.",
	Example: `-- shop/binding.yaml --
 apiVersion: rbac.authorization.k8s.io/v1
 kind: RoleBinding
 metadata:
   name: shop
 roleRef:
   kind: ClusterRole
-  name: view
+  name: edit
`,
	Transition: true,
	Alone:      true,
	Requires:   definitions.Work,
	Check:      checkImmutableFields,
})

func checkImmutableFields(pass *rules.Pass) {
	finder := definitions.NewFinder(pass)
	for _, change := range pass.Changes {
		before, after := change.Before, change.After
		if before == nil || after == nil || before.ID != after.ID {
			continue
		}
		faults := refusals(pass, finder, change)
		if len(faults) == 0 || neverUpdated(after) || runsOnce(pass, after) {
			continue
		}
		var owner *object.Object
		if rendered := pass.Head.Unit(after.Unit); rendered != nil {
			owner = rendered.Owner
		}
		if !replacedByForce(after, owner) {
			reportRefusedUpdate(pass, change, faults)
		}
	}
}

func refusals(pass *rules.Pass, finder *definitions.Finder, change model.Change) []schema.Fault {
	o := change.After
	if !schema.Custom(o) {
		return schema.CheckBuiltInUpdate(change.Before, o)
	}
	// The kinds of Flux and Argo CD are not worth a search of the cluster: they have no transition rules.
	if definitions.OnlyMetadataChanged(change) || schema.Bundled(o.APIVersion, o.Kind) != nil {
		return nil
	}
	if definition := finder.FromCRD(finder.CRD(o), o); definition != nil {
		return definition.CheckUpdate(pass.Context, change.Before, o)
	}
	return nil
}

// shortJobTTL is the time to live, in seconds, under which a finished Job is taken to be gone.
const shortJobTTL = 3600

func reportRefusedUpdate(pass *rules.Pass, change model.Change, faults []schema.Fault) {
	ttl, expires := change.Before.Get("spec", "ttlSecondsAfterFinished").Int()
	expires = expires && change.After.Kind == "Job"
	if expires && ttl <= shortJobTTL {
		return
	}
	for _, fault := range faults {
		problem := model.Problem{
			At: model.Field(fault.At), Key: fault.Code,
			Message: fmt.Sprintf("The API server will refuse to update `%s`: %s %s.",
				change.After.ID, schema.Name(fault.At.Path()), fault.Text),
		}
		if expires {
			problem.Severity = model.Warning
			problem.Message += " That holds until `ttlSecondsAfterFinished` has removed the old Job."
		}
		for _, other := range fault.Also {
			problem.Also = append(problem.Also, model.Field(other))
		}
		pass.Report(problem)
	}
}

// neverUpdated reports whether each sync makes the object anew, or leaves it alone.
func neverUpdated(o *object.Object) bool {
	// A chart that names its Job after the release's revision renders here with revision 1.
	perRevision := o.Kind == "Job" && o.Origin.Template != "" && strings.HasSuffix(o.Name, "-1")
	name := o.Get("metadata", "name")
	generatedName := !name.Exists() || !name.Known()
	hook := o.Annotation("helm.sh/hook") != "" || o.Annotation("argocd.argoproj.io/hook") != ""
	applyMode := strings.ToLower(o.Annotation("kustomize.toolkit.fluxcd.io/ssa"))
	skippedByFlux := applyMode == "ifnotpresent" || applyMode == "ignore" ||
		strings.EqualFold(o.Annotation("kustomize.toolkit.fluxcd.io/reconcile"), "disabled")
	return perRevision || generatedName || hook || skippedByFlux
}

// runsOnce reports whether a Job is a loose file beside all that Argo CD or Flux installs. Such a Job
// is started by hand or by a bootstrap, and nothing applies it over its last run.
func runsOnce(pass *rules.Pass, o *object.Object) bool {
	rendered := pass.Head.Unit(o.Unit)
	return o.Kind == "Job" && rendered != nil && rendered.Kind == unit.KindManifests && rendered.Owner == nil &&
		pass.Head.Cluster(o.Cluster).Standalone() && pass.Head.HasOwners()
}

// replacedByForce reports whether the owner gets round a refused update.
// A HelmRelease's `force` does not: it sends a PUT.
func replacedByForce(o, owner *object.Object) bool {
	forcedByFlux := marked(o, "kustomize.toolkit.fluxcd.io/force", "enabled")
	spec := owner.Get("spec")
	ownOptions := strings.ReplaceAll(o.Annotation("argocd.argoproj.io/sync-options"), " ", "")
	options := append(strings.Split(ownOptions, ","), spec.Get("syncPolicy", "syncOptions").Strings()...)
	forcedByArgo := slices.Contains(options, "Force=true") && slices.Contains(options, "Replace=true")
	switch {
	case owner == nil:
		return forcedByFlux || forcedByArgo
	case owner.Kind == "Kustomization":
		return forcedByFlux || spec.Get("force").Bool()
	case owner.Kind == "Application":
		ignoresKind := func(kind object.Node) bool { return kind.Str() == o.Kind || kind.Str() == "*" }
		ignored := slices.Contains(options, "RespectIgnoreDifferences=true") &&
			slices.ContainsFunc(spec.Find("ignoreDifferences[].kind"), ignoresKind)
		return forcedByArgo || ignored
	}
	return false
}
