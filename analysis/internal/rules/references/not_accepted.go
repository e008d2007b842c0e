package references

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/expression"
	"github.com/leadline-bot/leadline/analysis/internal/kube/operator"
	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "not-accepted",
	Severity: model.Warning,
	Summary:  "An object is applied, and its operator will not act on it.",
	Why: "The API server takes the object, so the sync succeeds. Only its status says that a listener refuses the " +
		"route, that no solver can prove a wildcard, or that two objects want the same thing. " +
		"The [catalog](catalog.md) lists what each operator asks for.",
	Remedy: "Change the object, or the one that refuses it, as the message says.",
	Example: `
-- shop/groups.yaml --
 apiVersion: operators.coreos.com/v1
 kind: OperatorGroup
 metadata: {name: shop, namespace: shop}
+---
+apiVersion: operators.coreos.com/v1
+kind: OperatorGroup
+metadata: {name: search, namespace: shop}
`,
	YieldsTo: []string{"schema-invalid"},
	Check:    checkAcceptance,
})

// acceptance is one run of the rule.
type acceptance struct {
	*rules.Pass
	// changed holds the changed objects by cluster and kind. One that is removed is as base has it.
	changed    map[inCluster][]model.Subject
	converted  map[*object.Object]*expression.Object
	namespaces map[string]selector.Namespaces
}

func checkAcceptance(pass *rules.Pass) {
	a := acceptance{
		Pass: pass, changed: map[inCluster][]model.Subject{},
		converted: map[*object.Object]*expression.Object{}, namespaces: map[string]selector.Namespaces{},
	}
	var suspects []*object.Object
	for _, change := range pass.Changes {
		o := change.Either()
		if onlyFollowsVersion(change) {
			continue
		}
		if change.After != nil {
			suspects = append(suspects, o)
		}
		key, subject := inCluster{o.Cluster, o.Kind}, model.Object(o)
		if subject.Base = change.After == nil; a.changed[key] == nil {
			suspects = append(suspects, pass.Head.Cluster(o.Cluster).List(pass.Head.Catalog().Depending(o.Kind)...)...)
		}
		a.changed[key] = append(a.changed[key], subject)
	}
	checked := map[*object.Object]bool{}
	for _, o := range suspects {
		if !checked[o] {
			checked[o] = true
			a.check(o)
		}
	}
}

// onlyFollowsVersion reports whether a change is no more than a new chart's labels, which is not worth a search.
func onlyFollowsVersion(change model.Change) bool {
	return change.OnlyMetadata() && !slices.ContainsFunc(change.Fields, func(field object.Path) bool {
		return !slices.Contains(versionLabels, field.LastKey())
	})
}

func (a acceptance) check(o *object.Object) {
	if len(o.Entry().AllChecks()) == 0 {
		return
	}
	for _, check := range o.Entry().Checks {
		if check.By == catalog.Controller {
			a.run(check, o.Root().FindAll(check.At), nil)
		}
	}
	for _, ref := range reference.From(o) {
		if len(ref.Listed.Checks) == 0 {
			continue
		}
		target := a.Head.Cluster(o.Cluster).Get(ref.Target)
		for _, check := range ref.Listed.Checks {
			if fields := o.Root().FindAll(check.At); target != nil && len(check.At) > 0 {
				a.run(check, fields, target)
			} else if target != nil {
				a.run(check, []object.Node{ref.Holder}, target)
			}
		}
	}
}

func (a acceptance) run(check catalog.Check, fields []object.Node, target *object.Object) {
	if len(fields) == 0 {
		return
	}
	o := fields[0].Object
	failed, err := operator.Run(check, fields, a.variables(check, o, target))
	if err != nil {
		a.Note("An object was not checked in full: " + err.Error() + ".")
	}
	for _, failure := range failed {
		problem := model.Problem{
			At: model.Field(failure.At), Key: check.Rule,
			Message: fmt.Sprintf("In %s, %s %s.", o.Title(), schema.Name(failure.At.Path()), failure.Text),
		}
		if slices.Contains(check.With, o.GroupKind()) {
			// Two objects that clash each fail the check.
			problem.Group = o.Cluster + " " + o.Namespace + " " + check.Rule
		}
		if target != nil {
			problem.Also = append(problem.Also, model.Object(target))
		}
		for _, kind := range check.With {
			others := a.changed[inCluster{o.Cluster, kind.Kind}]
			problem.Also = append(problem.Also, others[:min(len(others), 3)]...)
		}
		problem.Also = slices.DeleteFunc(problem.Also, func(other model.Subject) bool { return other.Object == o })
		a.Report(problem)
	}
}

func (a acceptance) variables(check catalog.Check, o, target *object.Object) expression.Variables {
	cluster := a.Head.Cluster(o.Cluster)
	variables := expression.Variables{Object: a.convert(o), Target: a.convert(target)}
	variables.Others = func() (others []*expression.Object) {
		for _, kind := range check.With {
			for _, other := range cluster.List(kind.Kind) {
				if other.Group == kind.Group && other.ID != o.ID {
					others = append(others, a.convert(other))
				}
			}
		}
		return others
	}
	variables.AllSeen = func() bool {
		near := object.ID{Namespace: o.Namespace}
		if target != nil {
			near.Namespace = target.Namespace
		} else if cluster.Standalone() {
			return false
		}
		return !slices.ContainsFunc(check.With, func(kind catalog.GroupKind) bool {
			return slices.ContainsFunc(cluster.Unseen(kind.Kind), func(u *unit.Rendered) bool {
				return mayProvide(u, near)
			})
		})
	}
	variables.NamespaceLabels = func() selector.Labels {
		if a.namespaces[o.Cluster] == nil {
			a.namespaces[o.Cluster] = selector.NamespacesOf(cluster)
		}
		return a.namespaces[o.Cluster].Labels(o.Namespace)
	}
	return variables
}

func (a acceptance) convert(o *object.Object) *expression.Object {
	if a.converted[o] == nil {
		a.converted[o] = expression.NewObject(o)
	}
	return a.converted[o]
}
