package helmfile

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"

	"dario.cat/mergo"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// environment is what templates know as .Environment.
type environment struct {
	Name, KubeContext string
	// Defaults come from the helmfile's own values, and Values from those of the environment.
	Values, Defaults map[string]any
}

// templateData is what a template gets.
type templateData struct {
	Environment         environment
	Values, StateValues map[string]any
	Namespace           string
	// The rest is set only for the templates of a release.
	Release            *releaseData
	KubeContext, Chart string
}

type releaseData struct {
	Name, Namespace, Chart, ChartVersion, KubeContext string
	Labels                                            map[string]string
}

// data has values of its own, since a template can change them.
func (e environment) data() *templateData {
	values := copyMap(mergeMaps(e.Defaults, e.Values))
	e.Values, e.Defaults = copyMap(e.Values), copyMap(e.Defaults)
	return &templateData{Environment: e, Values: values, StateValues: values}
}

// environmentOf adds the values that a state sets to those that came before it.
func (s *scope) environmentOf(st *state, l loading) (environment, error) {
	spec, env := st.Environments[s.environment], l.env
	if spec.MergeStrategy != "" && spec.MergeStrategy != "override" {
		return env, unit.Skipped("leadline does not follow the `mergeStrategy` of the environment `%s`", env.Name)
	}
	values, err := s.stateValues(l.dir, spec.Values, spec.MissingFileHandler, l.env)
	if err != nil {
		return env, err
	}
	handler := cmp.Or(spec.MissingFileHandler, st.MissingFileHandler)
	if err := s.mergeFiles(values, l.dir, spec.Secrets, handler, s.secretValues); err != nil {
		return env, err
	}
	own, err := s.stateValues(l.dir, st.Values, "", l.env)
	env.KubeContext = cmp.Or(env.KubeContext, spec.KubeContext)
	env.Values, env.Defaults = mergeMaps(mergeMaps(env.Values, values), l.overrides), mergeMaps(env.Defaults, own)
	return env, err
}

// stateValues merges a list of files and maps. The templates among them see env, and not each other.
func (s *scope) stateValues(dir string, entries []entry, handler string, env environment) (map[string]any, error) {
	values := map[string]any{}
	return values, s.mergeFiles(values, dir, entries, handler, func(file string) (map[string]any, error) {
		if path.Ext(file) == ".hcl" {
			return nil, place{file, 0}.skipped("leadline does not read values in HCL")
		}
		content, err := s.read(file)
		printed := wholeFile(file, content)
		if err == nil && isTemplate(file) {
			printed, err = s.render(printed, path.Dir(file), env.data())
		}
		if err != nil {
			return nil, err
		}
		return printed.values(s.legacy)
	})
}

func (s *scope) mergeFiles(
	into map[string]any, dir string, entries []entry, handler string, read func(string) (map[string]any, error),
) error {
	merge := func(values map[string]any, err error) error {
		if unheld, is := errors.AsType[notInGit](err); is {
			s.lacksValues = true
			s.assume(valuesStandIn(unheld))
			return nil
		}
		if err != nil {
			return err
		}
		s.supply.any = s.supply.any || len(values) > 0
		return mergo.Merge(&into, values, mergo.WithOverride)
	}
	for _, e := range entries {
		var files []string
		var err error
		if e.Inline == nil {
			files, err = s.expand(dir, e, handler, "values file")
		}
		err = merge(copyMap(e.Inline), err)
		for _, file := range files {
			if err == nil {
				err = merge(read(file))
			}
		}
		if err != nil {
			return e.at.blame(unit.StopFor(err))
		}
	}
	return nil
}

// mergeMaps lays the values of one stage over those of an earlier one, and changes neither. Unlike within one list
// of files, a null takes nothing away, and a list that holds one is merged item by item.
func mergeMaps(below, top map[string]any) map[string]any {
	merged := make(map[string]any, len(below)+len(top))
	maps.Copy(merged, below)
	for key, value := range top {
		merged[key] = mergeValue(merged[key], value)
	}
	return merged
}

func mergeValue(below, top any) any {
	switch top := top.(type) {
	case nil:
		return below
	case map[string]any:
		if below, isMap := below.(map[string]any); isMap {
			return mergeMaps(below, top)
		}
	case []any:
		if below, isList := below.([]any); isList && slices.Contains(top, nil) {
			items := make([]any, max(len(below), len(top)))
			copy(items, below)
			for i, item := range top {
				items[i] = mergeValue(items[i], item)
			}
			return items
		}
	}
	return top
}
