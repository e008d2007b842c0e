package unit

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// Reviewed is what Env.Open gives for a source that is the tree under review, named by its address.
type Reviewed struct{ tree.FS }

// redirected is a spec of another repository, whose remote bases in this one are read from the tree under review.
type redirected struct {
	Spec    Encoded
	Sources []Source
	// Starts are the inputs of Spec, and those bases.
	Starts []Input
}

func init() { Register[redirected]() }

// Redirect returns a spec that takes the sources of some bases for the tree under review.
func Redirect(spec Spec, bases []Input) Spec {
	if len(bases) == 0 {
		return spec
	}
	r := redirected{Starts: spec.Inputs()}
	if holder, holds := spec.(CommandHolder); holds && holder.HoldsCommand() {
		spec = Stopping(Skipped("its plugin would fetch this repository itself, and not see the change"))
	}
	var err error
	if r.Spec, err = Encode(spec); err != nil {
		return Stopping(Errored("cannot encode the unit: %v", err))
	}
	for _, base := range bases {
		r.Sources, r.Starts = append(r.Sources, base.Source), append(r.Starts, Input{Path: base.Path})
	}
	return r
}

func (r redirected) Inputs() []Input { return r.Starts }

func (r redirected) Render(env Env) *Result {
	spec, err := r.Spec.Decode()
	if err != nil {
		return Stopped(Errored("cannot decode the unit: %v", err))
	}
	return spec.Render(redirectingEnv{env, r.Sources})
}

type redirectingEnv struct {
	Env
	sources []Source
}

var _ ChartTimer = redirectingEnv{}

func (e redirectingEnv) TimeChart() (done func()) { return TimeChart(e.Env) }

func (e redirectingEnv) Open(source Source) (tree.FS, error) {
	if !slices.Contains(e.sources, source) {
		return e.Env.Open(source)
	}
	files, err := e.Env.Open(Source{})
	return Reviewed{files}, err
}
