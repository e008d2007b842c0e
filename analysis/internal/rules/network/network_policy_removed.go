package network

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/netpol"
)

var _ = Family.Add(&rules.Rule{
	ID:       "network-policy-removed",
	Severity: model.Warning,
	Summary:  "Pods that stay lose the last NetworkPolicy that restricted them.",
	Why: "A pod that no policy selects accepts every connection, and may open any. Nothing fails when a policy is dropped " +
		"from a regenerated file, or when its selector stops matching, so nobody notices.",
	Remedy: "Put the policy back, or make its selector match the pods again.",
	Example: `
-- shop/shop.yaml --
 apiVersion: v1
 kind: Pod
 metadata: {name: cache, namespace: shop}
 spec:
   containers: [{name: cache, image: "redis:7.4"}]
----
-apiVersion: networking.k8s.io/v1
-kind: NetworkPolicy
-metadata: {name: same-namespace, namespace: shop}
-spec:
-  podSelector: {}
-  ingress: [{from: [{podSelector: {}}]}]
`,
	Transition: true,
	Requires:   []rules.Requirement{clusterPolicies, clusterPods},
	Check:      checkIsolation,
})

// staying is a pod at base and at head.
type staying struct {
	name          string
	before, after selector.Pod
}

func checkIsolation(pass *rules.Pass) {
	policyAltered := func(change model.Change) bool { return change.Before != nil && alters("NetworkPolicy")(change) }
	relabelled := func(change model.Change) bool {
		return change.Before != nil && change.After != nil && podsDiffer(change)
	}
	for _, name := range distinct(clustersOf(pass, policyAltered), holding(pass, "NetworkPolicy", clustersOf(pass, relabelled))) {
		before, after := clusterPolicies.Get(pass, atBase(pass, name)), clusterPolicies.Get(pass, atHead(pass, name))
		for _, pod := range stayingPods(pass, name) {
			for _, d := range []netpol.Direction{netpol.Ingress, netpol.Egress} {
				restricting := before.Isolating(pod.before, d, selector.Yes)
				if len(restricting) == 0 || slices.ContainsFunc(before.Allowing(pod.before, d), allowsAll) || len(after.Unmodelled(pod.after)) > 0 {
					continue
				}
				// A policy that stays and is joined by one that allows all was opened on purpose.
				remaining := after.Isolating(pod.after, d, selector.Maybe)
				stays := slices.ContainsFunc(remaining, func(p netpol.Policy) bool {
					return slices.ContainsFunc(restricting, func(was netpol.Policy) bool { return was.ID == p.ID })
				})
				if len(remaining) == 0 || !stays && slices.ContainsFunc(after.Allowing(pod.after, d), allowsAll) {
					pass.Report(lostIsolation(pod, d, restricting[0], pass.Head.Cluster(name).Get(restricting[0].ID)))
					break
				}
			}
		}
	}
}

func allowsAll(rule netpol.Rule) bool { return len(rule.Peers) == 0 && len(rule.Ports) == 0 }

// stayingPods includes those of charts that are out of reach, whose labels are unknown.
func stayingPods(pass *rules.Pass, name string) []staying {
	base, head := pass.Base.Cluster(name), pass.Head.Cluster(name)
	var pods []staying
	for _, pod := range clusterPods.Get(pass, atHead(pass, name)) {
		for _, was := range selector.Pods(base.Get(pod.Workload.ID)) {
			pods = append(pods, staying{named(pod.Workload), was, pod})
		}
	}
	for _, u := range head.Unseen("Deployment") {
		if u.Owner != nil && u.Namespace != "" && u.Status() == unit.StatusSkipped && slices.ContainsFunc(base.Units(), func(was *unit.Unit) bool { return was.ID == u.ID }) {
			pod := selector.Pod{Namespace: u.Namespace, Labels: selector.Labels{selector.Unknown: selector.Unknown}}
			pods = append(pods, staying{"the pods of " + named(u.Owner), pod, pod})
		}
	}
	return pods
}

// lostIsolation takes the policy as base had it, and as head has it if it stays.
func lostIsolation(pod staying, d netpol.Direction, was netpol.Policy, now *object.Object) model.Problem {
	cause, at := named(was.Object)+" is removed, and no other policy restricts "+pod.name, model.Object(was.Object).AtBase()
	if now != nil {
		cause, at = named(now)+" no longer restricts "+pod.name+", and no other policy does", model.Field(netpol.Policy{Object: now}.Selector())
		if !(netpol.Policy{Object: now}).Governs(d) {
			at = model.Field(now.Get("spec", "policyTypes"))
		}
	}
	outcome := "Any pod of the cluster will be able to reach those pods, on every port."
	if d == netpol.Egress {
		outcome = "Those pods will be able to connect to any address."
	}
	return model.Problem{
		Message: fmt.Sprintf("%s. %s", cause, outcome),
		At:      at, Also: labelsOf(pod.after), Key: pod.name, Group: "namespace " + was.Namespace,
	}
}
