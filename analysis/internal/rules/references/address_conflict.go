package references

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "address-conflict",
	Severity: model.Error,
	Summary:  "A node port or a fixed load balancer address is claimed twice.",
	Why:      "Both belong to the whole cluster. The API server refuses the second node port, and the second Service to ask for an address stays pending.",
	Remedy:   "Choose another, or leave it out to be given one. Services on different ports can share an address through the load balancer's sharing key.",
	Example: `
-- shop/services.yaml --
 apiVersion: v1
 kind: Service
 metadata: {name: shop}
 spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}
+---
+apiVersion: v1
+kind: Service
+metadata: {name: wiki}
+spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}
`,
	Transition: true,
	Check: func(pass *rules.Pass) {
		report := func(mine, theirs claim, severity model.Severity, format string) {
			pass.Report(model.Problem{
				Severity: severity, Message: fmt.Sprintf(format, mine.at.Object.ID, theirs.at.Object.ID, mine.what),
				At: model.Field(mine.at), Also: []model.Subject{model.Field(theirs.at)}, Key: mine.what,
			})
		}
		for mine, theirs := range rivals(pass, gainedClaims(pass, nodePorts), nodePorts) {
			report(mine, theirs, "", "`%s` and `%s` both claim the node port %s, so the API server refuses the later one.")
		}
		for mine, theirs := range rivals(pass, gainedClaims(pass, fixedAddresses), fixedAddresses) {
			if severity := sharingFault(pass, mine, theirs); severity != "" {
				report(mine, theirs, severity, "`%s` and `%s` both claim the address `%s` and cannot share it, so the later one stays pending.")
			}
		}
	},
})

func nodePorts(o *object.Object) []claim {
	if !o.Is("", "Service") || !isLoadBalancer(o) && o.Get("spec", "type").Str() != "NodePort" {
		return nil
	}
	var claims []claim
	for _, port := range append(o.Root().Find("spec.ports[].nodePort"), o.Root().Find("spec.healthCheckNodePort")...) {
		if number, _ := port.Int(); number > 0 && !slices.ContainsFunc(claims, func(c claim) bool { return c.what == port.Scalar() }) {
			claims = append(claims, claim{port.Scalar(), port})
		}
	}
	return claims
}

func sharingKey(service *object.Object) string {
	return cmp.Or(
		service.Annotation("metallb.io/allow-shared-ip"), service.Annotation("metallb.universe.tf/allow-shared-ip"),
		service.Annotation("lbipam.cilium.io/sharing-key"), service.Annotation("io.cilium/lb-ipam-sharing-key"),
	)
}

// sharingFault is empty when two Services can share an address. kube-vip and some clouds ask only for different ports.
func sharingFault(pass *rules.Pass, mine, theirs claim) model.Severity {
	a, b := mine.at.Object, theirs.at.Object
	samePort := slices.ContainsFunc(portClaims(a), func(port claim) bool {
		return slices.ContainsFunc(portClaims(b), func(other claim) bool { return other.what == port.what })
	})
	switch {
	case samePort:
		return model.Error
	case sharingKey(a) != "" && sharingKey(a) == sharingKey(b), mine.at.Key() == "kube-vip.io/loadbalancerIPs":
		return ""
	case mine.at.Key() != "loadBalancerIP" || sharingKey(a)+sharingKey(b) != "" || len(pass.Head.Cluster(a.Cluster).List("IPAddressPool", "CiliumLoadBalancerIPPool")) > 0:
		return model.Error
	}
	return model.Warning
}
