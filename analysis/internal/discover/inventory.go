package discover

import (
	"cmp"
	"slices"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// Cluster is the units that land on one Kubernetes cluster. It implements model.Inventory.
type Cluster struct {
	graph      *Graph
	config     config.Cluster
	standalone bool
	nodes      []*Node

	served func() servedAPIs
	kinds  sync.Map // kind → func() *kindIndex
	// known is what controllers have looked up while the graph was built.
	known lookupIndex
}

// kindIndex is all that a cluster holds of one kind.
type kindIndex struct {
	objects []*object.Object
	byName  map[string][]*object.Object
	unseen  []*unit.Rendered
}

// servedAPIs is what the configuration and the cluster's CRDs add to a chart's Capabilities.
type servedAPIs struct {
	apis []string
	// incomplete is set when a unit that could hold a CRD did not render.
	incomplete bool
}

func (g *Graph) newCluster(name string, standalone bool) *Cluster {
	c := &Cluster{graph: g, config: g.clusterConfig(name), standalone: standalone}
	c.served = sync.OnceValue(c.findServedAPIs)
	return c
}

func (g *Graph) clusterConfig(name string) config.Cluster {
	settings := g.options.Config.Cluster(name)
	settings.KubernetesVersion = cmp.Or(settings.KubernetesVersion, g.versions.of(name), config.DefaultKubernetesVersion)
	return settings
}

// Config implements model.Inventory.
func (c *Cluster) Config() config.Cluster { return c.config }

// Standalone implements model.Inventory.
func (c *Cluster) Standalone() bool { return c.standalone }

// Units implements model.Inventory.
func (c *Cluster) Units() []*unit.Unit {
	units := make([]*unit.Unit, len(c.nodes))
	for i, n := range c.nodes {
		units[i] = n.Unit
	}
	return units
}

// List implements model.Inventory.
func (c *Cluster) List(kinds ...string) []*object.Object {
	var objects []*object.Object
	for _, kind := range kinds {
		objects = append(objects, c.index(kind).objects...)
	}
	return objects
}

// Declared implements model.Inventory.
func (c *Cluster) Declared(kind string) []*object.Object {
	var objects []*object.Object
	for _, n := range c.nodes {
		if n.mentions(kind) {
			objects = append(objects, slices.DeleteFunc(slices.Clone(n.Rendered().Objects), func(o *object.Object) bool { return o.Kind != kind })...)
		}
	}
	return objects
}

// Get implements model.Inventory.
func (c *Cluster) Get(id object.ID) *object.Object { return pick(c.index(id.Kind).byName[id.Name], id) }

// pick returns the object with that identity or, failing that, one for which either side names no namespace.
func pick(named []*object.Object, id object.ID) (loose *object.Object) {
	for _, o := range named {
		if o.ID == id {
			return o
		}
		if loose == nil && o.Group == id.Group && (o.Namespace == "" || id.Namespace == "") {
			loose = o
		}
	}
	return loose
}

// Unseen implements model.Inventory.
func (c *Cluster) Unseen(kinds ...string) []*unit.Rendered {
	var unseen []*unit.Rendered
	for _, kind := range kinds {
		for _, u := range c.index(kind).unseen {
			if !slices.Contains(unseen, u) {
				unseen = append(unseen, u)
			}
		}
	}
	return unseen
}

func (c *Cluster) index(kind string) *kindIndex {
	build, known := c.kinds.Load(kind)
	if !known {
		build, _ = c.kinds.LoadOrStore(kind, sync.OnceValue(func() *kindIndex { return c.buildIndex(kind) }))
	}
	return build.(func() *kindIndex)()
}

func (c *Cluster) buildIndex(kind string) *kindIndex {
	index := &kindIndex{byName: map[string][]*object.Object{}}
	holders := c.holders(kind)
	Each(holders, func(n *Node) { n.Rendered() })
	for _, n := range holders {
		rendered := n.Rendered()
		if rendered.Stop != nil {
			index.unseen = append(index.unseen, rendered)
		}
		for _, o := range rendered.Objects {
			if o.Kind == kind {
				index.objects, index.byName[o.Name] = append(index.objects, o), append(index.byName[o.Name], o)
			}
		}
	}
	return index
}

// holders lists the units that could hold a kind, themselves or through owners that are not known.
func (c *Cluster) holders(kind string) []*Node {
	return slices.DeleteFunc(slices.Clone(c.nodes), func(n *Node) bool {
		return !n.expanded && !n.remote && len(n.closures) > 0 && !n.mentions(kind, scan.AnyKind)
	})
}

func (c *Cluster) findServedAPIs() servedAPIs {
	served := servedAPIs{apis: slices.Clone(c.config.APIVersions)}
	holders := c.holders(crdKind)
	Each(holders, func(n *Node) { n.bare() })
	for _, n := range holders {
		served.incomplete = served.incomplete || n.bare().Stop != nil
		served.apis = append(served.apis, definedAPIs(n.bare())...)
	}
	slices.Sort(served.apis)
	served.apis = slices.Compact(served.apis)
	return served
}

const crdKind = "CustomResourceDefinition"

// definedAPIs lists what a result's CRDs serve, as "group/version" and "group/version/Kind".
func definedAPIs(result *unit.Result) []string {
	var apis []string
	for _, o := range result.Objects {
		if o.Kind != crdKind {
			continue
		}
		spec := o.Get("spec")
		for _, version := range append(spec.Find("versions[].name"), spec.Find("version")...) {
			api := spec.Get("group").Str() + "/" + version.Str()
			apis = append(apis, api, api+"/"+spec.Get("names", "kind").Str())
		}
	}
	return apis
}

// Tree implements model.Revision.
func (g *Graph) Tree() *tree.Tree { return g.files }

// HasOwners implements model.Revision.
func (g *Graph) HasOwners() bool {
	return slices.ContainsFunc(g.nodes, func(n *Node) bool { return n.Owner != nil })
}

// Cluster implements model.Revision.
func (g *Graph) Cluster(name string) model.Inventory { return g.cluster(name) }

func (g *Graph) cluster(name string) *Cluster {
	if c := g.clusters[name]; c != nil {
		return c
	}
	return g.newCluster(name, true)
}

// Unit implements model.Revision.
func (g *Graph) Unit(id string) *unit.Rendered {
	if n := g.byID[id]; n != nil {
		return n.Rendered()
	}
	return nil
}

// Readers implements model.Revision. A unit that stopped counts if it could have gone on to read the file.
func (g *Graph) Readers(path string) []*unit.Rendered {
	touches := scan.Touching([]string{path})
	able := slices.DeleteFunc(slices.Clone(g.nodes), func(n *Node) bool { return !n.Generator && !touches(n.closures) })
	Each(able, func(n *Node) { n.Rendered() })
	var readers []*unit.Rendered
	for _, n := range able {
		if rendered := n.Rendered(); rendered.Stop != nil && !n.Generator || g.hasRead(rendered.Result, path) {
			readers = append(readers, rendered)
		}
	}
	return readers
}

func (g *Graph) hasRead(result *unit.Result, path string) bool {
	return slices.ContainsFunc(result.Reads, func(read unit.Read) bool {
		if read.Op != unit.ReadFile || !read.Source.Local() {
			return false
		}
		resolved, _ := g.files.Resolve(read.Path)
		return read.Path == path || resolved == path
	})
}

// FilesNaming implements model.Revision.
func (g *Graph) FilesNaming(kind string) []string {
	return slices.DeleteFunc(g.scanner.FilesNaming(kind), func(file string) bool { return naming.ArchiveAbove(file) != "" || g.options.Config.Ignores(file) })
}

// Render implements model.Revision.
func (g *Graph) Render(cluster string, spec unit.Spec) *unit.Result {
	c := g.cluster(cluster)
	return c.complete(spec, g.render(spec, c.config.APIVersions, true), true)
}

// Open implements model.Revision.
func (g *Graph) Open(source unit.Source) (tree.FS, error) {
	files, err := g.options.Renderer.Open(g.ctx, g.files, source)
	if err != nil {
		return nil, err
	}
	return files, nil
}

// Secrets implements redact.Side.
func (g *Graph) Secrets() (values, makers []string) { return g.scanner.Secrets() }
