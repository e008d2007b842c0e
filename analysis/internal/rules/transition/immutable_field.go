package transition

import (
	"fmt"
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
	Remedy: "Keep the old value, or give the object a new name. If it holds no data and may be deleted and made " +
		"again, annotate it: `kustomize.toolkit.fluxcd.io/force: enabled` under a Flux Kustomization, or " +
		"`argocd.argoproj.io/sync-options: Force=true,Replace=true` under Argo CD. Never force a claim, a " +
		"database or a CRD: that deletes its data.",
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
	YieldsTo:   []string{"api-removed"},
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
		if faults := refusals(pass, finder, change); len(faults) > 0 && isUpdated(pass, change) {
			reportRefusedUpdate(pass, change, faults)
		}
	}
	for _, u := range pass.Units {
		reportReplacements(pass, u)
	}
}

func refusals(pass *rules.Pass, finder *definitions.Finder, change model.Change) []schema.Fault {
	o := change.After
	if !schema.Custom(o) {
		return append(schema.CheckBuiltInUpdate(change.Before, o), leavesDefaultClass(pass, change)...)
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

// leavesDefaultClass finds a claim that names another class than the default one, which the cluster gave it.
func leavesDefaultClass(pass *rules.Pass, change model.Change) []schema.Fault {
	was, is := change.Before.Get("spec", "storageClassName"), change.After.Get("spec", "storageClassName")
	if !change.After.Is("", "PersistentVolumeClaim") || was.Exists() || !is.Exists() || !is.Known() {
		return nil
	}
	class := defaultClass(pass.Base.Cluster(change.Before.Cluster))
	if class == nil || class.Name == is.Str() {
		return nil
	}
	text := fmt.Sprintf("goes from the default class `%s` to %s, and it is immutable", class.Name, schema.Quote(is))
	// The claim can be older than that default.
	return []schema.Fault{{At: is, Code: "spec.storageClassName", Text: text, Doubt: schema.OtherSchema}}
}

// shortJobTTL is the time to live, in seconds, under which a finished Job is taken to be gone.
const shortJobTTL = 3600

func reportRefusedUpdate(pass *rules.Pass, change model.Change, faults []schema.Fault) {
	ttl, expires := change.Before.Get("spec", "ttlSecondsAfterFinished").Int()
	expires = expires && change.After.Kind == "Job"
	if expires && ttl <= shortJobTTL {
		return
	}
	applier, _ := pass.Applier(change.After)
	if applier.UninstallsOnFailure != nil && !expires && len(uninstalled(pass, sidesOf(pass, change.After))) > 0 {
		// That is a loss of data, and is reported as one.
		return
	}
	for _, fault := range faults {
		problem := model.Problem{
			At: model.Field(fault.At), Key: fault.Code,
			Message: fmt.Sprintf("The API server will refuse to update `%s`: %s %s.",
				change.After.ID, schema.Name(fault.At.Path()), fault.Text),
		}
		switch {
		case expires:
			problem.Severity = model.Warning
			problem.Message += " That holds until `ttlSecondsAfterFinished` has removed the old Job."
		case fault.Doubt != schema.Certain:
			problem.Severity = model.Warning
		case applier.ByHand && change.After.Kind == "Job":
			problem.Severity = model.Warning
			problem.Message += " Whoever syncs it must delete the old Job first."
		case applier.UninstallsOnFailure != nil:
			problem.Severity = model.Warning
			problem.Message += " " + applier.Tool + " will then uninstall the whole release, to install it anew."
		case applier.Known():
			problem.Message += " So " + applier.OnRefusal + "."
		}
		for _, other := range fault.Also {
			problem.Also = append(problem.Also, model.Field(other))
		}
		pass.Report(problem)
	}
}

// isUpdated reports whether the applier sends head's object as an update of base's, and fails if that is refused.
func isUpdated(pass *rules.Pass, change model.Change) bool {
	o := change.After
	applier, handling := pass.Applier(o)
	name := o.Get("metadata", "name")
	// A chart that names its Job after the release's revision renders here with revision 1.
	// Only a release counts its revisions.
	perRevision := o.Kind == "Job" && o.Origin.Template != "" && strings.HasSuffix(o.Name, "-1") &&
		(applier.Release || !applier.Known())
	switch {
	case perRevision, !name.Exists(), !name.Known(), runsOnce(pass, o):
		return false
	case handling.Hook, handling.KeepsLiveFields, !isSent(handling), recreationOf(pass, change) != unit.Never:
		return false
	}
	sides := sidesOf(pass, o)
	_, reinstalled := changedIdentity(sides)
	return !reinstalled || sides.Before.Applier.Updating(change.Before).KeepWithoutOwner
}

func sidesOf(pass *rules.Pass, o *object.Object) model.UnitChange {
	return model.UnitChange{Before: pass.Base.Unit(o.Unit), After: pass.Head.Unit(o.Unit)}
}

// runsOnce reports whether a Job is a loose file beside all that Argo CD or Flux installs. Such a Job
// is started by hand or by a bootstrap, and nothing applies it over its last run.
func runsOnce(pass *rules.Pass, o *object.Object) bool {
	rendered := pass.Head.Unit(o.Unit)
	return o.Kind == "Job" && rendered != nil && rendered.Kind == unit.KindManifests && rendered.Owner == nil &&
		pass.Head.Cluster(o.Cluster).Standalone() && pass.Head.HasOwners()
}
