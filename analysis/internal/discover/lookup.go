package discover

import (
	"hash/maphash"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// query is a plan's question for one object, or for all of a kind if the name is empty.
type query struct {
	cluster *cluster
	id      object.ID
	// word is what a unit must mention to be rendered for the answer.
	word string
}

// lookup is a query with a digest of its answer, which is 0 when nothing was found.
type lookup struct {
	query
	answer uint64
}

// answer takes what this pass has not rendered yet from the pass before.
func (b *builder) answer(q query) []*object.Object {
	found := q.cluster.lookUp(q)
	complete := q.id.Name != "" && len(found) > 0
	if complete || b.previous == nil || b.previous.clusters[q.cluster.config.Name] == nil {
		return found
	}
	for _, o := range b.previous.clusters[q.cluster.config.Name].lookUp(q) {
		if !hasID(found, o.ID) {
			found = append(found, o)
		}
	}
	return found
}

func hasID(objects []*object.Object, id object.ID) bool {
	return slices.ContainsFunc(objects, func(o *object.Object) bool { return o.ID == id })
}

// lookedUpTooEarly reports whether a plan rests on an answer that the finished graph does not give.
func (b *builder) lookedUpTooEarly() bool {
	for asked := range b.lookups {
		if digest(asked.cluster.lookUp(asked.query)) != asked.answer {
			return true
		}
	}
	return false
}

var digestSeed = maphash.MakeSeed()

// digest does not depend on the order of the objects.
func digest(objects []*object.Object) (sum uint64) {
	for _, o := range objects {
		sum += maphash.Bytes(digestSeed, o.JSON)
	}
	return sum
}

// lookupIndex holds the objects of a cluster's units that were rendered for discovery.
type lookupIndex struct {
	// considered counts, for each word, how many of the cluster's units were looked at.
	considered map[string]int
	indexed    map[*Node]bool
	byKind     map[string][]*object.Object
	byName     map[kindAndName][]*object.Object
}

type kindAndName struct{ kind, name string }

func newLookupIndex() lookupIndex {
	return lookupIndex{
		considered: map[string]int{}, indexed: map[*Node]bool{},
		byKind: map[string][]*object.Object{}, byName: map[kindAndName][]*object.Object{},
	}
}

// lookUp renders further units only when those that discovery rendered anyway lack the answer.
func (c *cluster) lookUp(q query) []*object.Object {
	c.indexUnits("", func(n *Node) bool { return n.expanded })
	find := func() *object.Object { return pick(c.lookups.byName[kindAndName{q.id.Kind, q.id.Name}], q.id) }
	if q.id.Name == "" || find() == nil {
		c.indexUnits(q.word, func(n *Node) bool { return !n.remote && n.filesMention(q.word) })
	}
	if q.id.Name == "" {
		ofKind := slices.Clone(c.lookups.byKind[q.id.Kind])
		return slices.DeleteFunc(ofKind, func(o *object.Object) bool { return o.Group != q.id.Group })
	}
	if found := find(); found != nil {
		return []*object.Object{found}
	}
	return nil
}

// indexUnits renders and indexes the wanted ones of the units that came since it was last called for a word.
func (c *cluster) indexUnits(word string, wanted func(*Node) bool) {
	index := c.lookups
	if index.considered[word] == len(c.nodes) {
		return
	}
	added := slices.DeleteFunc(slices.Clone(c.nodes[index.considered[word]:]), func(n *Node) bool {
		return index.indexed[n] || !wanted(n)
	})
	index.considered[word] = len(c.nodes)
	renderAllBare(added)
	for _, n := range added {
		index.indexed[n] = true
		for _, o := range n.placed(n.bare().Objects) {
			if name := (kindAndName{o.Kind, o.Name}); !hasID(index.byName[name], o.ID) {
				index.byKind[o.Kind] = append(index.byKind[o.Kind], o)
				index.byName[name] = append(index.byName[name], o)
			}
		}
	}
}
