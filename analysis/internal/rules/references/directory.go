package references

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// search is one run of dangling-reference. It indexes what it looks up, since a change can ask many times.
type search struct {
	*rules.Pass
	shelves   map[shelfKey]*shelf
	referring map[inCluster]map[string][]reference.Reference
	// lost holds what base provided and the change takes away, by cluster and kind.
	lost map[inCluster]*shelf
	// added holds what head provides and base's changed objects did not, by unit.
	added   map[string][]reference.Provision
	changed map[*object.Object]bool
	sight   map[string]sight
	// written and established keep the answers of inFiles and isEstablished.
	written     map[string][]*object.Object
	established map[object.ID]bool
}

// shelfKey names a kind in a cluster or, if unit is set, in one unit.
type shelfKey struct {
	side                model.Revision
	cluster, unit, kind string
}

// shelf is the provisions of one kind.
type shelf struct {
	all, patterns []reference.Provision
	byName        map[string][]reference.Provision
}

func newShelf() *shelf { return &shelf{byName: map[string][]reference.Provision{}} }

func (s *shelf) add(p reference.Provision) {
	if s.all = append(s.all, p); p.IsPattern() {
		s.patterns = append(s.patterns, p)
	} else {
		s.byName[p.Name] = append(s.byName[p.Name], p)
	}
}

func (s *shelf) providing(target object.ID) []reference.Provision {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(s.byName[target.Name], s.patterns), func(p reference.Provision) bool {
		return !p.Provides(target)
	})
}

func newSearch(pass *rules.Pass) *search {
	s := &search{
		Pass: pass, shelves: map[shelfKey]*shelf{}, referring: map[inCluster]map[string][]reference.Reference{},
		lost: map[inCluster]*shelf{}, added: map[string][]reference.Provision{}, sight: map[string]sight{},
		written: map[string][]*object.Object{}, established: map[object.ID]bool{},
		changed: map[*object.Object]bool{},
	}
	for _, change := range pass.Changes {
		s.changed[change.After] = true
		for _, p := range onlyProvidedBy(change.Before, change.After) {
			key := inCluster{p.By.Cluster, p.Kind}
			if s.lost[key] == nil {
				s.lost[key] = newShelf()
			}
			s.lost[key].add(p)
		}
		for _, p := range onlyProvidedBy(change.After, change.Before) {
			s.added[p.By.Unit] = append(s.added[p.By.Unit], p)
		}
	}
	return s
}

// onlyProvidedBy lists what one version of an object provides, and the other does not.
func onlyProvidedBy(o, other *object.Object) []reference.Provision {
	if o == nil {
		return nil
	}
	kept := map[object.ID]bool{}
	if other != nil {
		for _, p := range reference.Provided(other) {
			kept[p.ID] = true
		}
	}
	return slices.DeleteFunc(reference.Provided(o), func(p reference.Provision) bool { return kept[p.ID] })
}

func (s *search) shelf(key shelfKey) *shelf {
	if s.shelves[key] != nil {
		return s.shelves[key]
	}
	var objects []*object.Object
	if key.unit == "" {
		kinds := append([]string{key.kind}, key.side.Catalog().Makers(key.kind)...)
		objects = key.side.Cluster(key.cluster).List(slices.Compact(slices.Sorted(slices.Values(kinds)))...)
	} else if own := key.side.Unit(key.unit); own != nil {
		objects = own.Objects
	}
	found := newShelf()
	for _, o := range objects {
		if o.Kind == key.kind {
			found.add(reference.Provision{ID: o.ID, By: o})
		}
		for _, made := range reference.Made(o, key.kind) {
			found.add(made)
		}
	}
	s.shelves[key] = found
	return found
}

// providers lists what provides a target. The referrer's own unit comes first, which spares rendering the others.
func (s *search) providers(side model.Revision, referrer *object.Object, target object.ID) []reference.Provision {
	own := s.shelf(shelfKey{side: side, unit: referrer.Unit, kind: target.Kind})
	if found := own.providing(target); len(found) > 0 {
		return found
	}
	return s.shelf(shelfKey{side: side, cluster: referrer.Cluster, kind: target.Kind}).providing(target)
}

// ofKind lists all that head provides of a kind, apart from what stands for many names.
func (s *search) ofKind(cluster string, kind object.ID) []reference.Provision {
	all := s.shelf(shelfKey{side: s.Head, cluster: cluster, kind: kind.Kind}).all
	return slices.DeleteFunc(slices.Clone(all), func(p reference.Provision) bool {
		return p.Group != kind.Group || p.IsPattern()
	})
}

// referencesTo lists head's references to something.
func (s *search) referencesTo(p reference.Provision) (found []reference.Reference) {
	key := inCluster{p.By.Cluster, p.Kind}
	if s.referring[key] == nil {
		s.referring[key] = map[string][]reference.Reference{}
		for _, referrer := range s.Head.Cluster(p.By.Cluster).List(s.Head.Catalog().Referrers(p.Kind)...) {
			for _, ref := range reference.From(referrer) {
				s.referring[key][ref.Target.Name] = append(s.referring[key][ref.Target.Name], ref)
			}
		}
	}
	found = slices.Clone(s.referring[key][p.Name])
	if p.IsPattern() {
		for _, named := range s.referring[key] {
			found = append(found, named...)
		}
	}
	return slices.DeleteFunc(found, func(ref reference.Reference) bool { return !p.Provides(ref.Target) })
}

// offers lists the keys or ports of something, if git shows them all.
func offers(p reference.Provision) (names []string, complete bool) {
	if p.Made != nil || !p.Is("", "Service") {
		return p.Keys()
	}
	ports := p.By.Get("spec", "ports")
	for _, field := range ports.Find("[].port|name") {
		names = append(names, field.Scalar())
	}
	return names, len(names) > 0 && ports.AllKnown() && p.By.Get("spec", "type").Str() != "ExternalName"
}
