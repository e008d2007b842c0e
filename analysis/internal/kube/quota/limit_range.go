package quota

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Refusal is one reason why admission refuses a pod or a claim.
type Refusal struct {
	// At is the field of the pod or claim, and need not exist. By is that of the LimitRange or the quota.
	At, By object.Node
	// Text is a clause, as in "container `app` has no `cpu` limit".
	Text string
	// Curable is set when a default or a sidecar that git does not show could mend it.
	Curable bool
}

func itemsOf(ranges []*object.Object, ofType string) (items []object.Node) {
	for _, limitRange := range ranges {
		for _, item := range limitRange.Get("spec", "limits").Items() {
			if item.Get("type").Str() == ofType {
				items = append(items, item)
			}
		}
	}
	return items
}

// defaultsOf returns what a LimitRange gives a container. The server makes missing defaults from its bounds.
func defaultsOf(item object.Node) (amounts, bool) {
	known := true
	read := func(key string) corev1.ResourceList {
		list, shown := listOf(item.Get(key))
		known = known && shown
		return list
	}
	limit := over(read("max"), read("default"))
	request := over(read("min"), limit, read("defaultRequest"))
	return amounts{requests: request, limits: limit}, known
}

// Outside lists why the LimitRanges refuse the pod.
func (p Pod) Outside(ranges []*object.Object) (refusals []Refusal) {
	for _, item := range itemsOf(ranges, "Container") {
		for _, c := range p.containers {
			refusals = slices.Concat(refusals, c.asker().outside(item), c.asker().aboveDefault(item))
		}
	}
	for _, item := range itemsOf(ranges, "Pod") {
		total := amounts{requests: p.total(requests), limits: p.total(limits)}
		for _, refusal := range (asker{"the pod", total, p.Template.Get("spec", "resources")}).outside(item) {
			path := refusal.By.Path()
			refusal.At = p.Template.Get("spec", "containers")
			refusal.Curable = refusal.Curable || path[len(path)-2].Key != "max"
			refusals = append(refusals, refusal)
		}
	}
	return refusals
}

// ClaimsOutside lists why the LimitRanges refuse a claim, or those that a StatefulSet makes.
func ClaimsOutside(o *object.Object, ranges []*object.Object) (refusals []Refusal) {
	for _, claim := range claimsOf(o) {
		size, known := listOf(claim.Get("spec", "resources", requests))
		if !known || len(size) == 0 {
			continue
		}
		asker := asker{"claim `" + claim.Get("metadata", "name").Str() + "`", amounts{requests: size},
			claim.Get("spec", "resources")}
		for _, item := range itemsOf(ranges, "PersistentVolumeClaim") {
			// A claim needs no limit.
			refusals = append(refusals, slices.DeleteFunc(asker.outside(item), func(r Refusal) bool {
				return r.Curable
			})...)
		}
	}
	return refusals
}

// asker is a container, a pod or a claim.
type asker struct {
	title string
	amounts
	resources object.Node
}

func (c container) asker() asker {
	return asker{"container `" + c.Get("name").Str() + "`", c.amounts, c.Get("resources")}
}

var nouns = map[string]string{requests: "request", limits: "limit"}

// bounds lists, for each end of a range, the side that must be set and the sign of an amount that is beyond it.
var bounds = []struct {
	key, needs, beyond string
	sign               int
}{{"min", requests, "below the minimum", -1}, {"max", limits, "above the maximum", 1}}

func (a asker) outside(item object.Node) (refusals []Refusal) {
	for _, bound := range bounds {
		ends, _ := listOf(item.Get(bound.key))
		for _, name := range slices.Sorted(maps.Keys(ends)) {
			end, by := ends[name], item.Get(bound.key, string(name))
			for _, side := range []string{limits, requests} {
				at := a.resources.Get(side, string(name))
				if amount, set := a.amounts[side][name]; set && amount.Cmp(end) == bound.sign {
					refusals = append(refusals, Refusal{At: at, By: by, Text: fmt.Sprintf(
						"the `%s` %s of %s is %s, %s of %s", name, nouns[side], a.title, &amount, bound.beyond, &end)})
				} else if !set && side == bound.needs {
					refusals = append(refusals, Refusal{At: at, By: by, Curable: true, Text: a.lacks(side, name)})
				}
			}
		}
	}
	return append(refusals, a.beyondRatio(item.Get("maxLimitRequestRatio"))...)
}

func (a asker) lacks(side string, name corev1.ResourceName) string {
	return fmt.Sprintf("%s has no `%s` %s", a.title, name, nouns[side])
}

func (a asker) beyondRatio(written object.Node) (refusals []Refusal) {
	ratios, _ := listOf(written)
	for _, name := range slices.Sorted(maps.Keys(ratios)) {
		ratio, request, limit := ratios[name], a.amounts[requests][name], a.amounts[limits][name]
		refusal := Refusal{At: a.resources.Get(limits, string(name)), By: written.Get(string(name))}
		switch {
		case limit.IsZero():
			refusal.Text, refusal.Curable = a.lacks(limits, name), true
		case request.IsZero():
			refusal.Text, refusal.Curable = a.lacks(requests, name), true
		case float64(limit.MilliValue())/float64(request.MilliValue())*1000 > float64(ratio.MilliValue()):
			refusal.Text = fmt.Sprintf("the `%s` limit of %s is %s, more than %s times its request of %s",
				name, a.title, &limit, refusal.By.Scalar(), &request)
		default:
			continue
		}
		refusals = append(refusals, refusal)
	}
	return refusals
}

// aboveDefault finds the requests that are above the limit which the range fills in, and so make the pod invalid.
// Where that limit is the range's maximum, outside says so.
func (a asker) aboveDefault(item object.Node) (refusals []Refusal) {
	for name, by := range item.Get("default").Fields() {
		request, limit := a.amounts[requests][corev1.ResourceName(name)], a.amounts[limits][corev1.ResourceName(name)]
		if !a.resources.Get(limits, name).Written() && request.Cmp(limit) > 0 {
			refusals = append(refusals, Refusal{At: a.resources.Get(requests, name), By: by, Text: fmt.Sprintf(
				"the `%s` request of %s is %s, above the limit of %s that it gets by default",
				name, a.title, &request, &limit)})
		}
	}
	return refusals
}
