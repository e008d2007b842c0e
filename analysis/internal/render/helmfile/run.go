// Package helmfile reads helmfiles as helmfile 1.x does, and those of 0.x too. It runs nothing that they name.
//
// A Run renders one file for one environment, with all of its templates, and declares an owner for each release.
// The Controller plans each of those as a chart with values.
package helmfile

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func init() {
	unit.Register[Run]()
	unit.Register[survey]()
	unit.Register[releaseSpec]()
}

// Release is the group and kind of the owners that a Run declares. No cluster serves it.
var Release = object.ID{Group: "helmfile.leadline.invalid", Kind: "Release"}

// defaultEnvironment is the one that helmfile takes when it is given none.
const defaultEnvironment = "default"

// The limits on helmfiles that include others.
const (
	maxDepth = 10
	maxFiles = 2000
)

// Run is helmfile, run on a file or on a folder of them, for one environment.
type Run struct {
	Path        string
	Environment string
	// OnlyDefault is set when the helmfile has no other environment than the default.
	OnlyDefault bool `json:",omitempty"`
}

// Inputs implements unit.Spec. A run is always rendered, so what else it reads needs no scan.
func (r Run) Inputs() []unit.Input { return []unit.Input{{Path: r.Path, Shallow: true}} }

// Render implements unit.Spec.
func (r Run) Render(env unit.Env) *unit.Result {
	files, err := env.Open(unit.Source{})
	if err != nil {
		return unit.Stopped(err)
	}
	defer unit.TimeChart(env)()
	first, _ := r.walk(files, false)
	if !r.OnlyDefault || !first.missesValue {
		return first.result
	}
	// A helmfile with no environments to choose from can be given its values by whoever runs or includes it.
	if second, supply := r.walk(files, true); !supply.any || len(supply.missed) >= minMissed {
		return second.result
	}
	return first.result
}

// minMissed is how many unset keys show that values come from outside. Fewer are more likely mistakes.
const minMissed = 3

// supply is what a run has seen of the values for its templates.
type supply struct {
	// any is set when some file gives values, and missed holds the top keys that got a stand-in.
	any    bool
	missed map[string]bool
}

func (r Run) walk(files tree.FS, fedFromOutside bool) (*walk, *supply) {
	w, s := &walk{result: &unit.Result{}}, newScope(files, r.Environment)
	if s.lacksValues = fedFromOutside; fedFromOutside {
		s.assume(valuesStandIn(notInGit{unit.Skipped("git does not show all the values that the helmfile is given")}))
	}
	w.visitAll(s, r.Path, inclusion{})
	w.result.Partial = w.result.Status() == unit.StatusSkipped && len(w.result.Declared) > 0
	return w, s.supply
}

// walk goes through a helmfile and those that it includes.
type walk struct {
	result *unit.Result
	loaded int
	// missesValue is set when a file or a release stopped at a value that is not set.
	missesValue bool
}

// inclusion is what a helmfile gets from the one that names it.
type inclusion struct {
	// values is nil if it gets none.
	values    map[string]any
	selectors []string
	// through lists the files that led to it.
	through []string
}

func (w *walk) visitAll(s *scope, name string, from inclusion) {
	for _, file := range helmfilesAt(s.files, name) {
		own := s.fork()
		if err := w.visit(own, file, from); err != nil {
			w.stop(unit.StopFor(err), own)
		}
	}
}

// stop lets the other files go on, and keeps the stop that says most: a fault comes before what is out of reach.
func (w *walk) stop(stop *unit.Stop, s *scope) {
	w.missesValue = w.missesValue || stop.NeedsValues
	if old := w.result.Stop; old == nil || (old.Status == unit.StatusSkipped && stop.Status != unit.StatusSkipped) {
		w.result.Stop = stop
		if !missesKey(stop) || s.lack() != "" {
			w.result.StandIns = append(w.result.StandIns, s.standIns...)
		}
	}
}

