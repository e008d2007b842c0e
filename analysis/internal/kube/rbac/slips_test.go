package rbac

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func TestSlipsSayWhatWasMeant(t *testing.T) {
	decode := func(text string) []*object.Object {
		objects, err := object.Decode([]byte(text), object.Origin{})
		if err != nil {
			t.Fatal(err)
		}
		return objects
	}
	crds := decode(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  spec: {group: a.test, names: {kind: Queue, plural: queues}}}`)
	words := Vocabulary{BuiltInResources(34), func() Resources { return DefinedResources(crds) }}
	// Each rule is its groups, its resources and its verbs.
	for rules, want := range map[string]string{
		"'' | leases | get":                           "coordination.k8s.io leases",
		"'' | pods, deployments/scale | get":          "apps deployments/scale",
		"apps/v1 | deployments | get":                 "apps deployments",
		"core | pods | get":                           "pods",
		"v1 | events | get":                           "events",
		"batch.k8s.io | jobs | get":                   "batch jobs",
		"extensions | ingresses | get":                "networking.k8s.io ingresses",
		"apps | Deployment | get":                     "apps deployments",
		"'' | secret | get":                           "secrets",
		"'' | configMaps | get":                       "configmaps",
		"'' | pvc | get":                              "persistentvolumeclaims",
		"'' | serviceacounts | get":                   "serviceaccounts",
		"'' | pods/logs | get":                        "pods/log",
		"'' | queues | get":                           "a.test queues",
		"a.test | queue | get":                        "a.test queues",
		"b.test/v1 | things | get":                    "b.test things",
		"b.test | Gateway | get":                      "b.test gateways",
		"'' | pods | read":                            "get",
		"'' | pods | GET":                             "get",
		"a.test | queues | udpate":                    "update",
		"'', apps | pods, deployments | get":          "",
		"extensions, apps | deployments | get":        "",
		"'*' | Pods | get":                            "",
		"'' | '*', '*/scale' | '*'":                   "",
		"metrics.k8s.io | pods, nodes | get":          "",
		"a.test | others, pods, redis | admin, view":  "",
		"'' | users, groups, endpoints | impersonate": "",
		"'' | unheardof, pods/finalizers | get":       "",
		"'' | pods | get, describe":                   "",
		"'${GROUP}' | leases | get":                   "",
		"policy | podsecuritypolicies | use":          "",
		"'' | jobs | patch; batch | jobs | get":       "batch jobs",
		"'' | jobs | get; batch | jobs | get":         "",
	} {
		var written, got []string
		for rule := range strings.SplitSeq(rules, ";") {
			parts := strings.Split(rule, "|")
			written = append(written, "{apiGroups: ["+parts[0]+"], resources: ["+parts[1]+"], verbs: ["+parts[2]+"]}")
		}
		role := decode("{apiVersion: " + APIGroup + "/v1, kind: Role, rules: [" + strings.Join(written, ",") + "]}")[0]
		for _, slip := range words.Slips(role) {
			got = append(got, strings.TrimSpace(slip.Meant.Group+" "+slip.Meant.Resource+slip.Meant.Verb))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}

func TestADoorOpensOnlyToItsVerbs(t *testing.T) {
	for p, want := range map[Permission]Danger{
		{Verb: "get", Resource: "pods/exec"}:                     EntersPods,
		{Verb: "create", Resource: "pods/portforward"}:           EntersPods,
		{Verb: "create", Resource: "serviceaccounts/token"}:      Escalates,
		{Verb: "list", Resource: "pods/exec"}:                    Reads,
		{Verb: "get", Resource: "pods/ephemeralcontainers"}:      Reads,
		{Verb: "create", Group: "a.test", Resource: "pods/exec"}: Writes,
	} {
		if got := p.Danger(); got != want {
			t.Errorf("%+v: got %d, want %d", p, got, want)
		}
	}
}
