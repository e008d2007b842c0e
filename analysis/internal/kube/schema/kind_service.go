package schema

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var (
	clusterIP = syntax{"an IP address or `None`", func(text string) bool {
		return text == "None" || ipAddress.valid(text)
	}}
	externalName = syntax{hostName.wanted, func(name string) bool {
		return dnsName.valid(strings.TrimSuffix(name, "."))
	}}
)

func serviceConstraints() table {
	traffic := oneOf("Cluster", "Local")
	balancerKeys := []string{
		"loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts", "healthCheckNodePort",
	}
	affinityTimeout := at("sessionAffinityConfig.clientIP.timeoutSeconds", between(1, 86400))
	return table{
		reflect.TypeFor[corev1.Service](): {required: need("spec")},
		reflect.TypeFor[corev1.ServiceSpec](): {
			checks: checks{
				"type":                     oneOf("ClusterIP", "NodePort", "LoadBalancer", "ExternalName"),
				"sessionAffinity":          oneOf("None", "ClientIP"),
				"externalTrafficPolicy":    traffic,
				"internalTrafficPolicy":    traffic,
				"selector":                 labels,
				"clusterIP":                clusterIP.value,
				"clusterIPs":               each(clusterIP.value),
				"externalIPs":              each(ipAddress.value),
				"loadBalancerSourceRanges": each(addressRange.value),
				"loadBalancerClass":        labelKey.value,
				"ipFamilies":               each(oneOf("IPv4", "IPv6")),
				"ipFamilyPolicy":           oneOf("SingleStack", "PreferDualStack", "RequireDualStack"),
				"trafficDistribution":      oneOf("PreferClose", "PreferSameZone", "PreferSameNode"),
				"ports": all(
					unique("name"),
					unique("port", "protocol"),
					unique("nodePort", "protocol"),
					portsAreNamed,
				),
			},
			whole: all(
				serviceType,
				onlyWhen("type", is("LoadBalancer"), balancerKeys...),
				when("sessionAffinity", "ClientIP", affinityTimeout),
			),
			defaults: defaults{"type": "ClusterIP", "sessionAffinity": "None"},
		},
		reflect.TypeFor[corev1.ServicePort](): {
			required: need("port"),
			checks: checks{
				"name":        dnsLabel.value,
				"port":        portNumber,
				"nodePort":    portNumber,
				"targetPort":  port,
				"protocol":    protocol,
				"appProtocol": labelKey.value,
			},
			defaults: defaults{"protocol": "TCP", "targetPort": sameAs("port")},
		},
		reflect.TypeFor[corev1.EndpointAddress](): {
			required: need("ip"),
			checks:   checks{"ip": ipAddress.value},
		},
		reflect.TypeFor[corev1.EndpointPort](): {
			required: need("port"),
			checks:   checks{"name": dnsLabel.value, "port": portNumber, "protocol": protocol},
		},
		reflect.TypeFor[discoveryv1.EndpointSlice](): {
			required: need("addressType"),
			checks:   checks{"addressType": oneOf("IPv4", "IPv6", "FQDN")},
		},
		reflect.TypeFor[discoveryv1.Endpoint]():     {required: need("addresses")},
		reflect.TypeFor[discoveryv1.EndpointPort](): {checks: checks{"protocol": protocol}},
	}
}

func portsAreNamed(c *checker, ports object.Node) {
	items := ports.Items()
	for _, item := range items {
		if len(items) > 1 && isZero(item.Get("name").Value) {
			c.add(Fault{
				At: item.Get("name"), Also: []object.Node{ports},
				Code: "required", Text: "is required once a Service has several ports",
			})
		}
	}
}

func serviceType(c *checker, spec object.Node) {
	kind, address := spec.Get("type"), spec.Get("clusterIP")
	headless := address.Str() == "None" || strings.Join(spec.Get("clusterIPs").Strings(), "") == "None"
	switch kind.Str() {
	case "ExternalName":
		with("externalName")(c, spec)
		at("externalName", externalName.value)(c, spec)
		withAddress := is("ClusterIP", "NodePort", "LoadBalancer")
		onlyWhen("type", withAddress, "clusterIP", "ipFamilies", "ipFamilyPolicy")(c, spec)
		return
	case "NodePort", "LoadBalancer":
		if headless {
			c.conflict(address, kind, "cannot be `None` in a Service of type %s", Quote(kind))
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
	if !headless && kind.Known() && address.Known() {
		with("ports")(c, spec)
	}
}
