package rollout

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// place is one namespace of one cluster. Where git does not show its name, only the objects of one unit
// are known to share it.
type place struct{ cluster, namespace, unit string }

func placeOf(o *object.Object) place {
	if o.Namespace == "" || object.HasPlaceholder(o.Namespace) {
		return place{o.Cluster, o.Namespace, o.Unit}
	}
	return place{cluster: o.Cluster, namespace: o.Namespace}
}

type identity struct {
	place
	object.ID
}

func identityOf(o *object.Object) identity { return identity{placeOf(o), o.ID} }

// survey looks at the namespaces in which a change touches what a rule is about.
type survey struct {
	pass   *rules.Pass
	places []place
	// changes holds the changes that matter, in each of the places.
	changes map[place][]model.Change
	changed map[identity]bool
	lists   map[listKey]map[place][]*object.Object
}

type listKey struct {
	cluster, kind string
	everywhere    bool
}

func newSurvey(pass *rules.Pass, matters func(model.Change) bool) *survey {
	s := &survey{
		pass: pass, changes: map[place][]model.Change{}, changed: map[identity]bool{},
		lists: map[listKey]map[place][]*object.Object{},
	}
	for _, change := range pass.Changes {
		o := change.Either()
		if o.ClusterScoped() || !matters(change) {
			continue
		}
		at := placeOf(o)
		if s.changes[at] == nil {
			s.places = append(s.places, at)
		}
		s.changes[at], s.changed[identityOf(o)] = append(s.changes[at], change), true
	}
	return s
}

func (s *survey) isChanged(o *object.Object) bool { return s.changed[identityOf(o)] }

// inSight lists the objects that the reached units hold, or that the repository's own files name.
// It fetches no chart, and so comes before all.
func (s *survey) inSight(at place, kinds ...string) []*object.Object { return s.list(at, kinds, false) }

// all lists the objects of some kinds that are applied in a place.
func (s *survey) all(at place, kinds ...string) []*object.Object { return s.list(at, kinds, true) }

func (s *survey) list(at place, kinds []string, everywhere bool) (objects []*object.Object) {
	for _, kind := range kinds {
		key := listKey{at.cluster, kind, everywhere}
		if s.lists[key] == nil {
			s.lists[key] = s.index(key)
		}
		objects = append(objects, s.lists[key][at]...)
	}
	return objects
}

func (s *survey) index(key listKey) map[place][]*object.Object {
	var found []*object.Object
	if cluster := s.pass.Head.Cluster(key.cluster); key.everywhere {
		found = cluster.List(key.kind)
	} else {
		found = cluster.Declared(key.kind)
		for _, sides := range s.pass.Units {
			if sides.After != nil && sides.After.Cluster == key.cluster {
				found = append(found, sides.After.Objects...)
			}
		}
	}
	index, seen := map[place][]*object.Object{}, map[identity]bool{}
	for _, o := range found {
		if id := identityOf(o); o.Kind == key.kind && !seen[id] && s.pass.Runs(o) {
			seen[id], index[id.place] = true, append(index[id.place], o)
		}
	}
	return index
}

// workloadKinds lists what scaling.Workloads reads.
var workloadKinds = slices.Concat(scaling.WorkloadKinds, scaling.AutoscalerKinds)

func isWorkload(o *object.Object) bool {
	return slices.Contains(scaling.WorkloadKinds, o.Kind) &&
		(o.PodTemplate().Exists() || scaling.WorkloadRef(o).Exists())
}

// rescales reports whether a change alters how many pods a workload has, or how they are replaced.
func rescales(change model.Change) bool {
	if o := change.Either(); !isWorkload(o) {
		return slices.Contains(scaling.AutoscalerKinds, o.Kind) &&
			slices.ContainsFunc(scaling.RangeFields, change.Touches)
	}
	return touchesSpec(change, "replicas", "strategy", "updateStrategy", "paused", "suspend", "workloadRef")
}

func touchesSpec(change model.Change, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return change.Touches(object.Keys("spec", key)) })
}

// altersPod reports whether a workload's pod template differs in what some patterns find, as in Node.Find.
func altersPod(change model.Change, patterns ...string) bool {
	if !isWorkload(change.Either()) {
		return false
	}
	read := func(o *object.Object) string {
		var text strings.Builder
		for _, pattern := range patterns {
			for _, n := range o.PodTemplate().Find(pattern) {
				text.WriteString(pattern + string(n.JSON()))
			}
		}
		return text.String()
	}
	return change.Before == nil || change.After == nil || read(change.Before) != read(change.After)
}

// countFields lists the fields that decide how many pods a workload has.
func countFields(w scaling.Workload) []model.Subject {
	fields := []model.Subject{model.Field(w.Get("spec", "replicas"))}
	for _, path := range scaling.RangeFields {
		if n := w.Autoscaler.Root().At(path); n.Exists() {
			fields = append(fields, model.Field(n))
		}
	}
	return fields
}

// workloadsWith lists the workloads in sight whose pod template has something. Most changes touch only workloads
// that lack it, and then nothing is looked up.
func (s *survey) workloadsWith(at place, has func(template object.Node) bool) []scaling.Workload {
	if !slices.ContainsFunc(s.changes[at], func(change model.Change) bool {
		template := change.Either().PodTemplate()
		return !template.Exists() || has(template)
	}) {
		return nil
	}
	return slices.DeleteFunc(scaling.Workloads(s.inSight(at, workloadKinds...)...), func(w scaling.Workload) bool {
		return !has(w.Template)
	})
}
