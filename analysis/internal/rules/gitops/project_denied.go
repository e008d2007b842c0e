package gitops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "project-denied",
	Severity: model.Error,
	Summary:  "An Application's AppProject forbids its source, its destination or one of its objects.",
	Why: "Argo CD refuses to sync the Application at all. " +
		"A project that lists no cluster-scoped kinds allows none.",
	Remedy: "Allow it in the project's `sourceRepos`, `destinations` or lists of kinds, " +
		"or move the Application to a project that does.",
	Example: `
-- apps/project.yaml --
 apiVersion: argoproj.io/v1alpha1
 kind: AppProject
 metadata: {name: checkout, namespace: argocd}
 spec:
   sourceRepos: ["*"]
   destinations: [{name: in-cluster, namespace: "shop*"}]
-- apps/shop.yaml --
 apiVersion: argoproj.io/v1alpha1
 kind: Application
 metadata: {name: shop, namespace: argocd}
 spec:
   project: checkout
   source: {repoURL: "https://git.example.com/acme/gitops.git", path: shop}
   destination:
     name: in-cluster
-    namespace: shop
+    namespace: store
-- shop/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: settings}
`,
	Check: checkProjects,
})

func checkProjects(pass *rules.Pass) {
	for _, change := range pass.Changes {
		switch o := change.After; {
		case o == nil || o.Group != argocd.Group:
		case o.Kind == "AppProject":
			for _, application := range pass.Head.Cluster(o.Cluster).List("Application") {
				if application.Group == argocd.Group && application.Get("spec", "project").Scalar() == o.Name {
					checkApplication(pass, application)
				}
			}
		case o.Kind == "Application" && permissionsNeeded(change.Before) != permissionsNeeded(o):
			checkApplication(pass, o)
		}
	}
	for _, sides := range pass.Units {
		if application := applicationOf(sides.After); application != nil {
			if objects := ofNewKinds(sides); len(objects) > 0 {
				membershipOf(pass, application).checkObjects(objects)
			}
		}
	}
}

// permissionsNeeded sums up an Application's project, destination and sources, so that two versions can be compared.
func permissionsNeeded(application *object.Object) string {
	spec := application.Get("spec")
	needs := []string{spec.Get("project").Scalar(), string(spec.Get("destination").JSON())}
	for _, source := range argocd.Sources(application) {
		needs = append(needs, source.Get("repoURL").Str())
	}
	return strings.Join(needs, "\n")
}

