package rules

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/report"
)

// Problem is what a rule reports. It knows nothing of lines, Markdown or forges.
type Problem struct {
	// Severity is the rule's if it is empty.
	Severity report.Severity
	// Message says in a sentence or two what will happen in the cluster. Backticks mark names.
	Message string
	// At is what is wrong or harmed. The cause is traced from there.
	At Subject
	// Also lists the other parties. If the change touched one of them and not At, that is the cause.
	Also []Subject
	// Key tells apart problems of one rule at one subject. It must not depend on the side or on line numbers.
	Key string
	// Group joins a rule's problems into one finding, wherever they are. Problems with one cause are joined anyway.
	Group string
	// Fixes lists candidates, best first. The first that proves itself is offered.
	Fixes []Fix
	// New is set when the rule has seen that base did not have the problem, although its unit did not render there.
	New bool
	// Evident is set when a changed file shows the problem by itself, whatever any other file holds.
	Evident bool
	// OnChange is set when the cause is the change to At's file as a whole, so that there is no line to search for.
	OnChange bool
}

// Subject is an object's field, a values key, a place in a file, or a unit.
type Subject struct {
	// Unit is the id of the unit, and is empty only for a file that no unit reads.
	Unit string
	// Base is set when the subject exists only at base.
	Base bool

	Object *object.Object
	// Field is a field of Object, a key of Layer, or a field of the YAML in File. It need not exist.
	Field object.Path

	// Release is set for a values key. Layer is where it is written, or nil for the chart's own values.yaml.
	Release *unit.Release
	Layer   *unit.Layer

	File string
	// Line is 0 for the whole file, or when Field says where.
	Line int
}

// Field is a field of an object at head.
func Field(node object.Node) Subject {
	return Subject{Unit: node.Object.Unit, Object: node.Object, Field: node.Path()}
}

// Object is a whole object at head.
func Object(o *object.Object) Subject { return Subject{Unit: o.Unit, Object: o} }

// AtBase marks a subject that the change removed.
func (s Subject) AtBase() Subject {
	s.Base = true
	return s
}

// Value is a key in one layer of a release's values.
func Value(unitID string, release *unit.Release, layer *unit.Layer, key object.Path) Subject {
	return Subject{Unit: unitID, Release: release, Layer: layer, Field: key}
}

// Line is a line of a file at head.
func Line(unitID, file string, line int) Subject {
	return Subject{Unit: unitID, File: file, Line: line}
}

// Unit is a unit at head, which stands for its owner if it has one.
func Unit(u *unit.Unit) Subject { return Subject{Unit: u.ID, Object: u.Owner} }

// Fix is a wanted change, in the terms of the subjects. It is turned into edits of the source that they trace to.
type Fix struct {
	Title string
	Edits []Edit
}

// Op is a kind of edit.
type Op int

// The kinds of edit.
const (
	// Set gives the field Value, and makes the maps above it if it must.
	Set Op = iota
	// Move takes the field's value to the path To in the same object or values. That covers renaming a key.
	Move
	// Delete removes the field or list item; for a line of a file, that line.
	Delete
	// Append adds Value to the list, and makes the list if it must.
	Append
	// Replace swaps the text Old for New in the field's value as it is written, or in the line of a file.
	Replace
)

// Edit is one wanted change.
type Edit struct {
	Op Op
	At Subject
	// Value holds JSON types, as an object does.
	Value    any
	To       object.Path
	Old, New string
}

// FixBy is the usual list of candidates: one fix.
func FixBy(title string, edits ...Edit) []Fix { return []Fix{{Title: title, Edits: edits}} }

// Found is a problem that head has and base did not. Later stages mark it, and none drops it.
type Found struct {
	Problem
	Rule    *Rule
	Cluster string
	// Member identifies it by rule, cluster, subject and key, in any review of any tree.
	Member string
	// Unproven is set while the problem may be old, since its unit did not render at base.
	Unproven bool

	// Cause is where it is shown, and On the object that it is about, if any. Locating sets both.
	Cause Place
	On    *report.ObjectRef

	// Ruling is set by the judge.
	Ruling
}

// Ruling is what the judge makes of one problem.
type Ruling struct {
	// Silenced is set when the configuration silences it, and Silence says why.
	Silenced bool
	Silence  string
	// Yields is set when another rule says the same better, and stops as much.
	Yields   bool
	Blocking bool
}

// Place is a range of lines on one side.
type Place struct {
	Path        string
	Side        report.Side
	First, Last int
}

// Overlaps reports whether two places share a line.
func (p Place) Overlaps(other Place) bool {
	return p.Path == other.Path && p.Side == other.Side && p.First <= other.Last && other.First <= p.Last
}

// Fingerprint is a short name for what its parts identify.
func Fingerprint(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:4])
}
