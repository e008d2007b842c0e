// Package admission runs the API server's own admission checks on an object: Pod Security and
// ValidatingAdmissionPolicies. It also has the words that every engine of policies shares.
package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Engine is one kind of policy. Only what Compile returns runs a policy's expressions, and that is done in a worker.
type Engine struct {
	Name string
	// Reads reports whether an object can be a part of one of the engine's policies.
	Reads func(*object.Object) bool
	// Find returns the cluster's policies.
	Find func(Cluster) []*Policy
	// Covers reports whether a policy can apply to objects of this one's group, version and kind.
	Covers func(*Policy, *object.Object) bool
	// Compile prepares a policy. The error is a *Fault if the engine itself would refuse the policy.
	Compile func(*Policy) (Judge, error)
	// Exempt reports whether the engine is set up to let a request pass unseen. It can be nil.
	Exempt func(Cluster, *Request) bool
	// Mutator returns a policy of the engine that can alter the request before it is judged, or nil.
	Mutator func(Cluster, *Request) *object.Object
	// OnFiles is set for an engine that judges objects as they are written, and not in a cluster.
	OnFiles bool
}

// Cluster is where an engine looks for its objects.
type Cluster interface {
	// Declared returns the objects of a kind that the repository's own files can make.
	Declared(group, kind string) []*object.Object
	// List also finds those of remote charts, and can render the whole cluster for that.
	List(group, kind string) []*object.Object
	// Configured reports whether an object is from a file that the configuration names.
	Configured(*object.Object) bool
}

// Policy is all that a worker needs to judge requests by one policy. It survives JSON.
type Policy struct {
	Engine, Name string
	// Parts lists the policy's own object, and then those that say how it applies, such as bindings and exceptions.
	Parts []*object.Object
	// Wants says which further objects it reads, and Supplied lists those that were found.
	Wants    []Want
	Supplied []*object.Object
	// Files and Settings are for a policy that is no object.
	Files    map[string]string
	Settings []byte
	// Inert is set for code that judges nothing by itself, and is only compiled.
	Inert bool
}

// Mentions reports whether the policy's text holds one of the words.
func (p *Policy) Mentions(words ...string) bool {
	return slices.ContainsFunc(p.Parts, func(part *object.Object) bool {
		text := string(part.Get("spec").JSON())
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	})
}

// Want names objects. An empty name stands for any.
type Want struct{ Group, Kind, Name string }

// Takes reports whether the object is wanted.
func (w Want) Takes(o *object.Object) bool {
	return o.Is(w.Group, w.Kind) && (w.Name == "" || w.Name == o.Name)
}

// Judge applies a policy to a request.
type Judge func(context.Context, *Request) Verdict

// Fault is a place at which a policy does not compile.
type Fault struct {
	// File is empty for a policy that is an object, and Field then says where.
	File    string
	Line    int
	Field   object.Path
	Message string
}

func (f *Fault) Error() string { return fmt.Sprintf("it does not compile (%s)", f.Message) }

// Action is what an engine does with a request that fails. A graver one is greater.
type Action int

// The actions.
const (
	Audit Action = iota + 1
	Warn
	Deny
)

// Refusal is a check that a request fails.
type Refusal struct {
	// Check names it within its policy.
	Check   string
	Message string
	Action  Action
	// Field is the part of the object that is at fault, as far as that is known.
	Field object.Path
	// ByMessage is set where one check can fail in many ways, which only the message tells apart.
	ByMessage bool
	// Tolerated is set when the engine lets the update through, since the old object fails too.
	Tolerated bool
	// EvenIfOld is set when the engine refuses the update whatever the old object was.
	EvenIfOld bool
}

// Verdict is what a policy makes of a request.
type Verdict struct {
	Refusals []Refusal
	// NotRun says why a part of the policy has no verdict. It quotes no value of an object.
	NotRun []string
}

// The reasons that several engines give.
const (
	DependsOnUser      = "it depends on who applies the object"
	DependsOnValue     = "it depends on a value that git does not show"
	DependsOnNamespace = "it depends on a namespace that git does not show"
)

// NotRun is the verdict of a policy that cannot be evaluated.
func NotRun(reason string) Verdict { return Verdict{NotRun: []string{reason}} }

// Add takes in the verdict of a further part.
func (v *Verdict) Add(more Verdict) {
	v.Refusals, v.NotRun = append(v.Refusals, more.Refusals...), append(v.NotRun, more.NotRun...)
}

// With gives each refusal an action.
func (v Verdict) With(action Action) Verdict {
	for i := range v.Refusals {
		v.Refusals[i].Action = action
	}
	return v
}

// DecodeKnown fills a struct from a part of a policy, unless something else fills in a value there.
func DecodeKnown(part object.Node, into any) error {
	isUnknown := func(n object.Node) bool {
		return (!n.Known() && n.Key() != "message") || object.HasPlaceholder(n.Key())
	}
	if part.Any(isUnknown) {
		return errors.New("it holds a value that git does not show")
	}
	if part.Decode(into) != nil {
		return errors.New("one of its fields has the wrong type")
	}
	return nil
}
