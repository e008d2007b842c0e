package flux

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// SubstituteKey is the label or annotation by which an object opts out of substitution, with the value "disabled".
const SubstituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// OptsOut reports whether an object asks that nothing be substituted in it.
func OptsOut(o *object.Object) bool {
	return o.Annotation(SubstituteKey) == "disabled" || o.Labels()[SubstituteKey] == "disabled"
}

// substitute runs postBuild over the objects of a result.
func (v *variables) substitute(result *unit.Result) *unit.Stop {
	for _, name := range slices.Sorted(maps.Keys(v.Values)) {
		if !validName.MatchString(name) && !object.HasPlaceholder(name) && len(result.Objects) > 0 {
			stop := unit.Failed("Flux refuses the variable name %s, "+
				"which may hold only letters, digits and underscores", name)
			stop.Field = object.Keys("spec", "postBuild")
			return stop
		}
	}
	for i, o := range result.Objects {
		if !bytes.Contains(o.JSON, []byte("$")) || OptsOut(o) {
			continue
		}
		substituted, faulty, err := v.substituteIn(o)
		if err != nil {
			stop := unit.Failed("%s is not valid once its variables are substituted: %v", o.ID, err)
			if !o.Origin.Remote {
				stop.File, stop.Line = o.Origin.Path, o.Origin.Line
			}
			return stop
		}
		result.Objects[i] = substituted
		if faulty {
			result.Variables = append(result.Variables, v.faultsIn(o, substituted)...)
		}
	}
	if len(result.Variables) > 0 {
		result.Notes = append(result.Notes, fmt.Sprintf(
			"Expressions that Flux cannot substitute are left as they are written, the first in %s.",
			result.Variables[0].Object,
		))
	}
	return nil
}

// substituteIn works on the object's YAML, as Flux does: quotes that YAML does not need are gone by then,
// so that "${PORT}" becomes a number.
func (v *variables) substituteIn(o *object.Object) (substituted *object.Object, faulty bool, err error) {
	text, err := yaml.JSONToYAML(o.JSON)
	if err != nil {
		return nil, false, err
	}
	expanded, faults := v.expand(string(text))
	if expanded == string(text) {
		return o, len(faults) > 0, nil
	}
	objects, err := object.Decode([]byte(expanded), o.Origin)
	if decode, invalid := errors.AsType[*object.DecodeError](err); invalid {
		// The line number refers to the reprinted object and not to a file, so it is dropped.
		return nil, false, decode.Err
	}
	if len(objects) != 1 {
		return nil, false, errors.New("it is no longer one object")
	}
	substituted = objects[0]
	substituted.Origin, substituted.Duplicates = o.Origin, o.Duplicates
	substituted.Origin.Unhashed, _ = v.expand(o.Origin.Unhashed)
	return substituted, len(faults) > 0, nil
}

// faultsIn finds the fields that hold the expressions without a value.
func (v *variables) faultsIn(written, substituted *object.Object) []unit.UndefinedVariable {
	var all []unit.UndefinedVariable
	written.Root().Walk(func(field object.Node) bool {
		_, inKey := v.expand(field.Key())
		_, inValue := v.expand(field.Str())
		for _, fault := range slices.Concat(inKey, inValue) {
			// An item's name can hold a variable too, so the item is found by its position.
			path := field.Path()
			for i := range path {
				path[i].Name = ""
			}
			fault.Object, fault.Field = substituted.ID, substituted.Root().At(path).Path()
			all = append(all, fault)
		}
		return true
	})
	return all
}
