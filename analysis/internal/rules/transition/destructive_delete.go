package transition

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
)

var _ = Family.Add(&rules.Rule{
	ID:       "destructive-delete",
	Severity: model.Error,
	Summary:  "Data, a namespace or a whole unit will be deleted while something still needs it.",
	Why: "To a GitOps tool a rename is a deletion and a creation. The old claim, StatefulSet or database is pruned " +
		"with its data, a pruned Namespace or CRD takes everything of its own along, and a renamed owner deletes " +
		"what it installed. Removing a whole application with its data is a warning.\n\n" +
		"An object that stays in git can be deleted too: by force, as a hook, when it moves to another owner, and " +
		"when a HelmRelease gets another release name, namespace or chart.",
	Remedy: "Keep the name, and do not force an object that holds data. Or first merge a change that protects the " +
		"object, and make this change in a second one. The annotation for that is " +
		"`kustomize.toolkit.fluxcd.io/prune: disabled` under a Kustomization, `helm.sh/resource-policy: keep` in a " +
		"HelmRelease, and `argocd.argoproj.io/sync-options: Prune=false,Delete=false` under an Application. " +
		"None of them protects against force.",
	Example: `
-- argocd/shop.yaml --
 apiVersion: argoproj.io/v1alpha1
 kind: Application
 metadata: {name: shop, namespace: argocd}
 spec:
   project: default
   source: {repoURL: "https://git.example.com/gitops.git", path: shop}
   destination: {name: prod, namespace: shop}
   syncPolicy: {automated: {prune: true}}
-- shop/claim.yaml --
 apiVersion: v1
 kind: PersistentVolumeClaim
 metadata:
-  name: uploads
+  name: shop-uploads
 spec:
   accessModes: [ReadWriteOnce]
   resources: {requests: {storage: 10Gi}}
`,
	Fixes:      true,
	Transition: true,
	Alone:      true,
	Requires:   definitions.Work,
	Check:      checkDeletions,
})

func checkDeletions(pass *rules.Pass) {
	finder := definitions.NewFinder(pass)
	for _, change := range pass.Changes {
		reportForced(pass, finder, change)
	}
	// Files that are judged alone show no unit, and so nothing of what leaves one.
	if len(pass.Units) == 0 {
		return
	}
	// reported holds the units whose loss is reported as a whole.
	reported := map[string]bool{}
	for _, u := range pass.Units {
		owned := u.Before != nil && u.Before.Owner != nil
		if owned && (reportRenamedOwner(pass, u) || reportEmptiedUnit(pass, u)) {
			reported[u.Before.ID] = true
		}
	}
	for _, change := range pass.Changes {
		gone := change.Before
		if change.After == nil && isCostlyToLose(gone) && !under(pass.Base.Unit(gone.Unit).Unit, reported) {
			reportPruned(pass, gone)
		}
	}
	for _, u := range pass.Units {
		if u.Before != nil && !under(u.Before.Unit, reported) {
			reportHandovers(pass, u)
		}
		if u.After != nil && !reportReinstall(pass, u) {
			reportRecreations(pass, u)
		}
	}
}

func isCostlyToLose(o *object.Object) bool {
	return holdsData(o) || o.Is("", "Namespace") || o.Kind == schema.CRDKind
}

// under reports whether a unit, or one of its ancestors, is among ids.
func under(u *unit.Unit, ids map[string]bool) bool {
	return u != nil && (ids[u.ID] || under(u.Parent, ids))
}

func reportPruned(pass *rules.Pass, gone *object.Object) {
	risk, loss := riskToObject(pass, gone), cmp.Or(lossOf(gone), "and its volumes are left without pods")
	if withNamespace := riskToNamespaceOf(pass, gone); withNamespace > risk {
		risk, loss = withNamespace, "with its data, since its Namespace is"
	}
	if risk == kept || pass.Head.Cluster(gone.Cluster).Get(gone.ID) != nil {
		return
	}
	problem := model.Problem{
		Severity: model.Error,
		At:       model.Object(gone).AtBase(),
		Message:  fmt.Sprintf("%s will be deleted %s", gone.Title(), loss),
	}
	var next *object.Object
	if holdsData(gone) {
		next = successor(pass, gone)
	}
	switch user := remainingUser(pass, gone); {
	case next != nil:
		problem.Message += fmt.Sprintf(". The new `%s` starts empty.", next.ID)
		problem.Also = []model.Subject{model.Field(next.Get("metadata", "name"))}
	case user != nil:
		problem.Message += fmt.Sprintf(", while %s is still in git.", user.Title())
		problem.Also = []model.Subject{model.Object(user)}
	case holdsData(gone):
		problem.Severity, problem.Group = model.Warning, "data of "+gone.Unit
		problem.Message += ". Nothing that stays uses it, so make sure that the data can go."
	default:
		return
	}
	switch {
	case risk < deleted:
		problem.Message += " " + doubtAbout(pass, gone)
	case retained(pass, gone):
		risk = probablyDeleted
		problem.Message += " The volume is retained, but must be bound again by hand."
	case !holdsData(gone) && mayBeTakenOver(pass, gone):
		risk = probablyDeleted
		problem.Message += " A changed unit that did not render could be taking it over."
	}
	problem.Severity = risk.atMost(problem.Severity)
	pass.Report(problem)
}

