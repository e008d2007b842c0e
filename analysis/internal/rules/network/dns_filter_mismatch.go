package network

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/externaldns"
)

var _ = Family.Add(&rules.Rule{
	ID:       "dns-filter-mismatch",
	Severity: model.Warning,
	Summary:  "A host name lies outside the domain filter of every external-dns instance.",
	Why: "external-dns skips a name outside its filter without an error, so no record appears and no certificate is issued. " +
		"It is an error when an instance is left with nothing to publish. A chart that builds its hosts from one value and the " +
		"filter from another hides the fault behind its defaults, until someone overrides the first.",
	Remedy: "Add the host's domain to the filter. In a chart, build the hosts and the filter from one value.",
	Example: `
-- site/site.yaml --
 apiVersion: v1
 kind: Pod
 metadata: {name: external-dns}
 spec:
   containers:
     - name: external-dns
       image: registry.k8s.io/external-dns/external-dns:v0.18.0
       args: [--source=service, --domain-filter=example.com]
 ---
 apiVersion: v1
 kind: Service
 metadata:
   name: shop
   annotations:
-    external-dns.alpha.kubernetes.io/hostname: shop.example.com
+    external-dns.alpha.kubernetes.io/hostname: shop.example.org
 spec:
   type: LoadBalancer
   ports: [{port: 443}]
`,
	Fixes:    true,
	Requires: []rules.Requirement{whatif.Charts, whatif.Values},
	Check:    checkDNSFilters,
})

// zone is the external-dns instances of one cluster or unit, and its hosts.
type zone struct {
	instances []*externaldns.Instance
	hosts     []externaldns.Host
	// unseen is set when a unit that did not render could have further hosts.
	unseen bool
}

func (z *zone) add(renderer *whatif.Renderer, side model.Revision, u *unit.Rendered) {
	if u == nil {
		return
	}
	z.instances, z.hosts = append(z.instances, externaldns.InWorkloads(u.Objects)...), append(z.hosts, externaldns.HostsOf(u.Objects...)...)
	if u.Stop == nil {
		return
	}
	releases := renderer.Releases(side, u)
	instances := externaldns.InUnseen(u, releases)
	z.instances, z.unseen = append(z.instances, instances...), z.unseen || len(instances) == 0
	for _, release := range releases {
		z.hosts = append(z.hosts, externaldns.HostsInValues(release)...)
	}
}

func zoneOf(renderer *whatif.Renderer, side model.Revision, cluster string) zone {
	kinds := append(externaldns.HostKinds(), object.WorkloadKinds...)
	var units []string
	for _, o := range side.Cluster(cluster).List(kinds...) {
		units = append(units, o.Unit)
	}
	for _, u := range side.Cluster(cluster).Unseen(kinds...) {
		units = append(units, u.ID)
	}
	var z zone
	for _, id := range distinct(units) {
		z.add(renderer, side, side.Unit(id))
	}
	return z
}

// same reports whether two sides of a unit agree in all that decides which records there are.
func (z zone) same(other zone) bool {
	return slices.EqualFunc(z.instances, other.instances, (*externaldns.Instance).Same) && slices.EqualFunc(z.hosts, other.hosts, externaldns.Host.Same)
}

func checkDNSFilters(pass *rules.Pass) {
	renderer := whatif.New(pass)
	followHosts := checkFilterValues(pass, renderer)
	var clusters []string
	for _, sides := range pass.Units {
		var before, after zone
		before.add(renderer, pass.Base, sides.Before)
		if after.add(renderer, pass.Head, sides.After); !before.same(after) {
			clusters = append(clusters, cmp.Or(sides.After, sides.Before).Cluster)
		}
	}
	for _, cluster := range distinct(clusters) {
		now := zoneOf(renderer, pass.Head, cluster)
		if len(now.instances) == 0 {
			continue
		}
		before := zoneOf(renderer, pass.Base, cluster)
		for _, host := range now.hosts {
			if instance := now.missing(host, before); instance != nil {
				problem := now.problem(instance, host, before)
				problem.Fixes = followHosts[host.At.Unit]
				if !instance.UsesRegex() {
					problem.Fixes = slices.Concat(problem.Fixes, filterFixes(asWritten(renderer, pass.Head, instance.Filter()), host, before, now.idle(instance)))
				}

				pass.Report(problem)
			}
		}
	}
}

func publishes(i *externaldns.Instance, host externaldns.Host) selector.Answer {
	return min(i.Watches(host), i.Covers(host.Name))
}

// missing returns the instance that should publish a host that none does, or nil.
func (z zone) missing(host externaldns.Host, before zone) *externaldns.Instance {
	var watching []*externaldns.Instance
	for _, i := range z.instances {
		if publishes(i, host) != selector.No {
			return nil
		}
		if i.Watches(host) == selector.Yes {
			watching = append(watching, i)
		}
	}
	inPrivateZone := func(i *externaldns.Instance) bool {
		return slices.ContainsFunc(i.Filter(), func(s externaldns.Setting) bool { return externaldns.Under(s.Value, host.Private()) })
	}
	if len(watching) == 0 || host.Private() != "" && !slices.ContainsFunc(slices.Concat(watching, before.instances), inPrivateZone) {
		return nil
	}
	return watching[max(0, slices.IndexFunc(watching, z.idle))]
}

// idle reports whether an instance reads hosts and covers none of them.
func (z zone) idle(i *externaldns.Instance) bool {
	return slices.ContainsFunc(z.hosts, func(host externaldns.Host) bool { return i.Watches(host) == selector.Yes }) &&
		!slices.ContainsFunc(z.hosts, func(host externaldns.Host) bool { return publishes(i, host) != selector.No })
}

// newlyIdle is proof where the instance had a host to publish, or where git shows every host.
func (z zone) newlyIdle(i *externaldns.Instance, before zone) bool {
	n := slices.IndexFunc(before.instances, func(was *externaldns.Instance) bool { return was.Key == i.Key })
	if !z.idle(i) || n >= 0 && before.idle(before.instances[n]) {
		return false
	}
	return !z.unseen || n >= 0 && slices.ContainsFunc(before.hosts, func(host externaldns.Host) bool { return publishes(before.instances[n], host) == selector.Yes })
}

func (z zone) problem(i *externaldns.Instance, host externaldns.Host, before zone) model.Problem {
	problem := model.Problem{At: host.At, Key: host.Name, Group: i.Key}
	var filter []string
	for _, setting := range i.Filter() {
		filter, problem.Also = append(filter, "`"+setting.Value+"`"), append(problem.Also, setting.At)
	}
	problem.Message = fmt.Sprintf("`%s` of %s will get no DNS record: it is outside the domain filter of external-dns, which %s sets to %s.",
		host.Name, host.Holder, i.Name, strings.Join(filter, ", "))
	if z.newlyIdle(i, before) {
		problem.Severity, problem.Message = model.Error, problem.Message+" That instance now covers no host at all."
	}
	return problem
}
