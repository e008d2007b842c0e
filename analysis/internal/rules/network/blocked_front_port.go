package network

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// checkFrontPorts is the part of network-policy-blocks that reports a rule which names a Service's own port. Policies
// see a connection after it is sent on to the pods' port. It returns the Services whose ingress it has explained.
func (t *clusterTraffic) checkFrontPorts() map[*object.Object]bool {
	explained := map[*object.Object]bool{}
	for _, policy := range t.now.Policies {
		subjects := t.now.Members(policy.Subjects, selector.Yes)
		for _, d := range netpol.Directions {
			for _, rule := range policy.In(d).Allow {
				if len(rule.Ports) == 0 || len(subjects) == 0 {
					continue
				}
				if service := t.checkFrontPort(policy, d, rule, subjects); service != nil && d == netpol.Ingress {
					explained[service] = true
				}
			}
		}
	}
	return explained
}

// servers lists the pods to which a rule opens its ports, or none if those could be pods that git does not show.
func (t *clusterTraffic) servers(policy *netpol.Policy, d netpol.Direction, rule netpol.Rule) (all []selector.Pod) {
	peers := rule.Peers
	if d == netpol.Ingress {
		peers = []netpol.Peer{{Group: policy.Subjects}}
	}
	for _, peer := range peers {
		if !peer.Group.Pods.Demand() || len(t.now.Members(peer.Group, selector.Yes)) == 0 {
			return nil
		}
		all = append(all, t.now.Members(peer.Group, selector.Yes)...)
	}
	return all
}

// frontOf returns the Service's port that a range names, by number or by name, where that leads to another port.
func (t *clusterTraffic) frontOf(server selector.Pod, ports netpol.PortRange) (servedPort, bool) {
	if _, single := ports.Single(); single && !t.listens(server, ports) {
		for _, s := range t.served()[server.Workload] {
			number, _ := s.item.Get("port").Int()
			front := netpol.Port{Protocol: s.target.Protocol, Name: s.item.Get("name").Str(), Number: number}
			if ports.Covers(front) == selector.Yes {
				return s, true
			}
		}
	}
	return servedPort{}, false
}

// checkFrontPort returns the Service that it reports on, or nil.
func (t *clusterTraffic) checkFrontPort(
	policy *netpol.Policy, d netpol.Direction, rule netpol.Rule, subjects []selector.Pod,
) (service *object.Object) {
	servers := t.servers(policy, d, rule)
	for _, ports := range rule.Ports {
		if slices.ContainsFunc(servers, func(server selector.Pod) bool { return t.listens(server, ports) }) {
			continue
		}
		for _, server := range servers {
			front, found := t.frontOf(server, ports)
			if !found || !t.missesTarget(d, rule, subjects, server, front.target) {
				continue
			}
			service = front.item.Object
			_, target := netpol.Target(front.item)
			problem := model.Problem{
				Message: fmt.Sprintf("%s opens port `%s`, which only %s has. %s gets those connections "+
					"on its port %s, so they will be dropped.",
					policy.Title(), ports.Field.Scalar(), service.Title(), server.Workload.Title(), front.target),
				At: model.Field(ports.Field), Also: []model.Subject{model.Field(target)}, Group: policy.String(),
			}
			if front.target.Number != 0 {
				problem.Fixes = model.FixBy("Open the pods' port",
					model.Edit{Op: model.Set, At: problem.At, Value: ports.Value(front.target.Number)})
			}
			t.pass.Report(problem)
			break
		}
	}
	return service
}

// missesTarget reports whether a connection that a rule is for gets dropped on the server's own port.
func (t *clusterTraffic) missesTarget(
	d netpol.Direction, rule netpol.Rule, subjects []selector.Pod, server selector.Pod, target netpol.Port,
) bool {
	if d == netpol.Egress {
		return slices.ContainsFunc(subjects, func(caller selector.Pod) bool {
			f := t.now.Filter(caller, d)
			return !tunnels(f) && f.Drops(server, target) != nil
		})
	}
	f := t.now.Filter(server, d)
	drops := func(caller selector.Pod) bool { return f.Drops(caller, target) != nil }
	losesPeer := slices.ContainsFunc(rule.Peers, func(peer netpol.Peer) bool {
		g := peer.Group
		return peer.Kind == netpol.SomePods &&
			slices.ContainsFunc(orAssumed(t.now.Members(g, selector.Yes), g.Home(), g.Pods), drops)
	})
	return !tunnels(f) &&
		(f.Closes(target) != nil || losesPeer || (len(rule.Peers) == 0 && slices.ContainsFunc(t.now.Pods.Pods, drops)))
}
