package unit

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Defect is a kind of fault, as far as appliers tell faults apart.
type Defect int

// The defects.
const (
	// Invalid is what the API server refuses however it is sent.
	Invalid Defect = iota
	// UnknownField is one that the kind does not have, and UnknownNull the same with null for a value.
	UnknownField
	UnknownNull
	// OpaqueField is an unknown one in a part of the object that the server decodes with no schema.
	OpaqueField
	// UnservedField is one that a newer Kubernetes has, and the applier's Go types too.
	UnservedField
	// RepeatedItem is a list item with the key of an earlier one, and NullItem a null in a list that has keys.
	RepeatedItem
	NullItem
	// MergedItem is a repeated item that validation refuses, in an update whose patch makes one item of the two.
	MergedItem
	// KeptKey is a required key that an update takes out of a Secret's stringData, and so not out of its data.
	KeptKey
	// KeptAddress is a Service with no ports, in an update of one that is headless and stays so.
	KeptAddress
	// NullField is a null in a field of a custom resource that is not nullable.
	NullField
	// OddLabel is a label of the object itself whose value is no string.
	OddLabel
	// Overflow is a number that needs more than its field's 32 bits.
	Overflow
	// LeftoverDefault is a default in the running object that the new version cannot stand beside.
	// StickyDefault is one that client-side apply leaves there too.
	LeftoverDefault
	StickyDefault
	// RepeatedText is a map key twice in an object, or an object twice in a unit.
	RepeatedText
)

// Outcome is what becomes of an object with a defect.
type Outcome int

// The outcomes.
const (
	Refused Outcome = iota
	// Stripped means that the object is applied without what was written.
	Stripped
	Taken
	// Unsettled means that one way to apply refuses it and another does not, and git does not show which is used.
	Unsettled
)

// outcomes has a defect's outcome for each way in which an object reaches the API server.
type outcomes struct {
	clientSide, serverSide Outcome
	// typed is server-side apply after the object has passed through its Go type.
	typed Outcome
	// strictReplace asks the server to refuse unknown fields, which replace does not.
	replace, strictReplace Outcome
}

// refusals is what each applier refuses. TestAppliersRefuseWhatWeSay holds it against the real programs.
var refusals = map[Defect]outcomes{
	Invalid:         {Refused, Refused, Refused, Refused, Refused},
	UnknownField:    {Stripped, Refused, Stripped, Stripped, Refused},
	UnknownNull:     {Taken, Refused, Taken, Taken, Refused},
	OpaqueField:     {Stripped, Stripped, Stripped, Stripped, Stripped},
	UnservedField:   {Stripped, Refused, Refused, Stripped, Refused},
	RepeatedItem:    {Taken, Refused, Refused, Taken, Taken},
	NullItem:        {Taken, Refused, Taken, Taken, Taken},
	MergedItem:      {Stripped, Refused, Refused, Refused, Refused},
	KeptKey:         {Stripped, Stripped, Refused, Refused, Refused},
	KeptAddress:     {Stripped, Stripped, Stripped, Stripped, Stripped},
	NullField:       {Taken, Refused, Refused, Taken, Taken},
	OddLabel:        {Refused, Refused, Refused, Refused, Refused},
	Overflow:        {Refused, Stripped, Stripped, Refused, Refused},
	LeftoverDefault: {Taken, Refused, Refused, Taken, Taken},
	StickyDefault:   {Refused, Refused, Refused, Taken, Taken},
	RepeatedText:    {Taken, Taken, Taken, Taken, Taken},
}

// TypedRelease is the newest Kubernetes whose fields the Go types of a Typed applier are taken to have: that of
// Flux 2.8. A later Flux refuses a newer field that this one drops.
const TypedRelease = 35

// Delivery is how one object reaches the API server.
type Delivery struct {
	Approach
	// Typed is set when the object passes through its Go type, and Kustomized when it passes through Kustomize.
	Typed, Kustomized bool
	// Relabelled is set when the applier writes the object's labels anew, and loses them all if it cannot read one.
	Relabelled bool
	// Strict is set when a replacement asks the server to refuse unknown fields.
	Strict bool
}

// Delivery is how the applier sends an object that it handles in that way.
// builtIn says that the Kubernetes client library has a Go type for it.
func (a Applier) Delivery(o *object.Object, handling Handling, builtIn bool) Delivery {
	if !a.Known() {
		return Delivery{}
	}
	isRole := o.Kind == "Role" || o.Kind == "ClusterRole"
	// Helm gives a post renderer nothing from crds/, and only some versions give it the hooks.
	bypassesKustomize := a.Release && (handling.Hook || o.Origin.Template == "")
	return Delivery{
		Approach:   handling.Approach,
		Typed:      a.Typed && builtIn && !isRole,
		Kustomized: a.Kustomized && !bypassesKustomize,
		Relabelled: a.Typed && a.DryRunsAll,
		Strict:     handling.Method == Replace && a.Release && a.Helm == Helm{Major: 4, Known: true},
	}
}

// Outcome is what becomes of an object with that defect.
func (d Delivery) Outcome(defect Defect) Outcome {
	row := refusals[defect]
	switch {
	case defect == RepeatedText && d.Kustomized:
		return Refused
	case defect == OddLabel && d.Relabelled:
		return Stripped
	case (d.Method == EitherMethod || d.Assumed) && row.clientSide != row.serverSide:
		return Unsettled
	case d.Method == Replace && d.Strict:
		return row.strictReplace
	case d.Method == Replace:
		return row.replace
	case d.Method == ServerSide && d.Typed:
		return row.typed
	case d.Method == ServerSide:
		return row.serverSide
	}
	return row.clientSide
}

// ClientSide is the defect's outcome under client-side apply.
func (f Defect) ClientSide() Outcome { return refusals[f].clientSide }

// ServerSide is the defect's outcome under server-side apply.
func (f Defect) ServerSide() Outcome { return refusals[f].serverSide }

// Aftermath is OnRefusal as a sentence to put after another. It is empty when the applier is not known.
func (a Applier) Aftermath() string {
	if a.OnRefusal == "" {
		return ""
	}
	return " " + strings.ToUpper(a.OnRefusal[:1]) + a.OnRefusal[1:] + "."
}
