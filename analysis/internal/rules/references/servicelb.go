package references

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// serviceLB is what git shows of k3s's built-in load balancer in one cluster.
type serviceLB struct {
	// evidence says why the cluster is taken to run it, and is empty if it is not.
	evidence string
	// traefik is unset when k3s's bundled Traefik is known to be off.
	traefik bool
}

var (
	otherBalancer = regexp.MustCompile(
		`metallb|kube-vip|purelb|openelb|porterlb|loxilb|cloud-controller|load-balancer-controller`)
	// disabled matches from the word "disable" to the end of the list that follows it.
	disabled = regexp.MustCompile(`(?i)disable[^\n]*(\n\s*(-|#)[^\n]*)*`)
)

func findServiceLB(side model.Revision, name string) serviceLB {
	cluster := side.Cluster(name)
	settings := cluster.Config()
	off := disabledAtInstall(side)
	found := serviceLB{traefik: !strings.Contains(off, "traefik")}
	switch balancer := strings.ToLower(settings.LoadBalancer); {
	case balancer == "servicelb" || balancer == "klipper":
		found.evidence = "the configuration says so"
	case balancer != "", strings.Contains(off, "servicelb"):
	case settings.Distribution != "" && !isK3s(settings.Distribution):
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
	objects := slices.Concat(cluster.Declared("Plan"), cluster.Declared("HelmChartConfig"), cluster.Declared("Service"))
	for _, o := range objects {
		switch {
		case o.Group == "upgrade.cattle.io" && bytes.Contains(o.Get("spec").JSON(), []byte("k3s")),
			o.Group == "helm.cattle.io" && o.Name == "traefik",
			o.Kind == "Service" && bytes.Contains(o.JSON, []byte("svccontroller.k3s.cattle.io")):
			return fmt.Sprintf("%s shows k3s", o.Title())
		}
	}
	return ""
}

var balancerKinds = []string{
	"IPAddressPool", "AddressPool", "CiliumLoadBalancerIPPool", "HelmChart", "DaemonSet", "Deployment",
}

// hasOtherBalancer looks at the owners first, since that renders nothing.
func hasOtherBalancer(cluster model.Inventory) bool {
	return slices.ContainsFunc(cluster.Units(), installsBalancer) ||
		slices.ContainsFunc(cluster.List(balancerKinds...), belongsToBalancer)
}

func installsBalancer(u *unit.Unit) bool {
	spec := u.Owner.Get("spec")
	return u.Owner != nil &&
		otherBalancer.MatchString(u.Owner.Name+string(spec.Get("chart").JSON())+string(spec.Get("source").JSON()))
}

func belongsToBalancer(o *object.Object) bool {
	return strings.HasSuffix(o.Kind, "Pool") || otherBalancer.MatchString(o.Name) ||
		slices.ContainsFunc(o.Containers(), func(container object.Node) bool {
			return otherBalancer.MatchString(container.Get("image").Str())
		})
}

// disabledAtInstall gathers what the repository's k3s installation files say after "disable".
func disabledAtInstall(side model.Revision) string {
	var off []byte
	for _, file := range side.Tree().Paths() {
		if naming.MayInstallK3s(file) {
			off = append(off, bytes.Join(disabled.FindAll(side.Tree().Content(file), -1), nil)...)
		}
	}
	return string(off)
}
