package security

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "rbac-widened",
	Severity: model.Warning,
	Summary:  "A role or binding grants a wildcard, `cluster-admin`, a way to more rights, or every Secret.",
	Why: "Each of these lets whoever holds the account take over far more than the application needs, " +
		"often the whole cluster.",
	Remedy: "Name the verbs and resources that are needed, and grant Secrets through a Role in one namespace.",
	Example: `
-- shop/role.yaml --
 apiVersion: rbac.authorization.k8s.io/v1
 kind: Role
 metadata: {name: shop}
 rules:
   - apiGroups: [""]
     resources: [configmaps]
-    verbs: [get]
+    verbs: ["*"]
`,
	Transition: true,
	Check: func(pass *rules.Pass) {
		for _, change := range pass.Changes {
			switch o := change.After; {
			case o == nil || o.Group != rbacGroup:
			case o.Kind == "Role" || o.Kind == "ClusterRole":
				reportWiderRole(pass, predecessor(pass, change), o)
			default:
				reportWiderBinding(pass, predecessor(pass, change), o)
			}
		}
	},
})

const rbacGroup = "rbac.authorization.k8s.io"

// predecessor is the object at base, under its old name if the change renamed it.
func predecessor(pass *rules.Pass, change model.Change) *object.Object {
	if change.Before != nil {
		return change.Before
	}
	o := change.After
	for _, other := range pass.Changes {
		old := other.Before
		same := func(key string) bool { return slices.Equal(old.Get(key).JSON(), o.Get(key).JSON()) }
		if other.After == nil && old.Unit == o.Unit && old.Kind == o.Kind && same("rules") && same("roleRef") {
			return old
		}
	}
	return underOtherValues(pass, o)
}

// permission is one verb on one resource.
type permission struct{ group, resource, verb string }

func grants(role *object.Object, wanted permission) bool {
	return slices.ContainsFunc(role.Get("rules").Items(), func(rule object.Node) bool {
		has := func(field, value string) bool {
			listed := rule.Get(field).Strings()
			return slices.Contains(listed, value) || slices.Contains(listed, "*")
		}
		return has("apiGroups", wanted.group) && has("resources", wanted.resource) && has("verbs", wanted.verb) &&
			!rule.Get("resourceNames").Exists()
	})
}

func reportWider(pass *rules.Pass, at object.Node, what string) {
	o := at.Object
	pass.Report(model.Problem{
		Message: fmt.Sprintf("%s `%s` now grants %s.", o.Kind, o.Name, what),
		At:      model.Field(at), Group: o.Unit,
	})
}

func reportWiderRole(pass *rules.Pass, before, role *object.Object) {
	for _, rule := range role.Get("rules").Items() {
		if rule.Get("resourceNames").Exists() {
			continue
		}
		for _, group := range rule.Get("apiGroups").Items() {
			for _, resource := range rule.Get("resources").Items() {
				for _, verb := range rule.Get("verbs").Items() {
					isNew := !grants(before, permission{group.Str(), resource.Str(), verb.Str()})
					if isNew && reportWidePermission(pass, before, group, resource, verb) {
						return
					}
				}
			}
		}
	}
}

// reportWidePermission reports a permission that is dangerous, and returns whether it did.
func reportWidePermission(pass *rules.Pass, before *object.Object, group, resource, verb object.Node) bool {
	onSecrets := group.Str() == "" && resource.Str() == "secrets"
	newlyReadsSecrets := onSecrets && slices.Contains(readingVerbs, verb.Str()) && !readsSecrets(before)
	switch {
	case verb.Str() == "*":
		reportWider(pass, verb, fmt.Sprintf("every verb on `%s`", resource.Str()))
	case resource.Str() == "*":
		what := fmt.Sprintf("`%s` on every resource of the API group `%q`", verb.Str(), group.Str())
		reportWider(pass, resource, what)
	case group.Str() == "*":
		reportWider(pass, group, fmt.Sprintf("`%s` on `%s` in every API group", verb.Str(), resource.Str()))
	case slices.Contains([]string{"escalate", "bind", "impersonate"}, verb.Str()):
		what := fmt.Sprintf("`%s` on `%s`", verb.Str(), resource.Str())
		reportWider(pass, verb, what+", with which its holder can gain rights that it was not given")
	case newlyReadsSecrets && boundEverywhere(pass, verb.Object):
		reportWider(pass, resource, "reading every Secret of the cluster")
	default:
		return false
	}
	return true
}

var readingVerbs = []string{"get", "list", "watch"}

func readsSecrets(role *object.Object) bool {
	return slices.ContainsFunc(readingVerbs, func(verb string) bool {
		return grants(role, permission{"", "secrets", verb})
	})
}

// boundEverywhere is false for a ClusterRole that is only bound inside namespaces.
func boundEverywhere(pass *rules.Pass, role *object.Object) bool {
	if role.Kind != "ClusterRole" {
		return false
	}
	boundBy := func(kind string) bool {
		return slices.ContainsFunc(pass.Head.Cluster(role.Cluster).Declared(kind), func(binding *object.Object) bool {
			return binding.Get("roleRef", "name").Str() == role.Name
		})
	}
	return boundBy("ClusterRoleBinding") || !boundBy("RoleBinding")
}

func reportWiderBinding(pass *rules.Pass, before, binding *object.Object) {
	roleName := binding.Get("roleRef", "name")
	at, subjects := roleName, binding.Get("subjects").Items()
	if before.Get("roleRef", "name").Str() == roleName.Str() {
		subjects = slices.DeleteFunc(subjects, func(subject object.Node) bool {
			return slices.ContainsFunc(before.Get("subjects").Items(), func(old object.Node) bool {
				return old.Get("name").Str() == subject.Get("name").Str()
			})
		})
		if len(subjects) > 0 {
			at = subjects[0]
		}
	}
	if len(subjects) == 0 || binding.Get("roleRef", "kind").Str() != "ClusterRole" {
		return
	}
	holder := fmt.Sprintf("%s `%s`", subjects[0].Get("kind").Str(), subjects[0].Get("name").Str())
	roleID := object.ID{Group: rbacGroup, Kind: "ClusterRole", Name: roleName.Str()}
	adminOrEdit := roleName.Str() == "admin" || roleName.Str() == "edit"
	switch everywhere := binding.Kind == "ClusterRoleBinding"; {
	case roleName.Str() == "cluster-admin" && everywhere:
		reportWider(pass, at, "`cluster-admin` to "+holder+", which can then do anything in the cluster")
	case roleName.Str() == "cluster-admin":
		reportWider(pass, at, "`cluster-admin` to "+holder+", which can then do anything in the namespace")
	case everywhere && (adminOrEdit || readsSecrets(pass.Base.Cluster(binding.Cluster).Get(roleID))):
		reportWider(pass, at, "`"+roleName.Str()+"` to "+holder+", which can then read every Secret of the cluster")
	}
}
