package schema

import (
	"reflect"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func accessConstraints() table {
	rbacGroup := at("apiGroup", oneOf(rbacv1.GroupName))
	serviceAccount := all(at("name", dnsName.value), at("apiGroup", forbidden("for a ServiceAccount")))
	return table{
		reflect.TypeFor[rbacv1.PolicyRule](): {
			required: need("verbs"),
			whole:    policyRule,
		},
		reflect.TypeFor[rbacv1.AggregationRule](): {required: need("clusterRoleSelectors")},
		reflect.TypeFor[rbacv1.RoleBinding](): {
			required: need("roleRef"),
			checks:   checks{"roleRef": at("kind", oneOf("Role", "ClusterRole"))},
		},
		reflect.TypeFor[rbacv1.ClusterRoleBinding](): {
			required: need("roleRef"),
			checks: checks{
				"roleRef":  at("kind", oneOf("ClusterRole")),
				"subjects": each(when("kind", "ServiceAccount", with("namespace"))),
			},
		},
		reflect.TypeFor[rbacv1.RoleRef](): {
			required: need("kind", "name"),
			checks:   checks{"apiGroup": oneOf(rbacv1.GroupName), "name": pathSegment.value},
			defaults: defaults{"apiGroup": rbacv1.GroupName},
		},
		reflect.TypeFor[rbacv1.Subject](): {
			required: need("kind", "name"),
			checks:   checks{"kind": oneOf("ServiceAccount", "User", "Group")},
			whole: all(
				when("kind", "User", rbacGroup),
				when("kind", "Group", rbacGroup),
				when("kind", "ServiceAccount", serviceAccount),
			),
		},
	}
}

var webhookName = syntax{"a domain of at least three parts", func(name string) bool {
	return dnsName.valid(name) && strings.Count(name, ".") >= 2
}}

func admissionConstraints() table {
	failurePolicy := oneOf("Fail", "Ignore")
	webhook := constraints{
		required: need("name", "clientConfig", "sideEffects", "admissionReviewVersions"),
		checks: checks{
			"name":                    webhookName.value,
			"admissionReviewVersions": each(serviceName.value),
			"sideEffects":             oneOf("None", "NoneOnDryRun"),
			"failurePolicy":           failurePolicy,
			"matchPolicy":             oneOf("Exact", "Equivalent"),
			"timeoutSeconds":          between(1, 30),
		},
	}
	webhooks := constraints{checks: checks{"webhooks": unique("name")}}
	rule := constraints{
		required: need("operations", "apiGroups", "apiVersions", "resources"),
		checks: checks{
			"operations": each(oneOf("CREATE", "UPDATE", "DELETE", "CONNECT", "*")),
			"scope":      oneOf("Cluster", "Namespaced", "*"),
		},
	}
	return table{
		reflect.TypeFor[admissionv1.ValidatingWebhookConfiguration](): webhooks,
		reflect.TypeFor[admissionv1.MutatingWebhookConfiguration]():   webhooks,
		reflect.TypeFor[admissionv1.ValidatingWebhook]():              webhook,
		reflect.TypeFor[admissionv1.MutatingWebhook]():                webhook,
		reflect.TypeFor[admissionv1.WebhookClientConfig]():            {whole: exactlyOne("service", "url")},
		reflect.TypeFor[admissionv1.ServiceReference](): {
			required: need("name", "namespace"),
			checks:   checks{"port": portNumber},
			whole:    at("path", absolutePath.value),
		},
		reflect.TypeFor[admissionv1.RuleWithOperations]():      rule,
		reflect.TypeFor[admissionv1.NamedRuleWithOperations](): rule,
		reflect.TypeFor[admissionv1.ValidatingAdmissionPolicySpec](): {
			required: need("matchConstraints"),
			checks:   checks{"failurePolicy": failurePolicy},
		},
		reflect.TypeFor[admissionv1.ValidatingAdmissionPolicyBindingSpec](): {
			required: need("policyName", "validationActions"),
			checks:   checks{"validationActions": each(oneOf("Deny", "Warn", "Audit"))},
		},
	}
}

func policyRule(c *checker, rule object.Node) {
	urls := rule.Get("nonResourceURLs")
	switch {
	case isZero(urls.Value):
		with("apiGroups", "resources")(c, rule)
	case rule.Object.Kind == "Role":
		c.fail(urls, "may be set only in a ClusterRole")
	case !isZero(rule.Get("apiGroups").Value),
		!isZero(rule.Get("resources").Value),
		!isZero(rule.Get("resourceNames").Value):
		c.fail(urls, "cannot be in one rule with `apiGroups`, `resources` or `resourceNames`")
	}
}
