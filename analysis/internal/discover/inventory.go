package discover

import (
	"context"
	"slices"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/memo"
)

// cluster is the units that land on one Kubernetes cluster. It implements model.Inventory.
type cluster struct {
	workspace  *workspace
	config     config.Cluster
	standalone bool
	nodes      []*Node

	// defined is the part of served that the CRDs in git give.
	served, defined func() servedAPIs
	kinds           memo.Map[string, *kindIndex]
	// lookups is what controllers have looked up while the graph was built.
	lookups lookupIndex
	// argoSecrets holds the snapshot's, and shown those of them that a controller was given.
	argoSecrets func() []*object.Object
	shown       map[object.ID]bool
	secrets     func() []*object.Object
	all         func() []*object.Object
}

// kindIndex is all that a cluster holds of one kind.
type kindIndex struct {
	objects []*object.Object
	byName  map[string][]*object.Object
	unseen  []*unit.Rendered
	holders []*unit.Rendered
}

// servedAPIs is what the configuration and the cluster's CRDs add to a chart's Capabilities.
type servedAPIs struct {
	apis []string
	// incomplete is set when a unit that could hold a CRD did not render.
	incomplete bool
}

func (w *workspace) newCluster(name string, standalone bool) *cluster {
	c := &cluster{workspace: w, config: w.clusterConfig(name), standalone: standalone, lookups: newLookupIndex()}
	c.shown, c.secrets = map[object.ID]bool{}, sync.OnceValue(c.findDeclaredSecrets)
	c.served, c.defined = sync.OnceValue(c.findServedAPIs), sync.OnceValue(c.findDefinedAPIs)
	c.argoSecrets = sync.OnceValue(func() []*object.Object { return c.Snapshot().ArgoSecrets() })
	c.all = sync.OnceValue(c.renderAll)
	return c
}

// Config implements model.Inventory.
func (c *cluster) Config() config.Cluster { return c.config }

// Standalone implements model.Inventory.
func (c *cluster) Standalone() bool { return c.standalone }

// Units implements model.Inventory.
func (c *cluster) Units() []*unit.Unit {
	units := make([]*unit.Unit, len(c.nodes))
	for i, n := range c.nodes {
		units[i] = n.Unit
	}
	return units
}

// List implements model.Inventory.
func (c *cluster) List(kinds ...string) []*object.Object {
	var objects []*object.Object
	for _, kind := range kinds {
		objects = append(objects, c.index(kind).objects...)
	}
	return objects
}

// All implements model.Inventory.
func (c *cluster) All() []*object.Object { return c.all() }

func (c *cluster) renderAll() (objects []*object.Object) {
	RenderAll(c.nodes)
	for _, n := range c.nodes {
		objects = append(objects, n.Rendered().Objects...)
	}
	return objects
}

// Workloads implements model.Inventory.
func (c *cluster) Workloads() []*object.Object { return c.List(c.workspace.Catalog().Workloads()...) }

// Declared implements model.Inventory.
func (c *cluster) Declared(kind string) []*object.Object {
	var objects []*object.Object
	for _, n := range c.nodes {
		if n.mentions(kind) {
			objects = append(objects, n.Rendered().Objects...)
		}
	}
	return slices.DeleteFunc(objects, func(o *object.Object) bool { return o.Kind != kind })
}

// Get implements model.Inventory.
func (c *cluster) Get(id object.ID) *object.Object {
	return pick(c.index(id.Kind).byName[id.Name], id)
}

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
func (c *cluster) Unseen(kinds ...string) []*unit.Rendered {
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

// Holders implements model.Inventory.
func (c *cluster) Holders(kind string) []*unit.Rendered { return c.index(kind).holders }

func (c *cluster) index(kind string) *kindIndex {
	// It cannot fail, since nothing cancels the wait.
	index, _ := c.kinds.Get(context.Background(), kind, func() (*kindIndex, error) { return c.buildIndex(kind), nil })
	return index
}

func (c *cluster) buildIndex(kind string) *kindIndex {
	index := &kindIndex{byName: map[string][]*object.Object{}}
	holders := c.holders(kind)
	RenderAll(holders)
	for _, n := range holders {
		rendered := n.Rendered()
		index.holders = append(index.holders, rendered)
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
func (c *cluster) holders(kind string) []*Node {
	return slices.DeleteFunc(slices.Clone(c.nodes), func(n *Node) bool {
		return !n.expanded && !n.remote && len(n.closures) > 0 && !n.mentions(kind, scan.AnyKind)
	})
}

func (c *cluster) findServedAPIs() servedAPIs {
	served := c.defined()
	served.apis = slices.Concat(served.apis, c.withoutRemovedAPIs(c.config.APIVersions))
	slices.Sort(served.apis)
	served.apis = slices.Compact(served.apis)
	return served
}

func (c *cluster) findDefinedAPIs() (served servedAPIs) {
	holders := c.holders(crdKind)
	renderAllBare(holders)
	for _, n := range holders {
		served.incomplete = served.incomplete || n.bare().Stop != nil
		served.apis = append(served.apis, definedAPIs(n.bare())...)
	}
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
