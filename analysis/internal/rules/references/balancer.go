package references

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// serviceLB is what git shows of k3s's built-in load balancer in one cluster.
type serviceLB struct {
	// evidence says why the cluster is taken to run it, and is empty if it is not.
	evidence string
	// traefik is unset when k3s's bundled Traefik is known to be off.
	traefik bool
}

var (
	otherBalancer = regexp.MustCompile(`metallb|kube-vip|purelb|openelb|porterlb|loxilb|cloud-controller|load-balancer-controller`)
	disabled      = regexp.MustCompile(`(?i)disable[^\n]*(\n\s*(-|#)[^\n]*)*`)
)

func findServiceLB(side model.Revision, name string) serviceLB {
	cluster := side.Cluster(name)
	settings := cluster.Config()
	off := disabledAtInstall(side)
	found := serviceLB{traefik: !strings.Contains(off, "traefik")}
	switch balancer := strings.ToLower(settings.LoadBalancer); {
	case balancer == "servicelb" || balancer == "klipper":
		found.evidence = "the configuration says so"
	case balancer != "", settings.Distribution != "" && !isK3s(settings.Distribution), strings.Contains(off, "servicelb"):
	default:
		if evidence := evidenceOfK3s(cluster); evidence != "" && !hasOtherBalancer(cluster) {
			found.evidence = evidence
		}
	}
	return found
}

func isK3s(distribution string) bool {
	return strings.EqualFold(distribution, "k3s") || strings.EqualFold(distribution, "k3d")
}

func evidenceOfK3s(cluster model.Inventory) string {
	if isK3s(cluster.Config().Distribution) {
		return "the configuration says k3s"
	}
	for _, o := range slices.Concat(cluster.Declared("Plan"), cluster.Declared("HelmChartConfig"), cluster.Declared("Service")) {
		if o.Group == "upgrade.cattle.io" && bytes.Contains(o.Get("spec").JSON(), []byte("k3s")) || o.Group == "helm.cattle.io" && o.Name == "traefik" ||
			o.Kind == "Service" && bytes.Contains(o.JSON, []byte("svccontroller.k3s.cattle.io")) {
			return fmt.Sprintf("%s shows k3s", titled(o))
		}
	}
	return ""
}

func hasOtherBalancer(cluster model.Inventory) bool {
	for _, u := range cluster.Units() {
		if u.Owner != nil && otherBalancer.MatchString(u.Owner.Name+string(u.Owner.Get("spec", "chart").JSON())+string(u.Owner.Get("spec", "source").JSON())) {
			return true
		}
	}
	return slices.ContainsFunc(cluster.List("IPAddressPool", "AddressPool", "CiliumLoadBalancerIPPool", "HelmChart", "DaemonSet", "Deployment"), func(o *object.Object) bool {
		return strings.HasSuffix(o.Kind, "Pool") || otherBalancer.MatchString(o.Name) ||
			slices.ContainsFunc(o.Containers(), func(c object.Node) bool { return otherBalancer.MatchString(c.Get("image").Str()) })
	})
}

// disabledAtInstall gathers what the repository's k3s installation files say after "disable".
func disabledAtInstall(side model.Revision) string {
	var off []byte
	for _, file := range side.Tree().Paths() {
		if name := strings.ToLower(file); (strings.Contains(name, "k3s") || strings.Contains(name, "k3d") || strings.Contains(name, "group_vars/")) && path.Ext(name) != ".md" {
			content := side.Tree().Content(file)
			off = append(off, bytes.Join(disabled.FindAll(content, -1), nil)...)
		}
	}
	return string(off)
}

func isLoadBalancer(o *object.Object) bool {
	return o.Is("", "Service") && o.Get("spec", "type").Str() == "LoadBalancer"
}

func portClaims(service *object.Object) []claim {
	var claims []claim
	for _, port := range service.Get("spec", "ports").Items() {
		if number := port.Get("port"); number.Scalar() != "" && number.Known() {
			claims = append(claims, claim{number.Scalar() + "/" + cmp.Or(port.Get("protocol").Str(), "TCP"), number})
		}
	}
	return claims
}

// addressAnnotations ask a load balancer for fixed addresses.
var addressAnnotations = []string{
	"metallb.io/loadBalancerIPs", "metallb.universe.tf/loadBalancerIPs", "lbipam.cilium.io/ips", "io.cilium/lb-ipam-ips", "kube-vip.io/loadbalancerIPs",
}

// fixedAddresses lists the addresses that a Service asks for. A variable counts as written: it has one value in a cluster.
func fixedAddresses(service *object.Object) []claim {
	if !isLoadBalancer(service) {
		return nil
	}
	fields := []object.Node{service.Get("spec", "loadBalancerIP")}
	for _, key := range addressAnnotations {
		fields = append(fields, service.Get("metadata", "annotations", key))
	}
	var claims []claim
	for _, field := range fields {
		for address := range strings.SplitSeq(field.Str(), ",") {
			// kube-vip takes 0.0.0.0 as a wish for DHCP.
			address = strings.TrimSpace(address)
			if address != "" && address != "0.0.0.0" && !slices.ContainsFunc(claims, func(c claim) bool { return c.what == address }) {
				claims = append(claims, claim{address, field})
			}
		}
	}
	return claims
}
