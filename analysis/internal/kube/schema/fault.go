package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Fault is one reason why the API server would refuse an object, or drop a part of it.
type Fault struct {
	// At need not exist.
	At object.Node
	// Text finishes a sentence that starts with the field's name. It never holds a Secret's value.
	Text string
	// Code tells apart the faults of one field, whatever its value.
	Code string
	// Also lists the other fields that take part.
	Also []object.Node
	// Defect says which appliers refuse it.
	Defect unit.Defect
	// Leaves is why the object is refused even by an applier that drops this field, if it is.
	Leaves *Fault
	// Dropped is set for a field that the kind does not have, which a lenient client loses silently.
	Dropped bool
	Doubt   Doubt
	// Value is the value that was meant, if there is only one likely reading.
	Value any
	// MeantPaths lists where the field could have been meant to go.
	MeantPaths []object.Path
	// Misspelt is set for an unknown field whose name is a typo away from a known one.
	Misspelt bool
	// Copies lists two equal items of a list, of which either can go.
	Copies []object.Node

	// misshapen is set for an unknown field or a wrong type. It hides the broken constraints that follow from it.
	misshapen bool
}

// Missing reports whether the fault is a required field that is left out or empty.
func (f Fault) Missing() bool { return f.Code == "required" }

// Misshapen reports whether the field has a wrong name or type, which no other field could make right.
func (f Fault) Misshapen() bool { return f.misshapen }

// Slip reports whether an unknown field is a known one that is misspelt or misplaced.
func (f Fault) Slip() bool { return f.Misspelt || len(f.MeantPaths) > 0 }

// explains reports whether another fault only follows from this one's wrong name or type.
func (f Fault) explains(other Fault) bool {
	paths := append([]object.Path{f.At.Path()}, f.MeantPaths...)
	isNear := func(n object.Node) bool { return slices.ContainsFunc(paths, n.Path().Overlaps) }
	return f.misshapen && !other.misshapen && (isNear(other.At) || slices.ContainsFunc(other.Also, isNear))
}

// Doubt says why a fault might not be one in the real cluster.
type Doubt int

// The doubts.
const (
	Certain Doubt = iota
	// OtherRelease means that another version of Kubernetes accepts it.
	OtherRelease
	// OtherSchema means that the cluster's definition of the kind could differ from the one that was at hand.
	OtherSchema
	// NewerRelease means that the cluster's Kubernetes is newer than our schemas, and may have it.
	NewerRelease
	// OlderSchema means that the definition comes from a snapshot, and may have gained it since.
	OlderSchema
	// OtherOperator means that some versions or settings of the kind's operator accept it.
	OtherOperator
)

// checker gathers the faults of one object.
type checker struct {
	release Release
	faults  []Fault
	// fitting is set while an unknown field is tried in another place.
	fitting bool
	// custom is set for a custom resource, and bundled when its schema is one of ours.
	custom, bundled bool
}

// fail records a broken constraint, unless it rests on a value that is unknown.
func (c *checker) fail(at object.Node, format string, args ...any) {
	c.add(Fault{At: at, Code: format, Text: fmt.Sprintf(format, args...)})
}

// conflict is fail for a constraint between two fields.
func (c *checker) conflict(at, other object.Node, format string, args ...any) {
	c.add(Fault{At: at, Also: []object.Node{other}, Code: format, Text: fmt.Sprintf(format, args...)})
}

func (c *checker) add(fault Fault) {
	if fault.At.AllKnown() && !slices.ContainsFunc(fault.Also, func(n object.Node) bool { return !n.AllKnown() }) {
		c.faults = append(c.faults, fault)
	}
}

// result returns the faults in a stable order, without those that only follow from a fault of shape.
func (c *checker) result() []Fault {
	misshapen := slices.DeleteFunc(slices.Clone(c.faults), func(f Fault) bool { return !f.misshapen })
	faults := slices.DeleteFunc(slices.Clone(c.faults), func(f Fault) bool {
		return saidAlready(f, c.faults) || slices.ContainsFunc(misshapen, func(m Fault) bool { return m.explains(f) })
	})
	order := func(a, b Fault) int {
		return cmp.Or(strings.Compare(a.At.Path().String(), b.At.Path().String()), strings.Compare(a.Code, b.Code))
	}
	slices.SortStableFunc(faults, order)
	return slices.CompactFunc(faults, func(a, b Fault) bool { return order(a, b) == 0 })
}
