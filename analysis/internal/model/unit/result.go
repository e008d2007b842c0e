package unit

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Result is what comes of a render. It survives encoding/gob, so it holds no interface values.
type Result struct {
	// Objects is empty when Stop is set, unless Partial is too.
	Objects []*object.Object
	// Declared lists the owners that a tool's own file declares, as a helmfile does its releases. They are planned
	// like the owners among Objects, but reach no cluster, and so are neither compared nor judged.
	Declared []*object.Object
	// Stop says why the render did not finish.
	Stop *Stop
	// Partial means that Objects holds what builds without a part that is out of reach.
	Partial bool
	// Dropped lists what a partial build left out because it failed, which may be for want of that part.
	Dropped []Dropped
	// PassedOver lists the files of the tree under review in which something was not taken for a manifest.
	PassedOver []string
	// StandIns lists what the render made up or did without, because git does not show it.
	StandIns []StandIn
	// Clusters lists the clusters that an ApplicationSet was taken to have where git lists none, and LeftOut the
	// Applications that they did not get.
	Clusters []string
	LeftOut  []LeftOut
	// Wanted lists what the Applications of an ApplicationSet would read, where not all of them are known.
	Wanted []Wanted
	// Releases lists the Helm releases, also those whose chart is out of reach.
	Releases []Release
	// Notes says what the render left out or could not know.
	Notes []string
	// Selections lists the Kustomize patches, images and replicas entries that were tried, and what came of each.
	Selections []Selection
	// Variables lists the Flux variables that had no value.
	Variables []UndefinedVariable
	// Data is the answer of a spec that asks a question and renders no unit.
	Data []byte
	// Reads lists what the render read. The renderer sets it, not the spec.
	Reads []Read
}

// Status is the status of the unit with this result.
func (r *Result) Status() Status {
	if r.Stop == nil {
		return StatusRendered
	}
	return r.Stop.Status
}

// Sources lists the other sources that the render opened, or tried to.
func (r *Result) Sources() []Source {
	var sources []Source
	for _, read := range r.Reads {
		if read.Op == ReadOpen {
			sources = append(sources, read.Source)
		}
	}
	return sources
}

// Dropped is an entry of a kustomization that was left out.
type Dropped struct {
	Stop *Stop
	// File holds the entry's text: a patch's own file, or else the kustomization.
	File string
}

// Wanted is a path that an owner would read, as far as git shows it.
type Wanted struct {
	// URL is the repository's address, or empty if that is not known.
	URL string
	// Parts are the known pieces of the path. Any text can stand between them.
	Parts []string
	// Values is set for a values file. Anything else is a folder.
	Values   bool
	Optional bool
	// Literal is set when the owner writes the path out, with no parameter in it.
	Literal bool
	// Field is where the owner names it.
	Field object.Path
}

// Holds reports whether a file is the wanted one, or lies in the wanted folder.
func (w Wanted) Holds(file string) bool {
	rest, found := strings.CutPrefix(file, w.Parts[0])
	for i := 1; found && i < len(w.Parts); i++ {
		if i == len(w.Parts)-1 && w.Values {
			return strings.HasSuffix(rest, w.Parts[i])
		}
		if i == len(w.Parts)-1 {
			return strings.Contains(rest, w.Parts[i]+"/")
		}
		_, rest, found = strings.Cut(rest, w.Parts[i])
	}
	if w.Values {
		return found && rest == ""
	}
	return found && strings.HasPrefix(rest, "/")
}

// Selection is a Kustomize patch, or an entry of images or replicas.
type Selection struct {
	// File is the kustomization in the tree under review, or empty for an entry of the unit's owner.
	File string
	// Field leads to the entry in that file or owner.
	Field object.Path
	// Wanted says what it selects, as in "Deployment/shop".
	Wanted  string
	Matched bool
	// Patch is set for a patch. One that has no target names its object itself, and wants nothing.
	Patch bool
}

// UndefinedVariable is a Flux variable that nothing defines, in a field of an object.
type UndefinedVariable struct {
	// Name is empty when Flux refuses the syntax of the expression.
	Name string
	// Expression is what is written, as in "${NAME}".
	Expression string
	Object     object.ID
	Field      object.Path
}

// ReadOp is a way of reading a source.
type ReadOp uint8

// The ways of reading.
const (
	ReadFile ReadOp = iota
	ReadDir
	ReadStat
	// ReadOpen is the opening of a source other than the tree under review.
	ReadOpen
	// ReadAPIs is a call of Env.APIVersions.
	ReadAPIs
)

// Read is one thing that a render asked for. It says nothing of the answer.
type Read struct {
	Op     ReadOp
	Source Source
	Path   string
}
