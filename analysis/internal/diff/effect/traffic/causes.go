package traffic

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// causes lists the changes to a workload's policies, to itself, and to the peers that it gains or loses.
func (c *cluster) causes(w *workload, d netpol.Direction, policies [2][]*netpol.Policy, o outcome) []model.Cause {
	var causes []model.Cause
	seen := map[*object.Object]bool{}
	add := func(changed *object.Object, fields []object.Path, whole bool) {
		if (whole || len(fields) > 0) && !seen[changed] {
			seen[changed], causes = true, append(causes, model.Cause{Object: changed, Fields: fields})
		}
	}
	for _, policy := range slices.Concat(policies[base], policies[head]) {
		if change, changed := c.policies[policy.ID]; changed {
			add(change.Either(), policyFields(change, d), change.Before == nil || change.After == nil)
		}
	}
	addNamespace := func(name string) {
		for _, r := range c.namespaces[name] {
			if r.before.Object == nil {
				add(r.changed, nil, true)
			} else {
				add(r.changed, c.selectedFields(r), false)
			}
		}
	}
	reselected := !slices.EqualFunc(policies[base], policies[head], func(p, q *netpol.Policy) bool {
		return p.ID == q.ID && p.Subjects.String() == q.Subjects.String()
	})
	if change := c.step.workloads[w.pods[head].Workload.ID]; change.Before != nil && change.After != nil {
		fields := rewiring(change)
		if reselected {
			fields = append(fields, w.relabelled...)
		}
		add(change.After, fields, false)
	}
	byNamespace := func(p *netpol.Policy) bool { return len(p.Subjects.Namespaces) > 0 }
	if reselected && slices.ContainsFunc(slices.Concat(policies[base], policies[head]), byNamespace) {
		addNamespace(w.pods[head].Namespace)
	}
	for _, p := range o.peers {
		namespace := p.pods.Namespace
		if p.workload != nil {
			pod := p.workload.pods[head]
			namespace = pod.Namespace
			add(pod.Workload, p.workload.relabelled, false)
		}
		addNamespace(namespace)
	}
	return causes
}

// policyFields lists the changed fields of a policy that bear on a direction.
func policyFields(change model.Change, d netpol.Direction) []object.Path {
	return slices.DeleteFunc(slices.Clone(change.Fields), func(field object.Path) bool { return !d.Concerns(field) })
}

// certainty is lower where a policy could apply that git does not show, or that is not modelled.
func (c *cluster) certainty(w *workload, d netpol.Direction, policies [2][]*netpol.Policy, o outcome) model.Certainty {
	certainty := model.Certain
	for _, s := range sides {
		pod, network := w.pods[s], c.networks[s]
		if o.doubt || (pod.Namespace != "" && c.unseen[pod.Namespace]) || len(network.Unmodelled(pod)) > 0 ||
			len(network.Selecting(pod, d, selector.Maybe)) > len(policies[s]) {
			return model.Possible
		}
		for _, policy := range policies[s] {
			certainty = min(certainty, c.deletions[policy.ID])
		}
	}
	return certainty
}
