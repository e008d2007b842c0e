package engines

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

const (
	service = "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: NodePort}}"
	secret  = "{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop}, stringData: {key: canary}}"
)

// describe gives a verdict as one line.
func describe(verdict admission.Verdict) string {
	var parts []string
	for _, r := range verdict.Refusals {
		action := map[admission.Action]string{admission.Audit: "audit", admission.Warn: "warn", admission.Deny: "deny"}
		parts = append(parts, fmt.Sprintf("%s at %q: %s", action[r.Action], r.Field, r.Message))
		if r.Tolerated {
			parts = append(parts, "tolerated")
		}
		if r.EvenIfOld {
			parts = append(parts, "even if old")
		}
	}
	for _, reason := range verdict.NotRun {
		parts = append(parts, "not run: "+reason)
	}
	return strings.Join(append(parts, "end"), "; ")
}

// check wants the verdict of the last policy on the last object to hold a text. "pass" stands for no verdict.
func check(t *testing.T, policies, subject string, update bool, want string) {
	t.Helper()
	found, requests := Find(decode(t, policies)), decode(t, subject).creations()
	request := requests[len(requests)-1]
	if update {
		request.Old = request.Object
	}
	p := found[len(found)-1]
	p.Supplied = decode(t, subject)
	got := describe(verdicts(t, p, []*admission.Request{request})[0])
	if (want == "pass" && got != "end") || (want != "pass" && !strings.Contains(got, want)) ||
		strings.Contains(got, "canary") {
		t.Errorf("%s\ngot %s, want %s", policies, got, want)
	}
}

// The command line of Kyverno knows no update, no action and no unknown value, so it cannot vouch for these.
func TestKyverno(t *testing.T) {
	const (
		all     = `match: {any: [{resources: {kinds: ["*"]}}]}, `
		pattern = `pattern: {spec: {type: ClusterIP}}`
		enforce = all + `validate: {failureAction: Enforce, ` + pattern
	)
	denyIf := func(key string) string {
		return all + `validate: {deny: {conditions: [{key: "{{ ` + key + ` }}", operator: Equals, value: a}]}}`
	}
	for _, c := range []struct {
		spec, rule, subject, want string
		update                    bool
	}{
		{rule: all + "validate: {" + pattern + "}", want: `audit at "spec.type"`},
		{spec: "emitWarning: true,", rule: all + "validate: {" + pattern + "}", want: "warn at"},
		{spec: "validationFailureAction: enforce,", rule: all + "validate: {" + pattern + "}", want: "deny at"},
		{spec: "validationFailureAction: Audit,", rule: enforce + "}", want: "deny at"},
		{spec: "admission: false,", rule: enforce + "}", want: "audit at"},
		{
			spec: "validationFailureActionOverrides: [{action: Audit, namespaces: [s*]}],", rule: enforce + "}",
			want: "audit",
		},
		{rule: enforce + ", failureActionOverrides: [{action: Audit, namespaces: [lab]}]}", want: "deny at"},
		{
			rule: enforce + ", failureActionOverrides: [{action: Audit, namespaceSelector: {matchLabels: {a: b}}}]}",
			want: "not run: " + admission.DependsOnNamespace,
		},
		{rule: enforce + "}", update: true, want: "tolerated"},
		{rule: enforce + ", allowExistingViolations: false}", update: true, want: "even if old"},
		{
			rule: "exclude: {any: [{clusterRoles: [admin]}]}, " + enforce + "}",
			want: "not run: " + admission.DependsOnUser,
		},
		{
			rule: "exclude: {any: [{clusterRoles: [admin], resources: {kinds: [Pod]}}]}, " + enforce + "}",
			want: "deny at",
		},
		{rule: enforce + "}", subject: strings.Replace(service, "NodePort", `"${TYPE}"`, 1), want: "not run"},
		{rule: enforce + "}", subject: strings.Replace(service, "}}", `, a: "${A}"}}`, 1), want: "deny at"},
		{rule: all + `validate: {pattern: {spec: {type: "${TYPE}"}}}`, want: "not run: it holds a value"},
		{rule: denyIf("request.userInfo.username"), want: "not run: " + admission.DependsOnUser},
		{rule: denyIf("request.object.spec.missing"), want: "not run: one of its variables"},
		{rule: denyIf("time_now()"), want: "not run: leadline does not have its function `time_now`"},
		{
			rule: "context: [{name: pods, apiCall: {urlPath: /api}}], " + denyIf("pods"),
			want: "not run: it asks the cluster",
		},
		{rule: "context: [{name: unused, apiCall: {urlPath: /api}}], " + enforce + "}", want: "deny at"},
		{
			rule: "context: [{name: c, configMap: {name: c, namespace: x}}], " + denyIf("c.data.k"),
			want: "not run: it reads",
		},
		{
			rule: "context: [{name: c, configMap: {name: c, namespace: x}}], " + denyIf("c.data.k"),
			subject: "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: x}, data: {k: a}}" +
				"\n---\n" + service,
			want: "audit at",
		},
		{rule: all + "verifyImages: [{imageReferences: [a]}]", want: "not run: it verifies images"},
		{rule: all + "validate: {assert: {object: {}}}", want: "not run: it has a kind of validation"},
		{rule: all + `validate: {message: "No {{ request.object.spec.type }}.", deny: {}}`, want: "No NodePort."},
		{
			rule: all + `validate: {message: "{{ request.object.stringData.key }}", deny: {}}`, subject: secret,
			want: "audit",
		},
		{
			rule:    all + `validate: {foreach: [{list: request.object.spec.ports, pattern: {port: 80}}]}`,
			subject: strings.Replace(service, "}}", `, ports: [{name: a, port: 80}, {name: b, port: 22}]}}`, 1),
			want:    `at "spec.ports[name=b].port"`,
		},
	} {
		policy := fmt.Sprintf("{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: a}, "+
			"spec: {%s rules: [{name: a, %s}]}}", c.spec, c.rule)
		check(t, policy, cmp.Or(c.subject, service), c.update, c.want)
	}
}

