package rendering

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "namespace-renamed",
	Severity: model.Warning,
	Summary:  "A kustomization's `namespace` renames a Namespace whose written name is still in use.",
	Why: "`namespace` gives its name to every Namespace object of the build. It leaves alone the charts under " +
		"`helmCharts`, and the fields that Kustomize does not know. Those then name a namespace that is never made.",
	Remedy: "Use one name in the kustomization, the Namespace and the fields that name it.",
	Example: `
-- shop/kustomization.yaml --
-namespace: shop
+namespace: store
 resources: [namespace.yaml, settings.yaml]
-- shop/namespace.yaml --
 apiVersion: v1
 kind: Namespace
 metadata: {name: shop}
-- shop/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: shop}
 data: {watchNamespace: shop}
`,
	Check: func(pass *rules.Pass) {
		for _, u := range pass.Units {
			if u.After == nil {
				continue
			}
			for _, o := range u.After.Objects {
				if o.Is("", "Namespace") {
					checkRenamed(pass, u.After, o)
				}
			}
		}
	},
})

func checkRenamed(pass *rules.Pass, u *unit.Rendered, namespace *object.Object) {
	files := pass.Head.Tree()
	written := asWritten(files, namespace).Get("metadata", "name").Str()
	if written == "" || written == namespace.Name || object.Unfilled(written+namespace.Name) ||
		written == "default" || strings.HasPrefix(written, "kube-") {
		return
	}
	user := userOfNamespace(u, written)
	if user == "" {
		return
	}
	// Under an overlay the written name is the base's, which another overlay or repository can make.
	file := kustomize.FileIn(files, path.Dir(namespace.Origin.Path))
	beside := file != "" && object.FirstDocument(files.Content(file)).Get("namespace").Str() == namespace.Name
	cluster := pass.Head.Cluster(u.Cluster)
	if (!beside && cluster.Standalone()) || cluster.Get(object.ID{Kind: "Namespace", Name: written}) != nil ||
		slices.ContainsFunc(cluster.Units(), func(other *unit.Unit) bool {
			return other.Namespace == written && (other.ID != u.ID || other.Kind == unit.KindArgoApplication)
		}) {
		return
	}
	problem := model.Problem{
		At: model.Field(namespace.Get("metadata", "name")), Key: written,
		Message: fmt.Sprintf("Kustomize renames Namespace `%s` to `%s`, so nothing makes `%[1]s`, and %[3]s.",
			written, namespace.Name, user),
	}
	if beside {
		problem.Also = []model.Subject{model.Line(u.ID, namespace.Origin.Path, namespace.Origin.Line)}
		problem.At = model.Subject{Unit: u.ID, File: file, Field: object.Keys("namespace")}
	}
	pass.Report(problem)
}

// userOfNamespace says what in a unit still needs the namespace, or is empty.
func userOfNamespace(u *unit.Rendered, name string) (user string) {
	for _, o := range u.Objects {
		if o.Namespace == name {
			return o.Title() + " goes into it"
		}
		// Labels and annotations are left out, since they can name a namespace that does not exist.
		o.Root().Walk(func(field object.Node) bool {
			if user == "" && field.Str() == name && strings.HasSuffix(strings.ToLower(field.Key()), "namespace") {
				user = fmt.Sprintf("`%s` of %s still names it", field.Path(), o.Title())
			}
			return user == "" && field.Key() != "metadata"
		})
		if user != "" {
			return user
		}
	}
	// The objects of a chart that is out of reach are not seen.
	i := slices.IndexFunc(u.Releases, func(r unit.Release) bool { return r.Namespace == name })
	if i >= 0 && u.Partial {
		return fmt.Sprintf("release `%s` is rendered into it", u.Releases[i].Name)
	}
	return ""
}