// ofNewKinds lists a unit's objects of a kind that it did not have in their namespace.
func ofNewKinds(sides model.UnitChange) []*object.Object {
	// A project can allow cluster-scoped objects by name, so for those a new name counts too.
	slot := func(o *object.Object) object.ID {
		id := o.ID
		if !o.ClusterScoped() {
			id.Name = ""
		}
		return id
	}
	had := map[object.ID]bool{}
	if sides.Before != nil {
		for _, o := range sides.Before.Objects {
			had[slot(o)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(sides.After.Objects), func(o *object.Object) bool { return had[slot(o)] })
}

// membership is an Application with its project, which is nil if the repository does not hold it.
type membership struct {
	pass                 *rules.Pass
	application, project *object.Object
}

func membershipOf(pass *rules.Pass, application *object.Object) membership {
	id := object.ID{
		Group: argocd.Group, Kind: "AppProject",
		Namespace: application.Namespace, Name: application.Get("spec", "project").Scalar(),
	}
	cluster := pass.Head.Cluster(application.Cluster)
	declared := cluster.Declared("AppProject")
	if i := slices.IndexFunc(declared, func(project *object.Object) bool { return project.ID == id }); i >= 0 {
		return membership{pass, application, declared[i]}
	}
	// Argo CD makes the default project itself, so it is not worth fetching every chart to look for.
	nameDeclared := slices.ContainsFunc(declared, func(project *object.Object) bool { return project.Name == id.Name })
	if id.Name == "default" && !nameDeclared {
		return membership{}
	}
	return membership{pass, application, cluster.Get(id)}
}

func checkApplication(pass *rules.Pass, application *object.Object) {
	m := membershipOf(pass, application)
	if m.project == nil {
		return
	}
	for _, source := range argocd.Sources(application) {
		if url := source.Get("repoURL"); argocd.DeniesSource(m.project, url.Str()) && !m.extendedBy("repository") {
			m.deny(model.Field(url), "sourceRepos", url.Str(), fmt.Sprintf("the source `%s`", url.Str()))
		}
	}
	destination := application.Get("spec", "destination")
	namespace := destination.Get("namespace").Scalar()
	if m.deniesNamespace(namespace) {
		cluster := destination.Get("server").Str() + destination.Get("name").Scalar()
		what := fmt.Sprintf("the destination `%s` on `%s`", namespace, cluster)
		if namespace == "" {
			what = fmt.Sprintf("a destination with no namespace on `%s`", cluster)
		}
		m.deny(model.Field(destination), "destinations", what, what)
	}
	if u := unitOf(pass, application); u != nil {
		m.checkObjects(u.Objects)
	}
}

// unitOf finds what an Application installs, among the reached units or else in the cluster that it names.
func unitOf(pass *rules.Pass, application *object.Object) *unit.Rendered {
	owns := func(u *unit.Unit) bool {
		return u.Owner != nil && u.Owner.ID == application.ID && u.Owner.Cluster == application.Cluster
	}
	for _, sides := range pass.Units {
		if sides.After != nil && owns(sides.After.Unit) {
			return sides.After
		}
	}
	destination := application.Get("spec", "destination")
	server := strings.TrimPrefix(destination.Get("server").Str(), "https://")
	for _, cluster := range []string{application.Cluster, destination.Get("name").Scalar(), server} {
		units := pass.Head.Cluster(cluster).Units()
		if i := slices.IndexFunc(units, owns); i >= 0 {
			return pass.Head.Unit(units[i].ID)
		}
	}
	return nil
}

func (m membership) checkObjects(objects []*object.Object) {
	if m.project == nil {
		return
	}
	home := m.application.Get("spec", "destination", "namespace").Scalar()
	for _, o := range objects {
		switch list := argocd.ListThatDeniesKind(m.project, o); {
		case len(argocd.Phases(o)) == 0: // No sync applies it.
		case list != "":
			m.deny(model.Field(o.Get("kind")), list, "", o.Title())
		case o.Namespace != home && o.Namespace != "" && !m.deniesNamespace(home) && m.deniesNamespace(o.Namespace):
			m.deny(model.Field(o.Get("metadata", "namespace")), "destinations", "",
				fmt.Sprintf("%s in the namespace `%s`", o.Title(), o.Namespace))
		}
	}
}

func (m membership) deniesNamespace(namespace string) bool {
	return argocd.DeniesDestination(m.project, m.application.Get("spec", "destination"), namespace) &&
		!m.extendedBy("cluster")
}

// extendedBy reports whether a Secret gives the project a repository or a cluster of its own, which it then allows.
func (m membership) extendedBy(secretType string) bool {
	secrets := m.pass.Head.Cluster(m.project.Cluster).List("Secret", "SealedSecret", "ExternalSecret")
	return slices.ContainsFunc(secrets, func(o *object.Object) bool {
		return argocd.AddsToProject(o, secretType, m.project.Name)
	})
}

func (m membership) deny(at model.Subject, list, key, what string) {
	// A global project lends its permissions to those that it selects.
	if argoSettings(m.pass.Head, m.project).Get("globalProjects").Exists() {
		return
	}
	m.pass.Report(model.Problem{
		Message: fmt.Sprintf("%s does not allow %s (`%s`), so Argo CD refuses to sync %s.",
			m.project.Title(), what, list, m.application.Title()),
		At: at,
		Also: []model.Subject{
			model.Field(m.project.Get("spec", list)),
			model.Field(m.application.Get("spec", "project")),
		},
		Key:   key,
		Group: m.application.String() + " " + list,
	})
}
