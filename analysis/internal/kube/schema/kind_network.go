package schema

import (
	"net/netip"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func networkConstraints(t table) {
	ruleHost := syntax{hostName.wanted, func(host string) bool { return hostName.valid(host) && !ipAddress.valid(host) }}
	on[networkingv1.Ingress](t, constraints{required: need("spec")})
	on[networkingv1.IngressSpec](t, constraints{
		checks: checks{"ingressClassName": dnsName.value},
		whole: func(c *checker, spec object.Node) {
			if isZero(spec.Get("rules").Value) && !spec.Get("defaultBackend").Exists() {
				c.fail(spec.Get("rules"), "is required without a `defaultBackend`")
			}
		},
	})
	on[networkingv1.IngressRule](t, constraints{checks: checks{"host": ruleHost.value}})
	on[networkingv1.IngressTLS](t, constraints{checks: checks{"hosts": each(hostName.value), "secretName": dnsName.value}})
	on[networkingv1.HTTPIngressRuleValue](t, constraints{required: need("paths")})
	on[networkingv1.HTTPIngressPath](t, constraints{
		required: need("pathType", "backend"),
		checks:   checks{"pathType": oneOf("Prefix", "Exact", "ImplementationSpecific"), "path": absolutePath.value},
		whole:    all(when("pathType", "Prefix", plainPath), when("pathType", "Exact", plainPath)),
	})
	on[networkingv1.IngressBackend](t, constraints{whole: exactlyOne("service", "resource")})
	on[networkingv1.IngressServiceBackend](t, constraints{required: need("name", "port"), checks: checks{"name": dnsLabel.value}})
	on[networkingv1.ServiceBackendPort](t, constraints{checks: checks{"name": portName.value, "number": portNumber}, whole: backendPort})
	on[networkingv1.IngressClassSpec](t, constraints{required: need("controller"), checks: checks{"controller": syntax{
		"a domain and a path, such as `k8s.io/ingress-nginx`", func(text string) bool {
			domain, rest, _ := strings.Cut(text, "/")
			return dnsName.valid(domain) && rest != ""
		},
	}.value}})

	on[networkingv1.NetworkPolicySpec](t, constraints{checks: checks{"policyTypes": all(each(oneOf("Ingress", "Egress")), atMostItems(2))}})
	on[networkingv1.NetworkPolicyPort](t, constraints{checks: checks{"protocol": protocol, "port": port, "endPort": portNumber}, whole: portRange})
	on[networkingv1.NetworkPolicyPeer](t, constraints{whole: all(
		atLeastOne("podSelector", "namespaceSelector", "ipBlock"), atMostOne("podSelector", "ipBlock"), atMostOne("namespaceSelector", "ipBlock"),
	)})
	on[networkingv1.IPBlock](t, constraints{
		required: need("cidr"), checks: checks{"cidr": addressRange.value, "except": each(addressRange.value)}, whole: exceptionsInside,
	})
}

var plainPath = all(with("path"), at("path", syntax{"a path without `//`, `/./`, `/../` or `%2F`", func(path string) bool {
	path = strings.ToLower(path)
	return !strings.Contains(path, "//") && !strings.Contains(path+"/", "/./") && !strings.Contains(path+"/", "/../") && !strings.Contains(path, "%2f")
}}.value))

func backendPort(c *checker, n object.Node) {
	if isZero(n.Get("name").Value) == isZero(n.Get("number").Value) {
		c.fail(n, "needs either `name` or `number`")
	}
}

func portRange(c *checker, n object.Node) {
	end, ranged := n.Get("endPort").Int()
	if start, numbered := n.Get("port").Int(); ranged && (!numbered || start > end) {
		c.conflict(n.Get("endPort"), n.Get("port"), "needs a numeric `port` that is not above it")
	}
}

func exceptionsInside(c *checker, block object.Node) {
	whole, err := netip.ParsePrefix(block.Get("cidr").Str())
	if err != nil {
		return
	}
	for _, except := range block.Get("except").Items() {
		if part, err := netip.ParsePrefix(except.Str()); err == nil && (!whole.Contains(part.Masked().Addr()) || part.Bits() <= whole.Bits()) {
			c.conflict(except, block.Get("cidr"), "must lie strictly inside `%s`", whole)
		}
	}
}
