package references

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func isServiceOfType(o *object.Object, types ...string) bool {
	return o != nil && o.Is("", "Service") && slices.Contains(types, o.Get("spec", "type").Str())
}

func portClaims(service *object.Object) []claim {
	var claims []claim
	for _, port := range service.Get("spec", "ports").Items() {
		if number := port.Get("port"); number.Scalar() != "" && number.Known() {
			protocol := cmp.Or(port.Get("protocol").Str(), "TCP")
			claims = append(claims, claim{what: number.Scalar() + "/" + protocol, at: number})
		}
	}
	return claims
}

const kubeVIPAddresses = "kube-vip.io/loadbalancerIPs"

// addressAnnotations ask a load balancer for fixed addresses.
var addressAnnotations = []string{
	"metallb.io/loadBalancerIPs", "metallb.universe.tf/loadBalancerIPs",
	"lbipam.cilium.io/ips", "io.cilium/lb-ipam-ips",
	kubeVIPAddresses,
}

// fixedAddresses lists the addresses that a Service asks for. An unresolved variable is compared as it is
// written, since it has one value throughout a cluster.
func fixedAddresses(service *object.Object) []claim {
	if !isServiceOfType(service, "LoadBalancer") {
		return nil
	}
	fields := []object.Node{service.Get("spec", "loadBalancerIP")}
	for _, key := range addressAnnotations {
		fields = append(fields, service.Get("metadata", "annotations", key))
	}
	var claims []claim
	for _, field := range fields {
		for address := range strings.SplitSeq(field.Str(), ",") {
			// kube-vip takes 0.0.0.0 as a request for DHCP.
			address = strings.TrimSpace(address)
			if address != "" && address != "0.0.0.0" && !isClaimed(claims, address) {
				claims = append(claims, claim{what: address, at: field})
			}
		}
	}
	return claims
}
