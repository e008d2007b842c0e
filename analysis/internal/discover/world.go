package discover

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
	"github.com/leadline-bot/leadline/config"
)

// proposal is an owner with its plan and the look-ups that the plan rests on. It implements unit.World.
type proposal struct {
	pass   *pass
	holder *Node
	owner  *object.Object

	plan    unit.Plan
	lookups []lookup
	// found lists the objects that it asked for by name, and branches those that were taken to be the target.
	found    []*object.Object
	branches []string
}

// question asks for one object, or for all of a kind if the name is empty.
type question struct {
	cluster *Cluster
	id      object.ID
	// word is what a unit must mention to be rendered for the answer.
	word string
}

// lookup is a question with a digest of its answer, which is 0 when nothing was found.
type lookup struct {
	question
	answer uint64
}

// refresh plans the owner, unless the plan it has still holds.
func (w *proposal) refresh() {
	stale := func(asked lookup) bool { return digest(w.pass.answer(asked.question)) != asked.answer }
	if w.plan.Spec != nil && !slices.ContainsFunc(w.lookups, stale) {
		return
	}
	defer func() {
		if crash := recover(); crash != nil {
			w.plan.Spec = unit.Stopping(unit.Crashed("reading "+w.owner.String(), fmt.Sprint(crash)))
		}
	}()
	w.lookups, w.found, w.branches = nil, nil, nil
	w.plan = w.pass.controllerOf(w.owner).Plan(w, w.owner)
}

func (w *proposal) missed() bool {
	return slices.ContainsFunc(w.lookups, func(asked lookup) bool { return asked.answer == 0 && asked.id.Name != "" })
}

func (w *proposal) Cluster() config.Cluster  { return w.holder.cluster.config }
func (w *proposal) Config() config.Repo      { return w.pass.options.Config }
func (w *proposal) Plugins() []config.Plugin { return w.pass.options.Plugins }

func (w *proposal) Destination(name string) config.Cluster {
	return w.pass.clusterConfig(w.pass.destinationName(w.holder, name))
}

func (w *proposal) Open(source unit.Source) (tree.FS, error) { return w.pass.Open(source) }

func (w *proposal) Locate(address unit.Address) (unit.Source, string) {
	source, root := w.pass.addresses.locate(w.pass.files, address, w.owner, w.holder.parent == nil)
	branch := strings.TrimPrefix(cmp.Or(address.Branch, address.Revision), "refs/heads/")
	if source.Local() && branch != "" && branch != "HEAD" && !strings.HasPrefix(address.URL, "oci://") {
		w.branches = append(w.branches, branch)
	}
	return source, root
}

func (w *proposal) Find(id object.ID) *object.Object {
	if id.Name == "" {
		return nil
	}
	if found := w.ask(id); len(found) > 0 {
		w.found = append(w.found, found[0])
		return found[0]
	}
	return nil
}

func (w *proposal) List(group, kind string) []*object.Object {
	return w.ask(object.ID{Group: group, Kind: kind})
}

func (w *proposal) ask(id object.ID) []*object.Object {
	q := question{cluster: w.holder.cluster, id: id, word: id.Kind}
	if w.owner.Group == "argoproj.io" && id.Kind == "Secret" {
		q.word = scan.ArgoSecrets
	}
	found := w.pass.answer(q)
	w.lookups = append(w.lookups, lookup{q, digest(found)})
	return found
}

func (w *proposal) Anywhere(group, kind string) []*object.Object {
	p := w.pass
	objects, known := p.anywhere[kind]
	if !known {
		for _, file := range p.FilesNaming(kind) {
			objects = append(objects, p.render(manifests.Spec{Files: []string{file}}, nil, false).Objects...)
		}
		p.anywhere[kind] = objects
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o *object.Object) bool { return !o.Is(group, kind) })
}

// answer takes what this pass has not rendered yet from the pass before.
func (p *pass) answer(q question) []*object.Object {
	found := q.cluster.lookUp(q)
	if p.earlier == nil || p.earlier.clusters[q.cluster.config.Name] == nil || len(found) > 0 && q.id.Name != "" {
		return found
	}
	for _, o := range p.earlier.clusters[q.cluster.config.Name].lookUp(q) {
		if !slices.ContainsFunc(found, func(known *object.Object) bool { return known.ID == o.ID }) {
			found = append(found, o)
		}
	}
	return found
}

// lookedUpTooEarly reports whether a plan rests on an answer that the finished graph does not give.
func (p *pass) lookedUpTooEarly() bool {
	for asked := range p.lookups {
		if digest(asked.cluster.lookUp(asked.question)) != asked.answer {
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

// lookupIndex holds the objects of the units that were rendered for discovery.
type lookupIndex struct {
	// opened counts, for each word, the cluster's units that were considered.
	opened  map[string]int
	indexed map[*Node]bool
	byKind  map[string][]*object.Object
	byName  map[[2]string][]*object.Object
}

// lookUp renders further units only when those that discovery rendered anyway lack the answer.
func (c *Cluster) lookUp(q question) []*object.Object {
	c.open("", func(n *Node) bool { return n.expanded })
	find := func() *object.Object { return pick(c.known.byName[[2]string{q.id.Kind, q.id.Name}], q.id) }
	if q.id.Name == "" || find() == nil {
		c.open(q.word, func(n *Node) bool { return !n.remote && n.filesMention(q.word) })
	}
	if q.id.Name == "" {
		return slices.DeleteFunc(slices.Clone(c.known.byKind[q.id.Kind]), func(o *object.Object) bool { return o.Group != q.id.Group })
	}
	if found := find(); found != nil {
		return []*object.Object{found}
	}
	return nil
}

func (c *Cluster) open(word string, wanted func(*Node) bool) {
	index := &c.known
	if index.indexed == nil {
		index.indexed, index.byKind, index.byName = map[*Node]bool{}, map[string][]*object.Object{}, map[[2]string][]*object.Object{}
	}
	if index.opened == nil {
		index.opened = map[string]int{}
	}
	if index.opened[word] == len(c.nodes) {
		return
	}
	fresh := slices.DeleteFunc(slices.Clone(c.nodes[index.opened[word]:]), func(n *Node) bool { return index.indexed[n] || !wanted(n) })
	index.opened[word] = len(c.nodes)
	Each(fresh, func(n *Node) { n.bare() })
	for _, n := range fresh {
		index.indexed[n] = true
		for _, o := range n.placed(n.bare().Objects) {
			name := [2]string{o.Kind, o.Name}
			if !slices.ContainsFunc(index.byName[name], func(known *object.Object) bool { return known.ID == o.ID }) {
				index.byKind[o.Kind], index.byName[name] = append(index.byKind[o.Kind], o), append(index.byName[name], o)
			}
		}
	}
}
