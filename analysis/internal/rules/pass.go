package rules

import (
	"context"
	"iter"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

// Pass is what one rule sees of one change.
type Pass struct {
	Context    context.Context
	Base, Head Revision
	// Target is the true base, also when the two are swapped. Policy is read from it.
	Target Revision
	// Changes lists the changed objects.
	Changes []Change
	// Units lists the units that the change reaches.
	Units []UnitChange
	// Files lists the changed paths.
	Files []string
	// Coverage says, for each of them, how much was looked at.
	Coverage []CoveredFile
	Config   config.Repo
	// Offline is set when no connection may be opened.
	Offline bool
	// IsSelf reports whether an address is known to be this repository.
	IsSelf func(address string) bool
	// MayBeSelf also holds for an address that nothing tells from this repository.
	MayBeSelf func(address string) bool
	// RuleNames lists the ids and families that a configuration can name.
	RuleNames []string

	// Report takes a problem.
	Report func(Problem)
	// Unchecked names a kind for which no schema was found.
	Unchecked func(kind string)
	// Note tells the reader what the rule skipped or cut.
	Note func(text string)
}

// Change is an object that differs. Before is nil if it is added, and After if it is removed.
type Change struct {
	Before, After *object.Object
	// Fields lists the fields that differ, when both sides exist.
	Fields []object.Path
}

// Either is the object at head, or at base if it is removed.
func (c Change) Either() *object.Object {
	if c.After != nil {
		return c.After
	}
	return c.Before
}

// Touches reports whether the change alters a field, or something above or under it.
func (c Change) Touches(field object.Path) bool {
	return c.Before == nil || c.After == nil || slices.ContainsFunc(c.Fields, field.Overlaps)
}

// UnitChange is a reached unit. A side is nil where the unit does not exist.
type UnitChange struct {
	Before, After *unit.Rendered
}

// CoveredFile is a changed path with what came of looking at it.
type CoveredFile struct {
	report.Coverage
	// Stopped lists the units that would read it and did not render, as head has them.
	Stopped []UnitChange
	// Faults lists what the change broke that shows with no render: syntax, and names of what does not exist.
	Faults []*unit.Stop
}

// NewlyFails reports whether the unit fails at head, and did not fail in that way at base.
func (u UnitChange) NewlyFails() bool {
	if u.After == nil || u.After.Status() != report.StatusFailed {
		return false
	}
	return u.Before == nil || u.Before.Status() != report.StatusFailed || u.Before.Stop.Gist() != u.After.Stop.Gist()
}

// Changed yields head's added and modified objects, of the given kinds or of all.
func (p *Pass) Changed(kinds ...string) iter.Seq[*object.Object] {
	return func(yield func(*object.Object) bool) {
		for _, change := range p.Changes {
			if o := change.After; o != nil && (len(kinds) == 0 || slices.Contains(kinds, o.Kind)) && !yield(o) {
				return
			}
		}
	}
}

// Revision is one side of the change.
type Revision interface {
	Tree() *tree.Tree
	// HasOwners reports whether Argo CD or Flux installs any of the units.
	HasOwners() bool
	// Cluster returns a cluster's inventory, which is empty if the revision has no such cluster.
	Cluster(name string) Inventory
	// Unit renders the unit with that id, such as an object's Unit, or returns nil.
	Unit(id string) *unit.Rendered
	// Readers lists the units that read a file of the repository.
	Readers(path string) []*unit.Rendered
	// FilesNaming lists the manifests that name a kind, whether or not a unit reads them. Archives and test data are left out.
	FilesNaming(kind string) []string
	// Render renders any spec for a cluster, contained and cached like a unit. It is for what-if questions.
	Render(cluster string, spec unit.Spec) *unit.Result
	// Open returns a source's files.
	Open(unit.Source) (tree.FS, error)
}

// Inventory is all that one cluster holds. Its look-ups render units, so a rule first
// makes sure that a field it cares about has changed.
type Inventory interface {
	// Config is what the configuration says of the cluster, with its name and Kubernetes version filled in.
	Config() config.Cluster
	// Units lists the cluster's units without rendering them.
	Units() []*unit.Unit
	// List returns the objects of those kinds, in any group. It renders only the units that could hold one.
	List(kinds ...string) []*object.Object
	// Declared is List for a question that every review asks: it leaves out the units
	// whose files in the repository do not name the kind, and so fetches no remote chart for it.
	Declared(kind string) []*object.Object
	// Get returns the object with that identity, or nil.
	Get(id object.ID) *object.Object
	// Unseen lists the units that could hold one of those kinds and did not render. What they hold is unknown.
	Unseen(kinds ...string) []*unit.Rendered
	// Standalone is set when the cluster is one unit that nothing is known to install,
	// so that most of what surrounds it is unknown.
	Standalone() bool
}
