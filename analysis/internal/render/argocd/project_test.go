package argocd

import (
	"strings"
	"testing"
)

func TestDeniesSource(t *testing.T) {
	for _, test := range []struct {
		patterns, url string
		denied        bool
	}{
		{`"*"`, "https://a.example.com/acme/shop", false},
		{`"https://a.example.com/acme/*"`, "https://A.example.com/acme/shop.git", false},
		{`"https://a.example.com/*"`, "https://a.example.com/acme/shop", true},
		{`"https://a.example.com/**"`, "https://a.example.com/acme/shop", false},
		{`"git@a.example.com:acme/shop.git"`, "ssh://git@a.example.com/acme/shop", false},
		{`"git@a.example.com:acme/shop.git"`, "https://a.example.com/acme/shop", true},
		{`"*", "!https://a.example.com/acme/*"`, "https://a.example.com/acme/shop", true},
		{`"!https://b.example.com/**"`, "https://a.example.com/acme/shop", false},
		{`"${REPOSITORY}"`, "https://a.example.com/acme/shop", false},
		{``, "https://a.example.com/acme/shop", true},
	} {
		project := declared(t, "AppProject", "sourceRepos: ["+test.patterns+"]")
		if got := DeniesSource(project, test.url); got != test.denied {
			t.Errorf("[%s] denies %s: got %t", test.patterns, test.url, got)
		}
	}
}

func TestDeniesDestination(t *testing.T) {
	local := strings.NewReplacer(
		"LOCAL", `server: "https://kubernetes.default.svc"`,
		"FAR", `server: "https://far.example.com"`,
	)
	for _, test := range []struct {
		entries, destination string
		denied               bool
	}{
		{`{LOCAL, namespace: "sh*"}`, `LOCAL`, false},
		{`{LOCAL, namespace: other}`, `LOCAL`, true},
		{`{LOCAL, namespace: "*"}`, `FAR`, true},
		{`{LOCAL, namespace: "*"}`, `name: in-cluster`, false},
		{`{LOCAL, namespace: "*"}`, `name: maybe-its-other-name`, false},
		{`{name: prod, namespace: "*"}`, `FAR`, false},
		{`{name: prod, namespace: "*"}`, `name: staging`, true},
		{`{name: prod, namespace: other}`, `FAR`, true},
		{`{server: "*", namespace: "*"}, {server: "*", namespace: "!shop"}`, `LOCAL`, true},
		{`{server: "*", namespace: "!kube-system"}`, `LOCAL`, false},
		{`{server: "*", namespace: "*"}, {server: "!https://far.*", namespace: "*"}`, `FAR`, true},
	} {
		project := declared(t, "AppProject", "destinations: ["+local.Replace(test.entries)+"]")
		destination := declared(t, "Application", local.Replace(test.destination)).Get("spec")
		if got := DeniesDestination(project, destination, "shop"); got != test.denied {
			t.Errorf("[%s] denies shop on %s: got %t", test.entries, test.destination, got)
		}
	}
}

func TestListThatDeniesKind(t *testing.T) {
	const (
		role    = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}`
		secret  = `{apiVersion: v1, kind: Secret, metadata: {name: a}}`
		custom  = `{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}`
		allowed = `clusterResourceWhitelist: [{group: "*", kind: "*"}]`
	)
	for _, test := range []struct{ lists, object, want string }{
		{``, role, "clusterResourceWhitelist"},
		{``, secret, ""},
		{``, custom, ""},
		{allowed, role, ""},
		{allowed + `, clusterResourceBlacklist: [{group: "rbac.*", kind: "*"}]`, role, "clusterResourceBlacklist"},
		{
			`clusterResourceWhitelist: [{group: "*", kind: ClusterRole, name: "team-*"}]`, role,
			"clusterResourceWhitelist",
		},
		{`namespaceResourceBlacklist: [{group: "", kind: Secret}]`, secret, "namespaceResourceBlacklist"},
		{`namespaceResourceWhitelist: [{group: apps, kind: "*"}]`, custom, "namespaceResourceWhitelist"},
		{allowed + `, namespaceResourceWhitelist: [{group: apps, kind: "*"}]`, custom, ""},
	} {
		project := declared(t, "AppProject", test.lists)
		if got := ListThatDeniesKind(project, decode(t, test.object)[0]); got != test.want {
			t.Errorf("{%s} on %s: got %q, want %q", test.lists, test.object, got, test.want)
		}
	}
}
