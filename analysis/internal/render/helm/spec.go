// Package helm renders charts as Helm 3 or Helm 4 does, from a tree of files and with no cluster.
// It is the only package that imports Helm.
package helm

import (
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func init() {
	unit.Register[Spec]()
	unit.Register[Describe]()
	unit.Register[Parse]()
	unit.Register[Marked]()
	unit.Register[unreachable]()
}

// Spec renders a release. The release in its result has Values turned into layers,
// so that Spec{Release: release} renders the same again.
type Spec struct {
	Release unit.Release
	// Values go on top of the release's layers, lowest first.
	Values []Values `json:",omitempty"`
}

// Inputs implements unit.Spec.
func (s Spec) Inputs() []unit.Input {
	return append([]unit.Input{{Source: s.Release.Source, Path: path.Clean(s.Release.Dir)}}, s.valuesInputs()...)
}

func (s Spec) valuesInputs() []unit.Input {
	var inputs []unit.Input
	for _, values := range s.Values {
		if values.Path != "" {
			inputs = append(inputs, unit.Input{Source: values.Source, Path: path.Clean(values.Path), Values: true})
		}
	}
	return inputs
}

// Render implements unit.Spec.
func (s Spec) Render(env unit.Env) *unit.Result {
	release, err := s.withLayers(env)
	if err != nil {
		return &unit.Result{Stop: newRender(env, release).explain(err), Releases: []unit.Release{release}}
	}
	return renderDespiteGuesses(env, release)
}

// withLayers reads the values. After an error, the release holds those that came before it.
func (s Spec) withLayers(env unit.Env) (unit.Release, error) {
	release := s.Release
	release.Dir = path.Clean(release.Dir)
	release.Layers = slices.Clip(release.Layers)
	for _, values := range s.Values {
		layer, err := values.layer(env, release)
		if err != nil {
			return release, err
		}
		if layer != nil {
			release.Layers = append(release.Layers, *layer)
		}
	}
	return release, nil
}

// Unreachable returns a spec that reads the values, so that they can be checked, and then ends with stop.
// It is for a release whose chart cannot even be named.
func (s Spec) Unreachable(stop *unit.Stop) unit.Spec { return unreachable{s, stop} }

type unreachable struct {
	Spec Spec
	Stop *unit.Stop
}

func (u unreachable) Inputs() []unit.Input { return u.Spec.valuesInputs() }

func (u unreachable) Render(env unit.Env) *unit.Result {
	release, err := u.Spec.withLayers(env)
	result := &unit.Result{Stop: u.Stop, Releases: []unit.Release{release}}
	// Values that do not parse stop the release, whatever its chart holds.
	if err != nil && u.Stop.Status == unit.StatusSkipped && unit.StopFor(err).Status != unit.StatusSkipped {
		result.Stop = unit.StopFor(err)
	}
	return result
}
