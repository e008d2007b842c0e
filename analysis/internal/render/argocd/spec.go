package argocd

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/plugin"
)

// Spec renders an Application.
type Spec struct {
	Application object.ID
	Project     string
	// Namespace and KubernetesVersion are the destination's.
	Namespace, KubernetesVersion string
	KubernetesAssumed            bool `json:",omitempty"`
	Helm                         unit.Helm
	Sources                      []source
}

// source is one source of an Application.
type source struct {
	// Field is where the Application holds it, and Settings what it holds there.
	Field    object.Path
	Settings json.RawMessage
	Location location
	// Plugin is set when a command of the operator renders it.
	Plugin *plugin.Spec `json:",omitempty"`
	// Jsonnet is set when its folder holds Jsonnet.
	Jsonnet bool `json:",omitempty"`
	// Limits holds if Kustomize builds it.
	Limits buildLimits `json:",omitzero"`
	// Stop says why the source cannot be located.
	Stop *unit.Stop `json:",omitempty"`

	// planned is Settings decoded, which planning asks for many times.
	planned object.Node
}

// location is the tree that a source's paths start in.
type location struct {
	Source unit.Source
	Root   string
}

func init() { unit.Register[Spec]() }

var _ unit.CommandHolder = Spec{}

// HoldsCommand reports whether a command of the operator renders one of the sources.
func (s Spec) HoldsCommand() bool {
	return slices.ContainsFunc(s.Sources, func(source source) bool { return source.Plugin != nil })
}

func (s source) settings() object.Node {
	if s.planned.Exists() {
		return s.planned
	}
	return object.WrapJSON(s.Settings)
}

func (s source) dir() string {
	if s.Location.Source.Kind == unit.Chart {
		return "."
	}
	return path.Join(s.Location.Root, s.settings().Get("path").Scalar())
}

// rendered lists the sources that give objects. One with a ref and no path only provides values files.
func (s Spec) rendered() []source {
	return slices.DeleteFunc(slices.Clone(s.Sources), func(source source) bool {
		settings := source.settings()
		return settings.Get("ref").Scalar() != "" && settings.Get("path").Scalar()+settings.Get("chart").Scalar() == ""
	})
}

// Inputs implements unit.Spec.
func (s Spec) Inputs() []unit.Input {
	var inputs []unit.Input
	for _, source := range s.rendered() {
		r := s.newRender(nil, source)
		switch {
		case source.Plugin != nil:
			inputs = append(inputs, source.Plugin.Inputs()...)
		case source.Stop == nil:
			inputs = slices.Concat(inputs, r.folderInputs(), r.kustomizeInputs())
		}
		inputs = append(inputs, r.valuesInputs()...)
	}
	return inputs
}

// Render implements unit.Spec.
func (s Spec) Render(env unit.Env) *unit.Result {
	whole := &unit.Result{}
	for _, source := range s.rendered() {
		// Helm merges into the values that it is given, so a render takes its own copy.
		source.planned = object.WrapJSON(source.Settings)
		part := s.newRender(env, source).result()
		s.dropOverridden(whole, part.Objects)
		whole.Objects = append(whole.Objects, part.Objects...)
		whole.Releases = append(whole.Releases, part.Releases...)
		whole.Selections = append(whole.Selections, part.Selections...)
		whole.Notes = append(whole.Notes, part.Notes...)
		whole.Dropped = append(whole.Dropped, part.Dropped...)
		whole.PassedOver = append(whole.PassedOver, part.PassedOver...)
		if severity(part) > severity(whole) {
			whole.Stop = part.Stop
		}
	}
	if severity(whole) > slices.Index(bySeverity, unit.StatusSkipped) {
		whole.Objects = nil
	}
	whole.Partial = whole.Stop != nil && len(whole.Objects) > 0
	return whole
}

var bySeverity = []unit.Status{unit.StatusRendered, unit.StatusSkipped, unit.StatusError, unit.StatusFailed}

func severity(result *unit.Result) int { return slices.Index(bySeverity, result.Status()) }

// dropOverridden removes what a later source also gives, which is how one source overrides another.
func (s Spec) dropOverridden(whole *unit.Result, later []*object.Object) {
	if len(whole.Objects) == 0 {
		return
	}
	given := map[object.ID]bool{}
	for _, o := range later {
		given[o.Placed("", "", s.Namespace).ID] = o.Get("metadata", "name").Exists()
	}
	whole.Objects = slices.DeleteFunc(whole.Objects, func(o *object.Object) bool {
		id := o.Placed("", "", s.Namespace).ID
		if given[id] {
			whole.Notes = append(whole.Notes, fmt.Sprintf("Two sources give %s, and the later one wins.", id))
		}
		return given[id]
	})
}
