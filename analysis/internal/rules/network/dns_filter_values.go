package network

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/externaldns"
)

// otherDomain is what a trial overrides a value with. No filter covers it by chance.
const otherDomain = "overridden.invalid"

// domainValue is a value of a chart that holds a domain, and what changes when it is overridden.
type domainValue struct {
	object.Node
	// tied lists the hosts that move to the new domain and are still published there.
	// loose lists those that move out of every filter.
	tied, loose []externaldns.Host
	movesFilter bool
}

// dnsOfChart reads the objects that one chart renders. They may install external-dns through an owner, on any cluster.
func dnsOfChart(objects []*object.Object) dnsSetup {
	return dnsSetup{
		instances: append(externaldns.InWorkloads(objects), externaldns.InOwners(objects)...),
		hosts:     externaldns.HostsOf(objects...),
	}
}

// checkFilterValues reports charts whose hosts and filter come from different values.
// It returns, by unit, the fix that builds the filter from the hosts' value.
func checkFilterValues(pass *rules.Pass, renderer *whatif.Renderer) map[string][]model.Fix {
	fixes := map[string][]model.Fix{}
	for _, pair := range renderer.Reached() {
		d := dnsOfChart(pair.After.Unit.Objects)
		values := domainValues(pair.After)
		filterValue := find.First(values, func(v *domainValue) bool { return v.movesFilter })
		for _, value := range values {
			if len(value.loose) == 0 {
				continue
			}
			// A value that is one whole host name is fine, unless that host followed the filter at base.
			builtFrom := slices.ContainsFunc(value.loose, func(h externaldns.Host) bool {
				return h.Name != externaldns.Normal(value.Str())
			})
			if (!builtFrom || filterValue == nil) && !wasTied(pair.Before, value.loose) {
				continue
			}
			instance := find.First(d.instances, func(i *externaldns.Instance) bool {
				return i.Watches(value.loose[0]) == selector.Yes && len(i.Filter()) > 0
			})
			if instance == nil {
				continue
			}
			problem := leftBehind(instance, value, filterValue)
			if filterValue != nil && len(filterValue.tied) == 0 {
				problem.Fixes = followValue(pass, instance.Filter()[0].At.Object, filterValue.Path(), value.Path())
				fixes[pair.After.Unit.ID] = problem.Fixes
			}
			pass.Report(problem)
		}
	}
	return fixes
}

// domainValues overrides, one at a time, each value that a host or a filter of the release ends in.
func domainValues(release *whatif.Release) []*domainValue {
	if release == nil {
		return nil
	}
	plain := dnsOfChart(release.Unit.Objects)
	if len(plain.instances) == 0 || len(plain.hosts) == 0 {
		return nil
	}
	names := plain.filters()
	for _, host := range plain.hosts {
		names = append(names, host.Name)
	}
	var values []*domainValue
	release.Values().Walk(func(n object.Node) bool {
		endsInValue := func(name string) bool { return externaldns.Under(name, n.Str()) }
		if strings.Contains(n.Str(), ".") && slices.ContainsFunc(names, endsInValue) {
			values = append(values, override(release, n, plain))
		}
		return true
	})
	return values
}

func (d dnsSetup) filters() []string {
	var domains []string
	for _, i := range d.instances {
		for _, setting := range i.Filter() {
			domains = append(domains, setting.Value)
		}
	}
	return domains
}

func override(release *whatif.Release, n object.Node, plain dnsSetup) *domainValue {
	varied := dnsOfChart(release.Render(whatif.Setting{Key: n.Path(), Value: otherDomain}).Objects)
	value := &domainValue{
		Node: n,
		movesFilter: slices.ContainsFunc(varied.filters(), func(f string) bool {
			return strings.Contains(f, otherDomain)
		}),
	}
	for _, moved := range varied.hosts {
		i := slices.IndexFunc(plain.hosts, func(host externaldns.Host) bool {
			return host.At.Object.Kind == moved.At.Object.Kind &&
				host.Name == strings.Replace(moved.Name, otherDomain, externaldns.Normal(n.Str()), 1)
		})
		switch {
		case i < 0 || !externaldns.Under(moved.Name, otherDomain):
		case varied.missing(moved, dnsSetup{}) == nil:
			value.tied = append(value.tied, plain.hosts[i])
		case !value.movesFilter:
			value.loose = append(value.loose, plain.hosts[i])
		}
	}
	return value
}

func wasTied(before *whatif.Release, hosts []externaldns.Host) bool {
	for _, value := range domainValues(before) {
		for _, was := range value.tied {
			if value.movesFilter &&
				slices.ContainsFunc(hosts, func(host externaldns.Host) bool { return host.Holder == was.Holder }) {
				return true
			}
		}
	}
	return false
}

func leftBehind(i *externaldns.Instance, hosts, filter *domainValue) model.Problem {
	source := "is fixed"
	if filter != nil {
		source = fmt.Sprintf("comes from `%s`", filter.Path())
	}
	problem := model.Problem{
		Message: fmt.Sprintf("Host names, such as that of %s, come from the value `%s`, "+
			"but the domain filter of external-dns in %s %s. "+
			"Whoever sets `%[2]s` to another domain will get no DNS records.",
			hosts.loose[0].Holder, hosts.Path(), i.Name, source),
		At: i.Filter()[0].At, Key: hosts.Path().String(), Group: i.Key,
	}
	for _, host := range hosts.loose {
		problem.Also = append(problem.Also, host.At)
	}
	return problem
}

var filterKey = regexp.MustCompile(`(?i)domain.?filter`)

// followValue makes the filter read another value. It edits the template that holds the instance,
// in the first line from the filter's key onwards that reads the old value.
func followValue(pass *rules.Pass, holder *object.Object, from, to object.Path) []model.Fix {
	template, err := pass.Head.Tree().ReadFile(holder.Origin.Path)
	if err != nil || holder.Origin.Remote {
		return nil
	}
	old, inFilter := ".Values."+from.String(), false
	for i, line := range strings.Split(string(template), "\n") {
		inFilter = inFilter || filterKey.MatchString(line)
		if inFilter && strings.Contains(line, old) {
			return model.FixBy("Build the filter from the hosts' value", model.Edit{
				Op: model.Replace, At: model.Line(holder.Unit, holder.Origin.Path, i+1),
				Old: old, New: ".Values." + to.String(),
			})
		}
	}
	return nil
}
