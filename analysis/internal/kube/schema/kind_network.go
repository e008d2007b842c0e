package schema

import (
	"net/netip"
	"reflect"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var (
	ruleHost = syntax{hostName.wanted, func(host string) bool { return hostName.valid(host) && !ipAddress.valid(host) }}

	controllerName = syntax{"a domain and a path, such as `k8s.io/ingress-nginx`", func(text string) bool {
		domain, rest, _ := strings.Cut(text, "/")
		return dnsName.valid(domain) && rest != ""
	}}
	normalPath = syntax{"a path without `//`, `/./`, `/../` or `%2F`", func(path string) bool {
		return !strings.Contains(path, "//") && !strings.Contains(strings.ToLower(path), "%2f") &&
			!strings.Contains(path+"/", "/./") && !strings.Contains(path+"/", "/../")
	}}
)

func networkConstraints() table {
	plainPath := all(with("path"), at("path", normalPath.value))
	return table{
		reflect.TypeFor[networkingv1.Ingress](): {required: need("spec")},
		reflect.TypeFor[networkingv1.IngressSpec](): {
			checks: checks{"ingressClassName": dnsName.value},
			whole:  rulesOrDefaultBackend,
		},
		reflect.TypeFor[networkingv1.IngressRule](): {checks: checks{"host": ruleHost.value}},
		reflect.TypeFor[networkingv1.IngressTLS](): {
			checks: checks{"hosts": each(hostName.value), "secretName": dnsName.value},
		},
		reflect.TypeFor[networkingv1.HTTPIngressRuleValue](): {required: need("paths")},
		reflect.TypeFor[networkingv1.HTTPIngressPath](): {
			required: need("pathType", "backend"),
			checks: checks{
				"pathType": oneOf("Prefix", "Exact", "ImplementationSpecific"),
				"path":     absolutePath.value,
			},
			whole: all(when("pathType", "Prefix", plainPath), when("pathType", "Exact", plainPath)),
		},
		reflect.TypeFor[networkingv1.IngressBackend](): {whole: exactlyOne("service", "resource")},
		reflect.TypeFor[networkingv1.IngressServiceBackend](): {
			required: need("name", "port"),
			checks:   checks{"name": nameOfService},
		},
		reflect.TypeFor[networkingv1.ServiceBackendPort](): {
			checks: checks{"name": portName.value, "number": portNumber},
			whole:  backendPort,
		},
		reflect.TypeFor[networkingv1.IngressClassSpec](): {
			required: need("controller"),
			checks:   checks{"controller": controllerName.value},
		},

		reflect.TypeFor[networkingv1.NetworkPolicySpec](): {
			checks: checks{"policyTypes": all(each(oneOf("Ingress", "Egress")), atMostItems(2))},
		},
		reflect.TypeFor[networkingv1.NetworkPolicyPort](): {
			checks: checks{"protocol": protocol, "port": port, "endPort": portNumber},
			whole:  portRange,
		},
		reflect.TypeFor[networkingv1.NetworkPolicyPeer](): {
			whole: all(
				atLeastOne("podSelector", "namespaceSelector", "ipBlock"),
				atMostOne("podSelector", "ipBlock"),
				atMostOne("namespaceSelector", "ipBlock"),
			),
		},
		reflect.TypeFor[networkingv1.IPBlock](): {
			required: need("cidr"),
			checks:   checks{"cidr": addressRange.value, "except": each(addressRange.value)},
			whole:    exceptionsInside,
		},
	}
}

func rulesOrDefaultBackend(c *checker, spec object.Node) {
	if isZero(spec.Get("rules").Value) && !spec.Get("defaultBackend").Exists() {
		c.fail(spec.Get("rules"), "is required without a `defaultBackend`")
	}
}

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
		part, err := netip.ParsePrefix(except.Str())
		if err == nil && (!whole.Contains(part.Masked().Addr()) || part.Bits() <= whole.Bits()) {
			c.conflict(except, block.Get("cidr"), "must lie strictly inside `%s`", whole)
		}
	}
}
