package schema

import (
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func accessConstraints(t table) {
	on[rbacv1.PolicyRule](t, constraints{required: need("verbs"), whole: policyRule})
	on[rbacv1.AggregationRule](t, constraints{required: need("clusterRoleSelectors")})
	on[rbacv1.RoleBinding](t, constraints{required: need("roleRef"), checks: checks{"roleRef": at("kind", oneOf("Role", "ClusterRole"))}})
	on[rbacv1.ClusterRoleBinding](t, constraints{required: need("roleRef"), checks: checks{
		"roleRef": at("kind", oneOf("ClusterRole")), "subjects": each(when("kind", "ServiceAccount", with("namespace"))),
	}})
	on[rbacv1.RoleRef](t, constraints{
		required: need("kind", "name"), checks: checks{"apiGroup": oneOf(rbacv1.GroupName), "name": pathSegment.value},
		defaults: defaults{"apiGroup": rbacv1.GroupName},
	})
	rbacGroup := at("apiGroup", oneOf(rbacv1.GroupName))
	on[rbacv1.Subject](t, constraints{
		required: need("kind", "name"),
		checks:   checks{"kind": oneOf("ServiceAccount", "User", "Group")},
		whole: all(when("kind", "User", rbacGroup), when("kind", "Group", rbacGroup),
			when("kind", "ServiceAccount", all(at("name", dnsName.value), at("apiGroup", forbidden("for a ServiceAccount"))))),
	})

	failurePolicy := oneOf("Fail", "Ignore")
	webhookName := syntax{"a domain of at least three parts", func(name string) bool { return dnsName.valid(name) && strings.Count(name, ".") >= 2 }}
	webhook := constraints{
		required: need("name", "clientConfig", "sideEffects", "admissionReviewVersions"),
		checks: checks{
			"name": webhookName.value, "admissionReviewVersions": each(serviceName.value), "sideEffects": oneOf("None", "NoneOnDryRun"), "failurePolicy": failurePolicy,
			"matchPolicy": oneOf("Exact", "Equivalent"), "timeoutSeconds": between(1, 30),
		},
	}
	webhooks := constraints{checks: checks{"webhooks": unique("name")}}
	on[admissionv1.ValidatingWebhookConfiguration](t, webhooks)
	on[admissionv1.MutatingWebhookConfiguration](t, webhooks)
	on[admissionv1.ValidatingWebhook](t, webhook)
	on[admissionv1.MutatingWebhook](t, webhook)
	on[admissionv1.WebhookClientConfig](t, constraints{whole: exactlyOne("service", "url")})
	on[admissionv1.ServiceReference](t, constraints{required: need("name", "namespace"), checks: checks{"port": portNumber}, whole: at("path", absolutePath.value)})
	rule := constraints{
		required: need("operations", "apiGroups", "apiVersions", "resources"),
		checks:   checks{"operations": each(oneOf("CREATE", "UPDATE", "DELETE", "CONNECT", "*")), "scope": oneOf("Cluster", "Namespaced", "*")},
	}
	on[admissionv1.RuleWithOperations](t, rule)
	on[admissionv1.NamedRuleWithOperations](t, rule)
	on[admissionv1.ValidatingAdmissionPolicySpec](t, constraints{required: need("matchConstraints"), checks: checks{"failurePolicy": failurePolicy}})
	on[admissionv1.ValidatingAdmissionPolicyBindingSpec](t, constraints{
		required: need("policyName", "validationActions"), checks: checks{"validationActions": each(oneOf("Deny", "Warn", "Audit"))},
	})
}

func policyRule(c *checker, rule object.Node) {
	urls := rule.Get("nonResourceURLs")
	switch {
	case isZero(urls.Value):
		with("apiGroups", "resources")(c, rule)
	case rule.Object.Kind == "Role":
		c.fail(urls, "may be set only in a ClusterRole")
	case !isZero(rule.Get("apiGroups").Value) || !isZero(rule.Get("resources").Value) || !isZero(rule.Get("resourceNames").Value):
		c.fail(urls, "cannot be in one rule with `apiGroups`, `resources` or `resourceNames`")
	}
}