func TestGatekeeper(t *testing.T) {
	const (
		v0 = `rego: 'package a

violation[{"msg": input.review.object.spec.type}] { input.review.object.spec.type == input.parameters.type }'`
		v1 = `code: [{engine: Rego, source: {version: v1, libs: ['package lib.b

name := input.review.name'], rego: 'package a

violation contains {"msg": data.lib.b.name} if input.review.operation == "CREATE"'}}]`
		native = `code: [{engine: K8sNativeValidation, source: {validations:
[{expression: variables.anyObject.spec.type != variables.params.type, message: native}]}}]`
	)
	when := func(body string) string {
		return "rego: 'package a\n\nviolation[{\"msg\": sprintf(\"%v\", [input.review.object])}] { " + body + " }'"
	}
	for _, c := range []struct{ code, spec, subject, want string }{
		{code: v0, want: `deny at "": NodePort`},
		{code: v0, spec: "parameters: {type: LoadBalancer}", want: "pass"},
		{code: v1, want: `deny at "": web`},
		{code: native, want: "native"},
		{code: native, spec: "parameters: {type: LoadBalancer}", want: "pass"},
		{code: v0, spec: "enforcementAction: warn", want: "warn at"},
		{code: v0, spec: "enforcementAction: dryrun", want: "audit at"},
		{code: v0, want: "warn at", spec: "enforcementAction: scoped, scopedEnforcementActions: [" +
			"{action: deny, enforcementPoints: [{name: gator.gatekeeper.sh}]}, " +
			"{action: warn, enforcementPoints: [{name: validation.gatekeeper.sh}]}]"},
		{code: v0, spec: "match: {kinds: [{apiGroups: [apps], kinds: [Service]}]}", want: "pass"},
		{code: v0, spec: "match: {namespaces: [sh*], name: '*eb', scope: Namespaced}", want: "deny at"},
		{code: v0, spec: "match: {excludedNamespaces: ['*ho*']}", want: "pass"},
		{code: v0, spec: "match: {scope: Cluster}", want: "pass"},
		{code: v0, spec: "match: {labelSelector: {matchLabels: {a: b}}}", want: "pass"},
		{
			code: v0, spec: "match: {namespaceSelector: {matchLabels: {a: b}}}",
			want: "not run: it depends on a namespace",
		},
		{code: when("not data.inventory.namespace.shop"), want: "not run: it reads `data.inventory`"},
		{code: when("data.inventory.namespace[_][_].Service[_]"), want: "not run: it reads `data.inventory`"},
		{code: when("input.review.userInfo.username"), want: "not run: " + admission.DependsOnUser},
		{code: when(`external_data({"provider": "a"})`), want: "not run: it calls `external_data`"},
		{code: when("undefined(1)"), want: "not run: it does not compile"},
		{code: when("true"), subject: secret, want: "could quote the Secret"},
		{
			code: when(`input.review.object.spec.type != "ClusterIP"`), want: "not run: " + admission.DependsOnValue,
			subject: strings.Replace(service, "NodePort", `"${TYPE}"`, 1),
		},
	} {
		policies := fmt.Sprintf(`{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {name: a},
spec: {crd: {spec: {names: {kind: A}, validation: {openAPIV3Schema: {properties: {type: {default: NodePort}}}}}},
targets: [{%s}]}}
---
{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: A, metadata: {name: a}, spec: {%s}}`, c.code, c.spec)
		check(t, policies, cmp.Or(c.subject, service), false, c.want)
	}
}
