package discover

import (
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Controller is a GitOps tool, such as Argo CD. It can also be a Placer, an Includer, an
// InstallationReader and a SettingsReader.
// The package controllers has one file for each, and discovery knows none by name.
type Controller interface {
	unit.Planner
	Signs() Signs
}

// Signs is what can be told of a controller's use from files alone.
type Signs struct {
	// Marks are the texts by which a scan finds its owners, with the word scan.Owners, and what they look up.
	Marks []scan.Mark
	// LookUps gives, for a kind that its plans look up, the word that a unit must mention to be rendered for
	// the answer. For any other kind, that word is the kind.
	LookUps map[string]string
	// Bootstrap lists the files, relative to a folder, which show that the controller was installed from there.
	Bootstrap []string
	// Filters lists the names of the files that can change what any unit reads.
	Filters []string
	// Installed is the word that Marks give to the files which may install the controller itself.
	Installed string
	// Reader reads the controller's marks on an object whose applier git does not show.
	Reader unit.ObjectReader
	// Configured is the word that Marks give to the files which may configure it.
	Configured string
}

// Placer is a Controller that tells a root's cluster from the owners in it.
type Placer interface {
	// Place returns false if none of the owners is one that it goes by.
	Place(Site) (Placement, bool)
}

// Includer is a Controller that applies whole folders which no owner in git names.
type Includer interface {
	// Include returns false unless the root lies in such a folder. It is asked before any Placer.
	Include(Site) (Placement, bool)
}

// Placement is a root's cluster, and why.
type Placement struct {
	// Cluster is its key, and Name is what people call it, if that differs.
	Cluster, Name string
	// Standalone is set when nothing is known of what else the cluster holds.
	Standalone bool
	Evidence   string
}

// Site is a root whose cluster is to be decided, with what the pass has found so far.
type Site struct {
	Dir    string
	Owners []*object.Object
	// OwnCluster is the name of a cluster that holds only this root.
	OwnCluster string
	// Certain is set when the configuration, a plugin or a bootstrap file shows that the root is in use.
	Certain bool
	// Placed counts the roots that this Placer has placed before.
	Placed int

	builder *builder
}

// Environment returns the folder at or above the root that names an environment, or "".
func (s Site) Environment() string { return s.builder.environmentOf(s.Dir) }

// NameApartFrom names the root's cluster, and that of the root which has an owner of the same identity, after the
// folders in which their paths differ. It returns the first name, or "".
func (s Site) NameApartFrom(cluster string, owner object.ID) string {
	return s.builder.nameApart(s.Dir, s.builder.graph.byOwner[ownerKey{cluster, owner}])
}

// Taken reports whether there is a cluster of that name already, here or at base.
func (s Site) Taken(cluster string) bool {
	return s.builder.graph.clusters[cluster] != nil || s.builder.baseHasCluster(cluster)
}

// Followed reports whether a cluster has an owner with that identity already.
func (s Site) Followed(cluster string, owner object.ID) bool {
	return s.builder.followed[ownerKey{cluster, owner}]
}

// ClusterOf returns the cluster of a folder of manifests that is a root and holds an owner of that kind, or "".
func (s Site) ClusterOf(dir string, kind unit.Kind) string {
	folder := s.builder.graph.byID[string(unit.KindManifests)+"/"+dir]
	isItsOwner := func(n *Node) bool { return n.parent == folder && n.Kind == kind }
	if folder == nil || !slices.ContainsFunc(folder.cluster.nodes, isItsOwner) {
		return ""
	}
	return folder.Cluster
}

// Marks lists the marks of all the controllers, for scan.OpenCache.
func Marks(controllers []Controller) (marks []scan.Mark) {
	for _, controller := range controllers {
		marks = append(marks, controller.Signs().Marks...)
	}
	return marks
}

// controllerOf returns the controller that plans an object, or nil if the object is no owner.
func (o Options) controllerOf(owner *object.Object) Controller {
	if position := o.positionOfController(owner); position >= 0 {
		return o.Controllers[position]
	}
	return nil
}

func (o Options) positionOfController(owner *object.Object) int {
	return slices.IndexFunc(o.Controllers, func(controller Controller) bool {
		return slices.Contains(controller.Owners(), object.ID{Group: owner.Group, Kind: owner.Kind})
	})
}

func (o Options) ownersAmong(objects []*object.Object) []*object.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(one *object.Object) bool { return o.controllerOf(one) == nil })
}

// unknownApplier is that of a unit which has no owner. A chart is taken to be upgraded as a release, which prunes.
func (o Options) unknownApplier(kind unit.Kind) unit.Applier {
	tools := unit.AnyTool{unit.HelmMarks{UpgradesCRDs: true}}
	for _, controller := range o.Controllers {
		if reader := controller.Signs().Reader; reader != nil {
			tools = append(tools, reader)
		}
	}
	return unit.Applier{Deletion: unit.Deletion{Prunes: kind == unit.KindHelm}, Readers: []unit.ObjectReader{tools}}
}

func (o Options) isFilter(file string) bool {
	return slices.ContainsFunc(o.Controllers, func(controller Controller) bool {
		return slices.Contains(controller.Signs().Filters, path.Base(file))
	})
}
