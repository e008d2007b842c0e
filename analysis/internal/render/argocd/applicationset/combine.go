package applicationset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"dario.cat/mergo"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func (e *evaluation) matrix(matrix *combination) ([]params, error) {
	if len(matrix.Generators) != 2 {
		return nil, fmt.Errorf("a matrix generator takes two generators, not %d", len(matrix.Generators))
	}
	rows, err := e.params(matrix.Generators[0])
	if err != nil {
		return nil, err
	}
	var sets []params
	for _, row := range rows {
		second, err := e.filledGenerator(matrix.Generators[1], row)
		if err != nil {
			return nil, err
		}
		columns, err := e.params(second)
		if err != nil {
			return nil, err
		}
		for _, column := range columns {
			set, err := e.cross(row, column)
			if err != nil {
				return nil, err
			}
			sets = append(sets, set)
		}
		if len(sets) > e.limit {
			return nil, unit.Errored("the matrix generator gives more Applications than the limit of %d units", e.limit)
		}
	}
	return sets, nil
}

// cross joins the parameters of a matrix's generators. With Go templates the first wins; otherwise they must agree.
func (e *evaluation) cross(first, second params) (params, error) {
	if e.Set.GoTemplate {
		set := copyParams(second)
		return set, mergo.Merge(&set, copyParams(first), mergo.WithOverride)
	}
	set := params{}
	for key, value := range first {
		set[key] = fmt.Sprint(value)
	}
	for _, key := range sortedKeys(second) {
		value := fmt.Sprint(second[key])
		if other, both := set[key]; both && other != value {
			return nil, fmt.Errorf("the two generators of a matrix give %q different values", key)
		}
		set[key] = value
	}
	return set, nil
}

// filledGenerator fills the second generator of a matrix with the parameters of the first.
func (e *evaluation) filledGenerator(g generator, set params) (generator, error) {
	var filled generator
	var written map[string]any
	if err := convert(g, &written); err != nil || len(set) == 0 {
		return g, err
	}
	values := takeValues(written)
	replaced, err := e.syntax.fillAll(written, set, nil)
	if err != nil {
		return filled, err
	}
	if err := convert(replaced, &filled); err != nil {
		return filled, err
	}
	for key, text := range values {
		// A value that needs the generator's own parameters is filled later, by addValues.
		if early, err := e.syntax.strict().fill(text, set); err == nil {
			values[key] = early
		}
	}
	switch {
	case filled.Git != nil:
		filled.Git.Values = values
	case filled.Clusters != nil:
		filled.Clusters.Values = values
	}
	return filled, nil
}

// takeValues removes the values of a git or cluster generator, and returns them.
func takeValues(written map[string]any) map[string]string {
	taken := map[string]string{}
	for _, kind := range []string{"git", "clusters"} {
		settings := object.Wrap(written).Get(kind)
		maps.Copy(taken, settings.Get("values").StringMap())
		delete(settings.Map(), "values")
	}
	return taken
}

func (e *evaluation) merge(merge *combination) ([]params, error) {
	if len(merge.Generators) < 2 || len(merge.MergeKeys) == 0 {
		return nil, errors.New("a merge generator takes two or more generators, and mergeKeys")
	}
	var merged []params
	var base map[string]params
	for i, g := range merge.Generators {
		sets, err := e.params(g)
		if err != nil {
			return nil, err
		}
		keyed, err := byMergeKeys(sets, merge.MergeKeys)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			merged, base = sets, keyed
			continue
		}
		for key, override := range keyed {
			if set := base[key]; set != nil {
				if err := e.override(set, override); err != nil {
					return nil, err
				}
			}
		}
	}
	return merged, nil
}

func (e *evaluation) override(set, with params) error {
	if e.Set.GoTemplate {
		return mergo.Merge(&set, with, mergo.WithOverride)
	}
	maps.Copy(set, with)
	return nil
}

func byMergeKeys(sets []params, mergeKeys []string) (map[string]params, error) {
	keyed := map[string]params{}
	for _, set := range sets {
		values := params{}
		for _, name := range mergeKeys {
			values[name] = set[name]
		}
		key, err := json.Marshal(values)
		if err != nil {
			return nil, err
		}
		if _, twice := keyed[string(key)]; twice {
			return nil, fmt.Errorf("one generator of a merge gives %s twice", key)
		}
		keyed[string(key)] = set
	}
	return keyed, nil
}

func convert(from, into any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}
