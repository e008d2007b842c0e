package values

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// scenarioResult is the result of rendering a scenario.
type scenarioResult int

const (
	clean scenarioResult = iota
	faulty
	// misfit means that the chart renders, and only a made-up value does not fit the schema.
	misfit
	// refused means that the chart stopped on purpose, or on a made-up value.
	refused
	// untried means that a limit was hit.
	untried
)

// fault is something wrong in a render that the made-up values do not explain.
type fault struct {
	// text finishes a sentence that starts with the chart's name.
	text string
	file string
	line int
	// identity tells faults apart at one revision, and kind across revisions.
	identity, kind string
}

// faultsOf renders a scenario, and leaves out the faults that the release has anyway.
func faultsOf(release *whatif.Release, s *scenario) ([]*fault, scenarioResult) {
	result := release.RenderWithAPIs(s.apis, s.settings...)
	if result.Stop != nil {
		return stopFault(result.Stop, s)
	}
	version := schema.ParseRelease(release.KubernetesVersion)
	faults, misfits := objectFaults(result.Objects, version, s)
	if len(faults)+len(misfits) > 0 {
		plain := release.Render()
		if plain.Stop != nil {
			return nil, untried
		}
		oldFaults, oldMisfits := objectFaults(plain.Objects, version, s)
		old := append(oldFaults, oldMisfits...)
		isOld := func(f *fault) bool {
			return slices.ContainsFunc(old, func(o *fault) bool { return o.kind == f.kind })
		}
		faults, misfits = slices.DeleteFunc(faults, isOld), slices.DeleteFunc(misfits, isOld)
	}
	switch {
	case len(faults) > 0:
		return faults, faulty
	case len(misfits) > 0:
		return nil, misfit
	}
	return nil, clean
}

var (
	// templateMistake matches the errors of a template that no choice of values is to blame for.
	templateMistake = regexp.MustCompile(`nil pointer evaluating|can't evaluate field|` +
		`no template "|template "[^"]*" not defined|wrong number of args`)
	placeInReason = regexp.MustCompile(`^\S+?(:\d+)?: `)
)

func stopFault(stop *unit.Stop, s *scenario) ([]*fault, scenarioResult) {
	switch {
	case stop.Status != unit.StatusFailed:
		return nil, untried
	case stop.NeedsValues, !stop.BadOutput && !templateMistake.MatchString(stop.Reason):
		return nil, refused
	case len(s.sampleKeys) > 0 && strings.Contains(stop.Reason, object.ErrNotObject.Error()):
		// The chart takes whole manifests from its values, and the made-up one is none.
		return nil, refused
	}
	cause := placeInReason.ReplaceAllString(stop.Reason, "")
	kind := cause
	if stop.BadOutput {
		// The parser's message depends on the lines around the fault, so it cannot be compared.
		kind = "output"
	}
	return []*fault{{
		text: "fails to render: " + strings.TrimSuffix(cause, "."), file: stop.File, line: stop.Line,
		identity: stop.Reason, kind: stop.File + " " + kind,
	}}, faulty
}

// objectFaults lists the duplicate keys and the fields of a wrong name or type.
// Those that a made-up value could have caused are listed apart, as misfits.
func objectFaults(objects []*object.Object, version schema.Release, s *scenario) (faults, misfits []*fault) {
	for _, o := range objects {
		at := func(field object.Path, code, text string) *fault {
			var steps []string
			for _, step := range field {
				steps = append(steps, stepName(step))
			}
			kind := fmt.Sprint(o.Origin.Path, o.Kind, steps, code)
			return &fault{
				text: strings.ReplaceAll(text, sampleText, "example"), file: o.Origin.Path,
				identity: kind, kind: kind,
			}
		}
		for _, duplicate := range o.Duplicates {
			key := duplicate.Path.LastKey()
			what := "the key `" + key + "`"
			if strings.HasPrefix(key, sampleText) {
				what = "each of its keys"
			} else if s.sampleKeys[key] {
				continue
			}
			where := "its " + o.Kind
			if len(duplicate.Path) > 1 {
				where = schema.Name(parentOf(duplicate.Path)) + " of " + where
			}
			faults = append(faults, at(duplicate.Path, "twice", "prints "+what+" twice in "+where))
		}
		found, _ := schema.CheckBuiltIn(o, version)
		for _, f := range found {
			if !f.Misshapen() || f.Doubt != schema.Certain || !f.At.Exists() {
				continue
			}
			described := at(f.At.Path(), f.Code, fmt.Sprintf(
				"renders its %s in a form that the API server refuses: %s %s",
				o.Kind, schema.Name(f.At.Path()), strings.TrimSuffix(f.Text, ".")))
			if s.explains(f) {
				misfits = append(misfits, described)
			} else {
				faults = append(faults, described)
			}
		}
	}
	return faults, misfits
}

// explains reports whether a fault could lie in a value that was made up or switched.
func (s *scenario) explains(f schema.Fault) bool {
	if f.Dropped {
		return s.sampleKeys[f.At.Key()]
	}
	printed := string(f.At.JSON())
	return isBlank(f.At) || strings.Contains(printed, sampleText) ||
		slices.ContainsFunc(s.settings, func(setting whatif.Setting) bool {
			_, isFlag := setting.Value.(bool)
			return !isFlag && string(object.Wrap(setting.Value).JSON()) == printed
		})
}