// mayBeTakenOver reports whether a CRD could have moved into a changed unit that did not render.
func mayBeTakenOver(pass *rules.Pass, gone *object.Object) bool {
	unseen := pass.Head.Cluster(gone.Cluster).Unseen(gone.Kind)
	return gone.Kind != "Namespace" &&
		slices.ContainsFunc(pass.Units, func(u model.UnitChange) bool { return slices.Contains(unseen, u.After) })
}

func reportRenamedOwner(pass *rules.Pass, old model.UnitChange) bool {
	if old.After != nil || (old.Before.Generator && old.Before.Owner.Kind != "ApplicationSet") {
		return false
	}
	i := slices.IndexFunc(pass.Units, func(u model.UnitChange) bool {
		return u.Before == nil && takesOver(u.After, old.Before)
	})
	if i < 0 {
		return false
	}
	risk := riskToContents(pass, old.Before.Unit)
	pruned := slices.DeleteFunc(slices.Clone(old.Before.Objects), func(o *object.Object) bool {
		return old.Before.Applier.Updating(o).KeepWithoutOwner
	})
	if risk == kept || len(pruned) == 0 {
		return false
	}
	example := pruned[max(0, slices.IndexFunc(pruned, holdsData))]
	was, is := old.Before.Owner, pass.Units[i].After.Owner
	renamed := is.Get("metadata", "name")
	if is.Name == was.Name {
		renamed = is.Get("metadata", "namespace")
	}
	harm := "prunes what it installed, such as " + example.Title() + ", " +
		"unless the new one happens to take it over first"
	if old.Before.Generator {
		harm = fmt.Sprintf("deletes its Applications, such as `%s`, and all that they installed", example.Name)
	}
	pass.Report(model.Problem{
		Severity: risk.atMost(model.Error),
		Message:  fmt.Sprintf("`%s` becomes `%s`. Deleting the old one %s.", was.ID, is.ID, harm),
		At:       model.Field(renamed),
		Also:     []model.Subject{model.Object(was).AtBase()},
	})
	return true
}

// takesOver reports whether a new unit holds most of an old one's objects.
func takesOver(next, old *unit.Rendered) bool {
	if next.Owner == nil || next.Owner.Kind != old.Owner.Kind || next.Cluster != old.Cluster {
		return false
	}
	shared := 0
	for _, o := range old.Objects {
		if slices.ContainsFunc(next.Objects, func(other *object.Object) bool { return other.ID == o.ID }) {
			shared++
		}
	}
	return 2*shared > len(old.Objects)
}

func pathsOf(owner *object.Object) []object.Node {
	root := owner.Root()
	return slices.Concat(root.Find("spec.path"), root.Find("spec.source.path"), root.Find("spec.sources[].path"))
}

func reportEmptiedUnit(pass *rules.Pass, u model.UnitChange) bool {
	if u.After == nil {
		return false
	}
	paths := pathsOf(u.After.Owner)
	i := slices.IndexFunc(paths, func(path object.Node) bool {
		return u.Before.Owner.Root().At(path.Path()).Str() != path.Str()
	})
	if i < 0 {
		return false
	}
	var pruned []*object.Object
	for _, change := range pass.Changes {
		if change.After == nil && change.Before.Unit == u.Before.ID && riskToObject(pass, change.Before) == deleted {
			pruned = append(pruned, change.Before)
		}
	}
	if 2*len(pruned) <= len(u.Before.Objects) {
		return false
	}
	example := pruned[max(0, slices.IndexFunc(pruned, holdsData))]
	pass.Report(model.Problem{
		Message: fmt.Sprintf("The new path lacks %d of the %d objects of %s, such as %s, and they will be pruned.",
			len(pruned), len(u.Before.Objects), u.After.Owner.Title(), example.Title()),
		At: model.Field(paths[i]),
	})
	return true
}
