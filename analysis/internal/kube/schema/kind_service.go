package schema

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func serviceConstraints(t table) {
	traffic := oneOf("Cluster", "Local")
	clusterIP := syntax{"an IP address or `None`", func(text string) bool { return text == "None" || ipAddress.valid(text) }}
	on[corev1.Service](t, constraints{required: need("spec")})
	on[corev1.ServiceSpec](t, constraints{
		checks: checks{
			"type": oneOf("ClusterIP", "NodePort", "LoadBalancer", "ExternalName"), "sessionAffinity": oneOf("None", "ClientIP"),
			"externalTrafficPolicy": traffic, "internalTrafficPolicy": traffic, "selector": labels,
			"clusterIP": clusterIP.value, "clusterIPs": each(clusterIP.value), "externalIPs": each(ipAddress.value),
			"loadBalancerSourceRanges": each(addressRange.value), "loadBalancerClass": labelKey.value,
			"ipFamilies": each(oneOf("IPv4", "IPv6")), "ipFamilyPolicy": oneOf("SingleStack", "PreferDualStack", "RequireDualStack"),
			"trafficDistribution": oneOf("PreferClose", "PreferSameZone", "PreferSameNode"),
			"ports":               all(unique("name"), unique("port", "protocol"), unique("nodePort", "protocol"), portsAreNamed),
		},
		whole: all(
			serviceType,
			onlyWhen("type", is("LoadBalancer"), "loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts", "healthCheckNodePort"),
			when("sessionAffinity", "ClientIP", at("sessionAffinityConfig.clientIP.timeoutSeconds", between(1, 86400))),
		),
		defaults: defaults{"type": "ClusterIP", "sessionAffinity": "None"},
	})
	on[corev1.ServicePort](t, constraints{
		required: need("port"),
		checks: checks{
			"name": dnsLabel.value, "port": portNumber, "nodePort": portNumber, "targetPort": port, "protocol": protocol, "appProtocol": labelKey.value,
		},
		defaults: defaults{"protocol": "TCP", "targetPort": sameAs("port")},
	})
	on[corev1.EndpointAddress](t, constraints{required: need("ip"), checks: checks{"ip": ipAddress.value}})
	on[corev1.EndpointPort](t, constraints{required: need("port"), checks: checks{"name": dnsLabel.value, "port": portNumber, "protocol": protocol}})
	on[discoveryv1.EndpointSlice](t, constraints{required: need("addressType"), checks: checks{"addressType": oneOf("IPv4", "IPv6", "FQDN")}})
	on[discoveryv1.Endpoint](t, constraints{required: need("addresses")})
	on[discoveryv1.EndpointPort](t, constraints{checks: checks{"protocol": protocol}})
}

func portsAreNamed(c *checker, ports object.Node) {
	items := ports.Items()
	for _, item := range items {
		if len(items) > 1 && isZero(item.Get("name").Value) {
			c.add(Fault{At: item.Get("name"), Also: []object.Node{ports}, Code: "required", Text: "is required once a Service has several ports"})
		}
	}
}

func serviceType(c *checker, spec object.Node) {
	kind, clusterIP := spec.Get("type"), spec.Get("clusterIP")
	headless := clusterIP.Str() == "None" || strings.Join(spec.Get("clusterIPs").Strings(), "") == "None"
	switch kind.Str() {
	case "ExternalName":
		with("externalName")(c, spec)
		at("externalName", syntax{hostName.wanted, func(name string) bool { return dnsName.valid(strings.TrimSuffix(name, ".")) }}.value)(c, spec)
		onlyWhen("type", is("ClusterIP", "NodePort", "LoadBalancer"), "clusterIP", "ipFamilies", "ipFamilyPolicy")(c, spec)
		return
	case "NodePort", "LoadBalancer":
		if headless {
			c.conflict(clusterIP, kind, "cannot be `None` in a Service of type %s", Quote(kind))
		}
	case "", "ClusterIP":
		for _, nodePort := range spec.Find("ports[].nodePort") {
			if !isZero(nodePort.Value) {
				c.conflict(nodePort, kind, "may be set only when `type` is `NodePort` or `LoadBalancer`")
			}
		}
		if isZero(spec.Get("externalIPs").Value) {
			onlyWhen("type", is("NodePort", "LoadBalancer"), "externalTrafficPolicy")(c, spec)
		}
	}
	if !headless && kind.Known() && clusterIP.Known() {
		with("ports")(c, spec)
	}
}
