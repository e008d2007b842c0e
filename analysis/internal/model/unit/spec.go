// Package unit is the vocabulary that renderers, controllers and rules share:
// what is rendered, what a render may touch, and what comes of it.
package unit

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// Spec says what to render. It is a struct value that survives JSON and is registered with Register.
// Its JSON, with what it reads through Env, is its cache key, so it holds no line numbers and nothing random.
// One spec can call another's Render with the same Env.
type Spec interface {
	// Render never returns nil, and touches nothing but env.
	Render(env Env) *Result
	// Inputs names the places where the render starts to read, without reading anything.
	Inputs() []Input
}

// Env is all that a render may touch.
type Env interface {
	Context() context.Context
	// Open returns a source's files, or an error that Stopped turns into the right status.
	Open(Source) (tree.FS, error)
	// APIVersions lists what the cluster's CRDs and configuration add to a chart's Capabilities, as
	// "group/version" and "group/version/Kind". Asking makes the render depend on the whole cluster.
	APIVersions() []string
	Limits() config.Limits
}

// Input is a file or folder that a spec reads. A chart or kustomization there stands for all that it uses;
// any other folder stands for all that is under it.
type Input struct {
	Source Source
	Path   string
	// Shallow means that a folder's subfolders are not read.
	Shallow bool
	// Values means that the file holds Helm values, or is a folder that only supplies such files.
	Values bool
	// Anywhere means that the render can go on to read any file of the source, as Jsonnet can.
	Anywhere bool
}

var specTypes = map[string]reflect.Type{}

// Register lets a type of spec be sent to a worker. Call it from the package's init.
func Register[T Spec]() {
	specTypes[reflect.TypeFor[T]().String()] = reflect.TypeFor[T]()
}

// Encoded is a spec as it is hashed and sent.
type Encoded struct {
	Type string
	JSON []byte
}

// Encode serialises a spec.
func Encode(spec Spec) (Encoded, error) {
	name := reflect.TypeOf(spec).String()
	// Without this check, such a spec would render in tests and fail only in a worker.
	if specTypes[name] == nil {
		return Encoded{}, fmt.Errorf("spec type %s is not registered", name)
	}
	encoded, err := json.Marshal(spec)
	return Encoded{Type: name, JSON: encoded}, err
}

// Decode is the reverse of Encode.
func (e Encoded) Decode() (Spec, error) {
	specType, known := specTypes[e.Type]
	if !known {
		return nil, fmt.Errorf("spec type %s is not registered", e.Type)
	}
	spec := reflect.New(specType)
	if err := json.Unmarshal(e.JSON, spec.Interface()); err != nil {
		return nil, err
	}
	return spec.Elem().Interface().(Spec), nil
}
