package network

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var routeKinds = []string{"Ingress", "HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"}

// closure is a Service's port that all its pods keep closed to everyone.
type closure struct {
	pod    selector.Pod
	port   netpol.Port
	target object.Node
	policy *object.Object
}

// closureOf returns nil if an item of a Service's ports could be open.
func closureOf(side *netpol.View, item object.Node) (c *closure) {
	named, target := netpol.Target(item)
	for _, pod := range backends(side, item.Object) {
		port, resolved := named.On(pod)
		if !resolved {
			continue
		}
		f := side.Filter(pod, netpol.Ingress)
		policy := f.Closes(port)
		if policy == nil || tunnels(f) {
			return nil
		}
		if c == nil {
			c = &closure{pod, port, target, policy}
		}
	}
	return c
}

// closesAll returns the closure of a Service's first port, if all its ports are closed.
func closesAll(side *netpol.View, service *object.Object) *closure {
	items := service.Get("spec", "ports").Items()
	isOpen := func(item object.Node) bool { return closureOf(side, item) == nil }
	if len(items) == 0 || slices.ContainsFunc(items, isOpen) {
		return nil
	}
	return closureOf(side, items[0])
}

// checkServices is the part of network-policy-blocks that reports a closed port to which a route leads, and a Service
// with no open port. It leaves out the Services that a finding explains already.
func (t *clusterTraffic) checkServices(explained map[*object.Object]bool) {
	routed := map[*object.Object]bool{}
	for _, route := range t.cluster.List(routeKinds...) {
		for _, ref := range reference.From(route) {
			if !ref.Target.Is("", "Service") || !ref.Port.Exists() {
				continue
			}
			service := t.cluster.Get(ref.Target)
			item := find.First(service.Get("spec", "ports").Items(), func(port object.Node) bool {
				return port.Get("port").Scalar() == ref.Port.Scalar() || port.Get("name").Scalar() == ref.Port.Scalar()
			})
			if !item.Written() || explained[service] {
				continue
			}
			if c := closureOf(t.now, item); c != nil {
				routed[service] = true
				t.reportClosure(c, fmt.Sprintf("Requests that %s sends there through %s will time out.",
					route.Title(), service.Title()), model.Field(ref.Name))
			}
		}
	}
	for _, service := range t.cluster.List("Service") {
		if explained[service] || routed[service] {
			continue
		}
		if c := closesAll(t.now, service); c != nil && t.isMeantToServe(service, c) && t.seesPoliciesOf(c.pod) {
			t.reportClosure(c, service.Title()+" has no open port, so connections to it will time out.")
		}
	}
}

// isMeantToServe tells a Service that is closed by mistake from one whose pods are shut in on purpose, or that only
// gives them names.
func (t *clusterTraffic) isMeantToServe(service *object.Object, c *closure) bool {
	spec := service.Get("spec")
	if kind := spec.Get("type").Str(); kind == "LoadBalancer" || kind == "NodePort" {
		return true
	}
	for _, policy := range t.now.Selecting(c.pod, netpol.Ingress, selector.Yes) {
		for _, rule := range policy.In(netpol.Ingress).Allow {
			isUsed := func(ports netpol.PortRange) bool { return t.listens(c.pod, ports) }
			if policy.Subjects.Pods.Demand() && len(rule.Ports) > 0 && !slices.ContainsFunc(rule.Ports, isUsed) {
				return true
			}
		}
	}
	old := t.pass.Base.Cluster(t.name).Get(service.ID)
	if old != nil && closesAll(t.before, old) != nil {
		return false
	}
	was, _ := t.before.Twin(c.pod)
	hadRules, hasRules := t.before.Filter(was, netpol.Ingress).Allow, t.now.Filter(c.pod, netpol.Ingress).Allow
	return (old != nil && len(hadRules) > 0) || (len(hasRules) > 0 && spec.Get("clusterIP").Str() != "None")
}

func (t *clusterTraffic) reportClosure(c *closure, outcome string, also ...model.Subject) {
	t.pass.Report(model.Problem{
		Message: fmt.Sprintf("%s restricts ingress to %s, and its port %s is open to nobody. %s",
			c.policy.Title(), c.pod.Workload.Title(), c.port, outcome),
		At: model.Field(c.target), Group: c.target.Object.String(),
		Also: slices.Concat(t.causes(c.pod, netpol.Ingress), also, labelsOf(c.pod)),
	})
}
