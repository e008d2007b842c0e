package nearmiss

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/config/spelling"
)

// resembling lists the pods of a side that a selection misses by one thing, with the best evidence that there is.
// A slip of the pen speaks for itself. Anything less counts only where git shows all pods.
func (f *Finder) resembling(side Side, s Selection) []selector.Pod {
	g, home := s.Group, s.Group.Home()
	if pods := side.inResemblingNamespaces(g); len(pods) > 0 {
		return pods
	}
	scope := g
	scope.Pods = nil
	var slips, akin []selector.Pod
	for _, pod := range side.Members(scope, selector.Yes) {
		faults := side.faults(g, pod)
		if len(faults) != 1 {
			continue
		}
		switch r := faults[0].Requirement; {
		case isSlipOn(r, pod.Labels) && f.sight(pod.Namespace, nil) != Hidden:
			slips = append(slips, pod)
		case isAkin(r, pod) && (s.Rule == nil || side.Selects(s.Policy, pod) == selector.No):
			akin = append(akin, pod)
		}
	}
	switch {
	case len(slips) > 0 || home == "" || !g.Pods.Demand() || f.sight(home, g.Pods) != Fully:
		return slips
	case len(akin) > 0:
		return akin
	}
	// The labels are right, and the namespace is forgotten or wrong.
	elsewhere := side.Members(netpol.Group{Spread: true, Pods: g.Pods}, selector.Yes)
	if slices.ContainsFunc(elsewhere, func(pod selector.Pod) bool { return pod.Namespace != elsewhere[0].Namespace }) {
		return nil
	}
	return slices.Clone(elsewhere)
}

// inResemblingNamespaces finds pods in the namespaces that a group misses by a slip, or by asking for their name under
// a label that they lack. It finds none if git shows a namespace that the group has.
func (side Side) inResemblingNamespaces(g netpol.Group) (pods []selector.Pod) {
	if !g.Spread || !g.Namespaces.Demand() ||
		len(side.Members(netpol.Group{Spread: true, Namespaces: g.Namespaces}, selector.Yes)) > 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(side.namespaces)) {
		if g.Spans(name, side.Labels) != selector.No {
			return nil
		}
		faults := side.faults(g, netpol.Assumed(name, g.Pods))
		if len(faults) != 1 {
			continue
		}
		if value, _ := faults[0].Only(); value == name || isSlipOn(faults[0].Requirement, side.Labels(name)) {
			pods = append(pods, netpol.Assumed(name, g.Pods))
		}
	}
	return pods
}

// isSlipOn reports whether a requirement misspells the key or the value of a label.
func isSlipOn(r selector.Requirement, labels selector.Labels) bool {
	wanted, only := r.Only()
	for key, value := range labels {
		if only && ((key == r.Key && isSlip(wanted, value)) || (value == wanted && isSlip(r.Key, key))) {
			return true
		}
	}
	return false
}

// isSlip reports whether two names differ only in case and separators, or by a slip in one word. Names that differ
// in a number or in a short word, such as "team-a" and "team-b", are siblings.
func isSlip(written, meant string) bool {
	a, b := words(written), words(meant)
	if strings.Join(a, "") == strings.Join(b, "") {
		return len(a) > 0
	}
	if len(a) != len(b) {
		return false
	}
	slips := 0
	for i := range a {
		if a[i] == b[i] {
			continue
		}
		if strings.ContainsFunc(a[i]+b[i], unicode.IsDigit) ||
			(spelling.Nearest(a[i], b[i:i+1]) == "" && spelling.Nearest(b[i], a[i:i+1]) == "") {
			return false
		}
		slips++
	}
	return slips == 1
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_./", r) })
}

// nameKeys are the labels that charts give a workload's name under, the most telling first.
var nameKeys = []string{"app.kubernetes.io/name", "app", "k8s-app", "name", "app.kubernetes.io/instance", "release"}

// isAkin reports whether a requirement calls a pod by another of its names, or by a part of the label's value.
func isAkin(r selector.Requirement, pod selector.Pod) bool {
	wanted, only := r.Only()
	value, has := pod.Labels[r.Key]
	isPart := has && strings.Contains("-"+value+"-", "-"+wanted+"-")
	isName := wanted == pod.Workload.Name && (slices.Contains(nameKeys, r.Key) || r.Key == netpol.ServiceAccountLabel)
	return only && wanted != "" && (isPart || isName || otherKey(r, pod.Labels) != "")
}

// otherKey returns the label that has the value which a requirement looks for under a like key, or "".
func otherKey(r selector.Requirement, labels selector.Labels) string {
	wanted, only := r.Only()
	for _, key := range append(slices.Clone(nameKeys), slices.Sorted(maps.Keys(labels))...) {
		if value, has := labels[key]; !only || !has || value != wanted {
			continue
		}
		if key == selector.NameLabel || path.Base(key) == path.Base(r.Key) || isSlip(r.Key, key) ||
			(slices.Contains(nameKeys, key) && slices.Contains(nameKeys, r.Key)) {
			return key
		}
	}
	return ""
}
