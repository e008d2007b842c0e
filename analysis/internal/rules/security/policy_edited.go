package security

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/engines"
)

// judgeEditedPolicies compiles the policies that the change adds or alters, and tries them on all that is in git.
func (r *policyRunner) judgeEditedPolicies(base *policySide) {
	head := readPolicySide(r.pass, r.pass.Head)
	r.checkRego(base, head)
	if r.pass.Audit {
		// Every policy has judged every object already.
		return
	}
	before, after := map[string][]*object.Object{}, map[string][]*object.Object{}
	for _, change := range r.pass.Changes {
		if o := change.Before; o != nil {
			before[o.Cluster] = append(before[o.Cluster], o)
		}
		if o := change.After; o != nil {
			after[o.Cluster] = append(after[o.Cluster], o)
		}
	}
	everywhere := slices.ContainsFunc(r.pass.Files, func(file string) bool {
		names := func(glob string) bool { return namesPolicyFile(glob, file) }
		return slices.ContainsFunc(r.pass.Config.Policies, names)
	}) || (head.conftest != nil && !samePolicy(base.conftest, head.conftest))
	harms := map[string]*policyHarm{}
	for _, cluster := range r.pass.Head.ClusterNames() {
		if everywhere || len(before[cluster])+len(after[cluster]) > 0 {
			edit := policyEdit{
				policyRunner: r, cluster: cluster,
				base: base.library(cluster, before[cluster]), head: head.library(cluster, after[cluster]),
			}
			edit.try(everywhere, harms)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(harms)) {
		r.pass.Report(harms[name].problem())
	}
}

// policyEdit is what the change does to the policies of one cluster.
type policyEdit struct {
	*policyRunner
	cluster    string
	base, head *policyLibrary
	// standing lists all that the cluster has at head. It is filled when a policy needs it.
	standing []submission
}

func (e *policyEdit) try(everywhere bool, harms map[string]*policyHarm) {
	touched := slices.Concat(e.base.changed, e.head.changed)
	isPart := func(o *object.Object) bool {
		return slices.ContainsFunc(engines.InCluster, func(engine *admission.Engine) bool { return engine.Reads(o) })
	}
	wantsTouched := func(p *admission.Policy) bool {
		isTouched := func(want admission.Want) bool { return slices.ContainsFunc(touched, want.Takes) }
		return slices.ContainsFunc(p.Wants, isTouched)
	}
	if !everywhere && !slices.ContainsFunc(touched, isPart) && !slices.ContainsFunc(e.base.policies(), wantsTouched) {
		return
	}
	for _, p := range e.head.policies() {
		old := e.formerly(p)
		if samePolicy(old, p) && !wantsTouched(p) {
			continue
		}
		if p.Inert {
			e.reportFault(old, p)
			continue
		}
		for _, one := range e.newlyRefused(old, p) {
			name := p.Engine + " " + p.Name
			if harms[name] == nil {
				harms[name] = &policyHarm{policy: p}
				harms[name].at, harms[name].also = e.placeOf(old, p)
			}
			// Mutators are matched outside a worker, so only those that are merged count.
			harms[name].add(one, e.doubt(e.base, p, one.submission))
		}
	}
}

// formerly returns the policy of base that p was, under its name or another, or nil.
func (e *policyEdit) formerly(p *admission.Policy) (renamed *admission.Policy) {
	var named *admission.Policy
	for _, old := range e.base.policies() {
		switch {
		case old.Engine != p.Engine:
		case len(p.Parts) == 0 || old.Parts[0].ID == p.Parts[0].ID:
			named = old
		case samePolicy(old, p) && old.Parts[0].Namespace == p.Parts[0].Namespace:
			renamed = old
		}
	}
	return cmp.Or(named, renamed)
}

// samePolicy reports whether two policies say the same. a can be nil.
func samePolicy(a, b *admission.Policy) bool {
	return a != nil && maps.Equal(a.Files, b.Files) && bytes.Equal(a.Settings, b.Settings) &&
		slices.EqualFunc(a.Parts, b.Parts, sameSpec)
}

func sameSpec(a, b *object.Object) bool {
	return bytes.Equal(a.Get("spec").JSON(), b.Get("spec").JSON())
}

// newlyRefused lists what a policy treats more gravely than its old form did.
func (e *policyEdit) newlyRefused(old, p *admission.Policy) []refused {
	if e.standing == nil {
		e.standing = e.allOfCluster()
	}
	found := e.refuse(e.head, p, e.standing)
	if old == nil {
		return found
	}
	var all []submission
	for _, one := range found {
		all = append(all, one.submission)
	}
	all = covered(old, all)
	was := map[*object.Object][]admission.Refusal{}
	for i, verdict := range e.verdicts(e.base, old, all) {
		was[all[i].after] = append(was[all[i].after], verdict.Refusals...)
	}
	for i, one := range found {
		found[i].refusals = slices.DeleteFunc(one.refusals, func(refusal admission.Refusal) bool {
			return slices.ContainsFunc(was[one.after], func(known admission.Refusal) bool {
				// All of conftest's rules are one policy, so each counts by itself.
				return known.Action >= refusal.Action && (len(p.Parts) > 0 || known.Check == refusal.Check)
			})
		})
	}
	return slices.DeleteFunc(found, func(one refused) bool { return len(one.refusals) == 0 })
}

// allOfCluster submits each object again, and for the first time those that the change adds.
func (e *policyEdit) allOfCluster() []submission {
	all, added := []submission{}, map[object.ID]bool{}
	for _, change := range e.pass.Changes {
		if change.Before == nil && change.After.Cluster == e.cluster {
			added[change.After.ID] = true
		}
	}
	for _, u := range e.head.inventory.Units() {
		rendered := e.pass.Head.Unit(u.ID)
		if rendered == nil {
			continue
		}
		if rendered.Stop != nil {
			e.note("A new or altered policy was not tried on the units that do not render.")
		}
		for _, o := range rendered.Objects {
			if added[o.ID] {
				all = append(all, submissions(nil, o)...)
			} else {
				all = append(all, submissions(o, o)...)
			}
		}
	}
	return all
}

// placeOf returns the part of a policy that the change wrote, and those that it removed or that the policy reads.
func (e *policyEdit) placeOf(old, p *admission.Policy) (at model.Subject, also []model.Subject) {
	if len(p.Parts) == 0 {
		return e.editedRego(p), nil
	}
	var was []*object.Object
	if old != nil {
		was = old.Parts
	}
	isNew := func(o *object.Object) bool {
		return !slices.ContainsFunc(was, func(part *object.Object) bool { return sameSpec(part, o) })
	}
	for _, part := range was {
		if !slices.ContainsFunc(p.Parts, func(o *object.Object) bool { return o.ID == part.ID }) && part.Unit != "" {
			also = append(also, model.Object(part).AtBase())
		}
	}
	for _, o := range e.head.supplied(p).Supplied {
		if o.Unit != "" {
			also = append(also, model.Object(o))
		}
	}
	// A policy that base had without a binding is new, while its own object is not.
	written := slices.IndexFunc(p.Parts, func(o *object.Object) bool {
		changed := func(c *object.Object) bool { return c.ID == o.ID }
		return isNew(o) &&
			(slices.ContainsFunc(e.head.changed, changed) || slices.Contains(e.pass.Files, o.Origin.Path))
	})
	return placeIn(p.Parts[max(written, 0)], nil), also
}

// placeIn is a field of a policy's object. That of a configured file has no unit.
func placeIn(o *object.Object, field object.Path) model.Subject {
	if o.Unit == "" {
		return model.Line("", o.Origin.Path, o.Origin.Line)
	}
	return model.Field(o.Root().At(field))
}

// reportFault reports code that the change keeps from compiling.
func (e *policyEdit) reportFault(old, p *admission.Policy) {
	fault := e.ask(e.cluster, engines.Question{Policy: p}).Fault
	if fault != nil && (old == nil || e.ask(e.cluster, engines.Question{Policy: old}).Fault == nil) {
		e.pass.Report(model.Problem{
			At: placeIn(p.Parts[0], fault.Field), Key: "compile",
			Message: fmt.Sprintf("%s will not enforce %s, whose Rego does not compile: %s, in its line %d.",
				p.Engine, p.Parts[0].Title(), oneLine(fault.Message), fault.Line),
		})
	}
}
