package netpol

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Filter is what all policies together do to one pod's traffic in one direction. It errs on the open side, so that
// what it drops is surely dropped.
type Filter struct {
	// Isolating is a policy by which all is dropped that no rule allows. It is nil if there is none for certain,
	// or if a policy that is not modelled could allow more.
	Isolating *Policy
	// Allow has the rules that could apply, and Deny those that surely do.
	Allow, Deny []Rule

	labels NamespaceLabels
}

// Filter gathers the rules for a pod.
func (n *Network) Filter(pod selector.Pod, d Direction) Filter {
	f := Filter{labels: n.Labels}
	for _, p := range n.Selecting(pod, d, selector.Maybe) {
		f.Allow = append(f.Allow, p.In(d).Allow...)
		if n.Selects(p, pod) == selector.Yes {
			f.Deny = append(f.Deny, p.In(d).Deny...)
			if f.Isolating == nil && p.In(d).Isolates {
				f.Isolating = p
			}
		}
	}
	if len(n.Unmodelled(pod)) > 0 {
		f.Isolating = nil
	}
	return f
}

// AllowsAll reports whether a rule lets every peer through, on every port.
func (f Filter) AllowsAll() bool { return slices.ContainsFunc(f.Allow, Rule.IsForAll) }

// Allows reports whether a rule could let a peer through on a port. The zero port stands for any.
func (f Filter) Allows(peer selector.Pod, port Port) bool {
	return slices.ContainsFunc(f.Allow, func(r Rule) bool {
		return (port == Port{} || r.Covers(port) != selector.No) && r.Picks(peer, f.labels) != selector.No
	})
}

// Denies returns a policy with a rule that surely denies a peer a port, or nil.
func (f Filter) Denies(peer selector.Pod, port Port) *object.Object {
	for _, r := range f.Deny {
		if r.Covers(port) == selector.Yes && r.Picks(peer, f.labels) == selector.Yes {
			return r.Object
		}
	}
	return nil
}

// Drops returns a policy that surely keeps a peer from a port, or nil. The zero port stands for all.
func (f Filter) Drops(peer selector.Pod, port Port) *object.Object {
	if denying := f.Denies(peer, port); denying != nil {
		return denying
	}
	if f.Isolating == nil || f.Allows(peer, port) {
		return nil
	}
	return f.Isolating.Object
}

// Closes returns a policy that surely keeps every peer from a port, or nil.
func (f Filter) Closes(port Port) *object.Object {
	for _, r := range f.Deny {
		if len(r.Peers) == 0 && r.Covers(port) == selector.Yes {
			return r.Object
		}
	}
	if f.Isolating == nil || slices.ContainsFunc(f.Allow, func(r Rule) bool { return r.Covers(port) != selector.No }) {
		return nil
	}
	return f.Isolating.Object
}
