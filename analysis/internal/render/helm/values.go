package helm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Values is one source of values: a file, a text, or with Set a parameter.
type Values struct {
	// Source and Path name a file. An Optional one may be missing.
	Source   unit.Source `json:",omitzero"`
	Path     string      `json:",omitempty"`
	Optional bool        `json:",omitempty"`
	// Text is YAML or JSON, or a parameter's value.
	Text string `json:",omitempty"`
	// Set is a parameter's name, as in "ingress.hosts[0].name".
	Set string  `json:",omitempty"`
	As  SetKind `json:",omitempty"`
	// Place says where the values are written. A values file of the tree under review needs none.
	Place unit.Layer `json:",omitzero"`
}

// SetKind says how a parameter's value is read.
type SetKind string

// The kinds of parameter.
const (
	// Typed is --set: numbers, booleans and null are converted, and commas and braces are syntax.
	Typed SetKind = ""
	// String is --set-string, which converts nothing.
	String SetKind = "string"
	// FromFile is --set-file: the value is the text of the file at Source and Path, and has no syntax.
	FromFile SetKind = "file"
)

// layer reads the values, which go on top of a release's layers. It returns nil for an optional file that is missing.
func (v Values) layer(env unit.Env, release unit.Release) (*unit.Layer, error) {
	text := []byte(v.Text)
	if v.Path != "" {
		var err error
		if text, err = v.readFile(env); text == nil {
			return nil, err
		}
	}
	layer := v.Place
	if v.Set != "" {
		return &layer, v.setParameter(&layer, string(text), release.Layers)
	}
	if v.Path != "" && v.Source.Local() && layer.File == "" {
		layer.File = path.Clean(v.Path)
	}
	if stop := unit.Withheld(v.Path, text); stop != nil {
		return nil, stop
	}
	// A controller decodes the values itself, and gives Helm the result.
	layer.OneDocument = layer.OneDocument || release.Runner == unit.Controller
	file, err := decodeValues(text)
	if err == nil {
		err = file.fill(&layer, !layer.OneDocument && programOf(release.Helm).mergesDocuments())
	}
	if err != nil {
		return nil, v.syntaxStop(err)
	}
	return &layer, nil
}

func (v Values) readFile(env unit.Env) ([]byte, error) {
	files, err := env.Open(v.Source)
	if err != nil {
		return nil, err
	}
	content, err := files.ReadFile(v.Path)
	switch {
	case err == nil:
		return append([]byte{}, content...), nil
	case !errors.Is(err, fs.ErrNotExist):
		return nil, v.placed(unit.StopFor(err))
	case v.Optional:
		return nil, nil
	}
	stop := v.placed(unit.Failed("values file %s does not exist", path.Clean(v.Path)))
	if v.Source.Local() {
		stop.Missing = path.Clean(v.Path)
	}
	return nil, stop
}

func (v Values) syntaxStop(err error) *unit.Stop {
	if v.Path != "" {
		return unit.StopInFile(v.Source, path.Clean(v.Path), err)
	}
	where := "the values"
	if len(v.Place.Field) > 0 {
		where += " in " + v.Place.Field.String()
	}
	if v.Place.Object.Name != "" {
		where += " of " + v.Place.Object.String()
	}
	return v.placed(unit.Failed("%s do not parse: %v", where, err))
}

// placed points a stop at where the values are written.
func (v Values) placed(stop *unit.Stop) *unit.Stop {
	stop.File = v.Place.File
	if kind := v.Place.Object.Kind; stop.File == "" && kind != "ConfigMap" && kind != "Secret" {
		stop.Field = v.Place.Field
	}
	return stop
}

// setParameter fills the layer with what the parameter sets. One that sets a list's item
// edits the list that lies below, so the layer then holds that whole list.
func (v Values) setParameter(layer *unit.Layer, value string, below []unit.Layer) error {
	v.Text = value
	alone, merged := map[string]any{}, Merge(below)
	if v.SetIn(alone) != nil || v.SetIn(merged) != nil {
		// Helm's message would show the value.
		return v.placed(unit.Failed("parameter %s cannot be set: "+
			"its name or value does not parse, or a value above it is no map", v.Set))
	}
	if layer.Target == nil {
		layer.Target = onlyLeaf(alone)
	}
	encoded, err := json.Marshal(project(merged, alone))
	if err != nil {
		return fmt.Errorf("parameter %s: %w", v.Set, err)
	}
	layer.Values, layer.Integers = encoded, true
	return nil
}

// onlyLeaf returns the path that a parameter sets. It descends through maps that have one key,
// and lists in which only the last item is set.
func onlyLeaf(values map[string]any) object.Path {
	for node := object.Wrap(values); ; {
		items := node.Items()
		switch {
		case len(node.Map()) == 1:
			node = node.Get(node.Keys()[0])
		case len(items) == 1 && items[0].IsMap(), len(items) > 1 && !items[0].Exists():
			node = items[len(items)-1]
		default:
			path := node.Path()
			for i := range path {
				path[i].Name = ""
			}
			return path
		}
	}
}

// project keeps the keys of values that shape has.
func project(values, shape map[string]any) map[string]any {
	kept := make(map[string]any, len(shape))
	for key, part := range shape {
		kept[key] = values[key]
		if inner, isMap := part.(map[string]any); isMap {
			kept[key] = project(object.Wrap(values[key]).Map(), inner)
		}
	}
	return kept
}

// Merge lays layers over one another as Helm does its values files. It leaves out the chart's defaults.
func Merge(layers []unit.Layer) map[string]any {
	merged := map[string]any{}
	for _, layer := range layers {
		decode := json.Unmarshal
		if layer.Integers {
			decode = kjson.Unmarshal
		}
		var values map[string]any
		if decode(layer.Values, &values) == nil {
			mergeInto(merged, values)
		}
	}
	return merged
}

func mergeInto(below, above map[string]any) {
	for key, value := range above {
		upper, upperIsMap := value.(map[string]any)
		if lower, lowerIsMap := below[key].(map[string]any); upperIsMap && lowerIsMap {
			mergeInto(lower, upper)
		} else {
			below[key] = value
		}
	}
}
