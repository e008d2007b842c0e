package security

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/kube/rbac"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/delivery"
)

var _ = Family.Add(&rules.Rule{
	ID:       "rbac-ineffective",
	Severity: model.Warning,
	Summary:  "A role names a resource in the wrong API group, or a resource or verb that does not exist.",
	Why: "The API server takes any words in a role. Those that match no request grant nothing, and the workload " +
		"fails later with `Forbidden`. A vendor's text is not judged, nor an item that the role also grants in " +
		"the right way.",
	Remedy: "Write the group without a version, and the resource in the lower-case plural, as " +
		"`kubectl api-resources` lists them.",
	Example: `
-- shop/role.yaml --
 apiVersion: rbac.authorization.k8s.io/v1
 kind: Role
 metadata: {name: shop}
 rules:
   - apiGroups: [""]
     resources: [configmaps]
     verbs: [get]
+  - apiGroups: [""]
+    resources: [leases]
+    verbs: [get, update]
`,
	Fixes:    true,
	Alone:    true,
	Requires: []rules.Requirement{vocabularies},
	Check:    checkRoleWords,
})

var vocabularies = &rules.Shared[model.Inventory, rbac.Vocabulary]{
	Name: "the resources of the clusters",
	Do: func(cluster model.Inventory) rbac.Vocabulary {
		return rbac.Vocabulary{
			BuiltIn: rbac.BuiltInResources(schema.ParseRelease(cluster.Config().KubernetesVersion)),
			Defined: sync.OnceValue(func() rbac.Resources {
				return rbac.DefinedResources(cluster.List(schema.CRDKind))
			}),
		}
	},
}

func checkRoleWords(pass *rules.Pass) {
	for _, change := range pass.Changes {
		role := change.After
		if role == nil || !rbac.IsRole(role) || !change.Touches(object.Keys("rules")) {
			continue
		}
		isOwn := func(rule object.Node) bool { return isTeamsRule(pass, rule) }
		if !slices.ContainsFunc(role.Get("rules").Items(), isOwn) {
			continue
		}
		slips := vocabularies.Get(pass, pass.Head.Cluster(role.Cluster)).Slips(role)
		for _, slip := range slips {
			if isOwn(slip.Rule) {
				pass.Report(slipProblem(slip, slips))
			}
		}
	}
}

// isTeamsRule also holds for a rule that a vendor's chart takes from the values.
func isTeamsRule(pass *rules.Pass, rule object.Node) bool {
	if !delivery.Vendors(rule.Object) {
		return true
	}
	own := pass.Head.Unit(rule.Object.Unit)
	return own != nil && slices.ContainsFunc(own.Releases, func(release unit.Release) bool {
		return slices.ContainsFunc(release.Layers, func(layer unit.Layer) bool {
			return bytes.Contains(layer.Values, append([]byte(`"resources":`), rule.Get("resources").JSON()...))
		})
	})
}

func slipProblem(slip rbac.Slip, all []rbac.Slip) model.Problem {
	role, written, meant, groups := slip.Rule.Object, slip.At.Str(), slip.Meant, slip.Rule.Get("apiGroups")
	problem := model.Problem{At: model.Field(slip.At), Key: written}
	if meant.Verb != "" {
		problem.Message = fmt.Sprintf("%s grants nothing by the verb `%s`, which no request has. Did you mean `%s`?",
			role.Title(), written, meant.Verb)
		edit := model.Edit{Op: model.Set, At: problem.At, Value: meant.Verb}
		problem.Fixes = model.FixBy("Write `"+meant.Verb+"`", edit)
		return problem
	}
	var edits []model.Edit
	title := "Write `" + meant.Resource + "`"
	problem.Message = fmt.Sprintf("%s grants nothing on `%s`, so those requests will be forbidden.",
		role.Title(), written)
	if meant.Resource != written {
		edits = append(edits, model.Edit{Op: model.Set, At: problem.At, Value: meant.Resource})
		problem.Message += " The resource is named `" + meant.Resource + "`."
	}
	if !slices.Contains(groups.Strings(), meant.Group) {
		edits = append(edits, groupEdit(slip, all))
		title = fmt.Sprintf("Name the group `%q`", meant.Group)
		problem.Message += fmt.Sprintf(" It is in the API group `%q`, which the rule does not name.", meant.Group)
		problem.Also = []model.Subject{model.Field(groups)}
	}
	problem.Fixes = model.FixBy(title, edits...)
	return problem
}

// groupEdit replaces the rule's only group if none of its resources needs that, and otherwise adds one.
func groupEdit(slip rbac.Slip, all []rbac.Slip) model.Edit {
	groups, moving := slip.Rule.Get("apiGroups"), 0
	for _, other := range all {
		isSibling := other.Meant.Verb == "" && other.At.Path().HasPrefix(slip.Rule.Path())
		if isSibling && other.Meant.Group == slip.Meant.Group {
			moving++
		}
	}
	if items := groups.Items(); len(items) == 1 && moving == len(slip.Rule.Get("resources").Items()) {
		return model.Edit{Op: model.Set, At: model.Field(items[0]), Value: slip.Meant.Group}
	}
	return model.Edit{Op: model.Append, At: model.Field(groups), Value: slip.Meant.Group}
}
