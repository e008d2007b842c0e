package traffic

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// randomParts returns one document for each part of a small cluster, in a fixed order.
func randomParts(random *rand.Rand) documents {
	one := func(of ...string) string { return of[random.IntN(len(of))] }
	parts := documents{namespace("shop", one("team: a", "team: b")), namespace("ops", one("team: a", "team: b"))}
	for _, path := range []string{"shop/w", "shop/x", "shop/y", "ops/z"} {
		parts = append(parts, app(path, one("app: a", "app: b")+one("", ", tier: web"), 80))
	}
	for i := range 3 {
		var rules []string
		for range random.IntN(3) {
			picks := "podSelector: " + one("{}", "{matchLabels: {app: a}}", "{matchLabels: {tier: web}}",
				"{matchExpressions: [{key: app, operator: NotIn, values: [a]}]}",
				"{matchExpressions: [{key: app, operator: In, values: [a, b]}]}")
			peer := one("", "{"+picks+"}", "{namespaceSelector: "+one("{}", "{matchLabels: {team: a}}")+", "+picks+"}")
			rules = append(rules, rule(one("", "{port: http}", "{port: 81}", "{port: 80, endPort: 82}"), peer))
		}
		selects := one("", "app: a", "app: b", "tier: web")
		parts = append(parts, policy(fmt.Sprint("p", i), selects, "ingress: ["+strings.Join(rules, ", ")+"]"))
	}
	var rules []string
	for _, list := range []string{"ingress", "ingressDeny"} {
		peer := one("", "fromEntities: [cluster], ", "fromEndpoints: [{}], ",
			"fromEndpoints: [{matchLabels: {app: a}}], ",
			"fromEndpoints: [{matchLabels: {io.cilium.k8s.namespace.labels.team: a, 'k8s:tier': web}}], ")
		ports := one("", "toPorts: [{ports: [{port: http}]}]", "toPorts: [{ports: [{port: '81', endPort: 83}]}]")
		rules = append(rules, list+": ["+one("", "{"+peer+ports+"}")+"]")
	}
	rules = append(rules, "enableDefaultDeny: {ingress: "+one("true", "false")+"}")
	return append(parts, cilium(one("", "app: a", "tier: web"), strings.Join(rules, ", ")))
}

// connections tries each caller and port against each policy, and lists what gets through to each workload.
func connections(t *testing.T, side model.Revision) map[string][]string {
	cluster, allowed := side.Cluster(""), map[string][]string{}
	all, network := netpol.Pods(cluster.Workloads()...), netpol.Of(side, side, "")
	for _, server := range all {
		var rules []netpol.Rule
		isolated := false
		for _, p := range network.Policies {
			if network.Selects(p, server) == selector.Yes {
				isolated, rules = isolated || p.In(netpol.Ingress).Isolates, append(rules, p.Rules(netpol.Ingress)...)
			}
		}
		for _, client := range all {
			for number := range int64(4) {
				port, _ := netpol.Port{Protocol: "TCP", Number: 80 + number}.On(server)
				has := func(deny bool) bool {
					return slices.ContainsFunc(rules, func(r netpol.Rule) bool {
						return r.Deny == deny && min(r.Covers(port), r.Picks(client, network.Labels)) == selector.Yes
					})
				}
				passes := (!isolated || has(false)) && !has(true)
				if dropped := network.Filter(server, netpol.Ingress).Drops(client, port) != nil; dropped == passes {
					t.Fatalf("the rules see %s reach %s otherwise", client.Workload.Name, server.Workload.Name)
				}
				if passes {
					name := server.Workload.Name
					allowed[name] = append(allowed[name], client.Workload.Name+port.String())
				}
			}
		}
	}
	return allowed
}

func TestEveryConnectionThatOpensOrClosesHasAnEffect(t *testing.T) {
	random, tried := rand.New(rand.NewPCG(1, 2)), 0
	for range 400 {
		before, other := randomParts(random), randomParts(random)
		after := slices.Clone(before)
		for range 2 {
			i := random.IntN(len(after))
			after[i] = other[i]
		}
		delta := deltaOf(t, before, after)
		effects, was, is := Derive(delta), connections(t, delta.Base), connections(t, delta.Head)
		for _, name := range []string{"w", "x", "y", "z"} {
			check := func(had, has []string, starts ...string) {
				differs := slices.ContainsFunc(had, func(c string) bool { return !slices.Contains(has, c) })
				said := slices.ContainsFunc(effects, func(e model.Effect) bool {
					begins := func(start string) bool { return strings.HasPrefix(e.Detail, start) }
					return e.On.Name == name && slices.ContainsFunc(starts, begins)
				})
				if differs {
					tried++
				}
				if differs && !said {
					t.Fatalf("%s has %v and then %v, but the effects are:\n%s\nbase:\n%s\nhead:\n%s", name, was[name],
						is[name], describe(effects), strings.Join(before, "\n"), strings.Join(after, "\n"))
				}
			}
			words := phrasesFor[netpol.Ingress]
			check(was[name], is[name], words.lost, words.only, words.onlyOn, words.none)
			check(is[name], was[name], words.gained, words.all)
		}
	}
	if tried < 200 {
		t.Errorf("only %d connections changed", tried)
	}
}
