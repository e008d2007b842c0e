package engines

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/gatekeeper"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/kyverno"
)

func TestWhatAnEnginePassesOverOrAlters(t *testing.T) {
	const services = `matchConstraints: {resourceRules:
[{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}]}`
	object := func(apiVersion, kind, rest string) string {
		return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: a}, " + rest + "}"
	}
	settings := func(data string) string { return object("v1", "ConfigMap", "data: {"+data+"}") }
	config := func(process string) string {
		return object("config.gatekeeper.sh/v1alpha1", "Config",
			"spec: {match: [{excludedNamespaces: [sh*], processes: ["+process+"]}]}")
	}
	assign := func(kind string) string {
		return object("mutations.gatekeeper.sh/v1", "Assign", "spec: {applyTo: [{kinds: ["+kind+"]}]}")
	}
	mutate := func(how string) string {
		return object("kyverno.io/v1", "ClusterPolicy",
			"spec: {rules: [{match: {resources: {kinds: [Service]}}, mutate: {"+how+"}}]}")
	}
	for _, c := range []struct {
		engine          *admission.Engine
		cluster         string
		exempt, altered bool
	}{
		{kyverno.Rules, settings(`other: a`), false, false},
		{kyverno.Rules, settings(`resourceFilters: "[Event,*,*] [*/*,shop,*]"`), true, false},
		{kyverno.Rules, settings(`resourceFilters: "[Service/?*,shop,*] [Service,shop,other]"`), false, false},
		{kyverno.Rules, settings(`resourceFilters: "", webhooks: '{"namespaceSelector": {"matchExpressions":
[{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["shop"]}]}}'`), true, false},
		{kyverno.Rules, mutate("patchStrategicMerge: {}"), false, true},
		{kyverno.Rules, mutate("targets: [{kind: Secret}]"), false, false},
		{kyverno.Validating, object("policies.kyverno.io/v1", "MutatingPolicy", "spec: {"+services+"}"), false, true},
		{gatekeeper.Engine, config("webhook"), true, false},
		{gatekeeper.Engine, config("audit"), false, false},
		{gatekeeper.Engine, assign("Service"), false, true},
		{gatekeeper.Engine, assign("Pod"), false, false},
	} {
		cluster, request := decode(t, c.cluster), decode(t, service).creations()[0]
		exempt, altered := c.engine.Exempt(cluster, request), c.engine.Mutator(cluster, request) != nil
		if exempt != c.exempt || altered != c.altered {
			t.Errorf("%s\ngot exempt %v and altered %v", c.cluster, exempt, altered)
		}
	}
}