func (w *walk) visit(s *scope, file string, from inclusion) error {
	if slices.Contains(from.through, file) {
		return place{file, 0}.failed("helmfiles include each other in a circle")
	}
	if w.loaded++; len(from.through) > maxDepth || w.loaded > maxFiles {
		return place{file, 0}.failed("helmfiles include each other more than %d deep, or more than %d times",
			maxDepth, maxFiles)
	}
	st, err := s.load(file, from.values)
	if err != nil || st == nil {
		return err
	}
	for _, nested := range st.Helmfiles {
		if err := w.visitNested(s.fork(), st, nested, from); err != nil {
			return err
		}
	}
	releases, err := s.releases(st, from.selectors)
	if err != nil {
		return err
	}
	for _, r := range releases {
		if err := w.declare(s.fork(), st, r); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) visitNested(s *scope, st *state, nested nestedFile, from inclusion) error {
	if nested.Path == "" {
		return nested.entry.at.failed("an item of `helmfiles` needs a `path`")
	}
	files, err := s.expand(st.dir, nested.entry, st.MissingFileHandler, "helmfile")
	if err != nil {
		w.stop(unit.StopFor(err), s)
		return nil
	}
	next := inclusion{selectors: nested.Selectors, through: append(slices.Clip(from.through), st.file)}
	if nested.Selectors == nil || nested.SelectorsInherited {
		next.selectors = from.selectors
	}
	if len(nested.Values) > 0 {
		if next.values, err = s.stateValues(st.dir, nested.Values, "", environment{Name: s.environment}); err != nil {
			return err
		}
	}
	for _, file := range files {
		w.visitAll(s, file, next)
	}
	return nil
}

// declare adds the owner of a release.
func (w *walk) declare(s *scope, st *state, r release) error {
	spec := s.describe(st, r)
	w.missesValue = w.missesValue || (spec.Stop != nil && spec.Stop.NeedsValues)
	encoded, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	owner, err := object.New(map[string]any{
		"apiVersion": Release.Group + "/v1", "kind": Release.Kind, "spec": json.RawMessage(encoded),
		"metadata": map[string]any{"name": r.Name, "namespace": r.Namespace},
	}, object.Origin{Path: r.at.file, Line: r.at.line})
	if err != nil {
		return err
	}
	if spec.Context != "" {
		owner.Name += "@" + spec.Context
	}
	if slices.ContainsFunc(w.result.Declared, func(o *object.Object) bool { return o.ID == owner.ID }) {
		owner.Name += "@" + st.file
	}
	w.result.Declared = append(w.result.Declared, owner)
	if spec.Uninstalled {
		return nil
	}
	if holdsSecret(encoded) {
		s.assume(secretsStandIn)
	}
	for _, standIn := range s.standIns {
		standIn.Owner = owner.ID
		w.result.StandIns = append(w.result.StandIns, standIn)
	}
	return nil
}

// scope reads files for one environment, and keeps what it had to assume on the way.
type scope struct {
	files       tree.FS
	environment string
	// legacy is set under a file that only helmfile 0.x can read.
	legacy bool
	// lacksValues is set once a file of the environment's values could not be read.
	lacksValues bool
	supply      *supply
	standIns    []unit.StandIn
	notes       []string
}

func newScope(files tree.FS, environment string) *scope {
	return &scope{
		files: files, environment: cmp.Or(environment, defaultEnvironment), supply: &supply{missed: map[string]bool{}},
	}
}

// fork returns a scope whose further assumptions are its own.
func (s *scope) fork() *scope {
	own := *s
	own.standIns, own.notes = slices.Clip(s.standIns), slices.Clip(s.notes)
	return &own
}

func (s *scope) assume(standIn unit.StandIn) {
	if !slices.ContainsFunc(s.standIns, func(known unit.StandIn) bool { return known.Reason == standIn.Reason }) {
		s.standIns = append(s.standIns, standIn)
	}
}

func (s *scope) note(text string) {
	if !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}
