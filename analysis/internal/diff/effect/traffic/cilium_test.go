package traffic

import (
	"slices"
	"strings"
	"testing"
)

func TestDeriveWithCilium(t *testing.T) {
	db := func(rest string) string { return cilium("app: db", rest) }
	from := func(labels string) string { return db("ingress: [{fromEndpoints: [{matchLabels: {" + labels + "}}]}]") }
	const service = "{apiVersion: v1, kind: Service, metadata: {name: cart, namespace: shop}, " +
		"spec: {selector: {app: cart}}}"
	const clusterwide = "{apiVersion: cilium.io/v2, kind: CiliumClusterwideNetworkPolicy, metadata: {name: wide}, " +
		"specs: [{nodeSelector: {}, ingress: [{}]}, {endpointSelector: {matchLabels: " +
		"{io.cilium.k8s.namespace.labels.team: ops}}, egress: [{toEntities: [kube-apiserver]}]}]}"
	withAccount := strings.Replace(app("shop/cart", "app: cart", 8080), "{containers",
		"{serviceAccountName: cart, containers", 1)
	byAccount := from("io.cilium.k8s.policy.serviceaccount: cart")
	for name, c := range map[string]struct {
		before, after documents
		want          string
	}{
		"a policy is written anew for Cilium": {documents{in(rule("", cart))}, documents{from("'k8s:app': cart")}, ""},
		"it adds to a NetworkPolicy": {
			documents{in(rule("", cart))}, documents{in(rule("", cart)), from("io.kubernetes.pod.namespace: ops")},
			"db now also takes traffic from pods in 'ops' <cnp",
		},
		"an empty rule allows nothing": {nil, documents{db("ingress: [{}]")}, "db now takes no traffic! <cnp"},
		"an empty list does nothing":   {nil, documents{db("ingress: []")}, ""},
		"a port of any protocol": {
			nil, documents{db("ingress: [{toPorts: [{ports: [{port: '5432'}]}]}]")},
			"db now takes traffic only on port 5432 <cnp",
		},
		"it does not isolate": {
			nil, documents{db("enableDefaultDeny: {ingress: false}, ingress: [{fromEntities: [host]}]")}, "",
		},
		"a denial alone": {
			nil, documents{db("enableDefaultDeny: {egress: false}, egressDeny: [{toEntities: [world]}]")},
			"db can no longer reach the outside world! <cnp",
		},
		"a denial wins over a NetworkPolicy": {
			documents{in(rule("", pods("")))},
			documents{in(rule("", pods(""))), db("ingressDeny: [{fromEndpoints: [{matchLabels: {app: cart}}]}]")},
			"db no longer takes traffic from 'cart'! <cnp",
		},
		"domains, addresses and Services": {
			documents{service},
			documents{service, db("egress: [{toFQDNs: [{matchName: a.test}]}, {toCIDR: [192.0.2.0/24]}, " +
				"{toServices: [{k8sService: {serviceName: cart, namespace: shop}}]}]")},
			"db can now reach only 'cart', '192.0.2.0/24' and 'a.test' <cnp",
		},
		"the world holds a domain": {
			documents{db("egress: [{toFQDNs: [{matchName: a.test}]}]")},
			documents{db("egress: [{toEntities: [world]}]")},
			"db can now also reach the outside world <cnp",
		},
		"a pattern holds a domain": {
			documents{db("egress: [{toFQDNs: [{matchName: a.b.test}]}]")},
			documents{db("egress: [{toFQDNs: [{matchPattern: '*.b.test'}]}]")}, "db can now also reach '*.b.test' <cnp",
		},
		"a namespace comes under a clusterwide policy": {
			documents{clusterwide, namespace("ops", "")}, documents{clusterwide},
			"scraper can now reach only the API server <ops",
		},
		"a caller loses its account": {
			documents{byAccount, withAccount}, documents{byAccount}, "db no longer takes traffic from 'cart'! <cart",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := describe(Derive(deltaOf(t, slices.Concat(shop, c.before), slices.Concat(shop, c.after))))
			if got != c.want {
				t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
			}
		})
	}
}
