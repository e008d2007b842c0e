// Package kustomize renders kustomizations through the Kustomize library.
//
// The library fetches addresses and runs programs on its own, so it never sees a kustomization as written.
// A build first reads each one, resolves every reference through the Env, and hands the library a
// rewritten copy in which all references are paths of an in-memory view.
package kustomize

import (
	"errors"
	"path"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// FileNames lists the names that Kustomize accepts for a kustomization.
var FileNames = konfig.RecognizedKustomizationFileNames()

// FileIn returns the path of a folder's kustomization, or "" if it has none.
func FileIn(files tree.FS, dir string) string {
	for _, name := range FileNames {
		if file := path.Join(dir, name); files.Stat(file) == tree.File {
			return file
		}
	}
	return ""
}

// Spec is `kustomize build` of a folder, which may read any file of its source unless it is confined.
type Spec struct {
	Source unit.Source `json:",omitzero"`
	Dir    string
	// Implied means that the folder has no kustomization, and builds as one that lists Resources.
	Implied bool `json:",omitempty"`
	// Resources are relative to Dir.
	Resources []string  `json:",omitempty"`
	Overrides Overrides `json:",omitzero"`
	// Lenient lets the folder's own kustomization be empty or hold unknown fields, as Flux does by rewriting it.
	Lenient bool `json:",omitempty"`
	// NoCharts makes helmCharts an error, as it is without --enable-helm.
	NoCharts bool `json:",omitempty"`
	// Confined keeps each kustomization to the files of its folder, as Kustomize does by default.
	Confined bool `json:",omitempty"`
	// FlagsIn names, for a message, the setting that would lift NoCharts and Confined.
	FlagsIn string `json:",omitempty"`
	// KubernetesVersion and APIVersions are given to the charts under helmCharts that name none.
	KubernetesVersion string   `json:",omitempty"`
	APIVersions       []string `json:",omitempty"`
	// KubernetesAssumed and Helm are given to those charts too.
	KubernetesAssumed bool      `json:",omitempty"`
	Helm              unit.Helm `json:",omitzero"`

	// enclosing lists the folders of plugin configurations whose build this one is part of.
	enclosing []string
}

func init() { unit.Register[Spec]() }

// Inputs implements unit.Spec.
func (s Spec) Inputs() []unit.Input {
	inputs := []unit.Input{{Source: s.Source, Path: path.Clean(s.Dir)}}
	for _, component := range s.Overrides.Components {
		if _, remote := parseRemote(component.Value); !remote {
			inputs = append(inputs, unit.Input{Source: s.Source, Path: path.Join(s.Dir, component.Value)})
		}
	}
	return inputs
}

// Render implements unit.Spec.
func (s Spec) Render(env unit.Env) *unit.Result {
	b := newBuild(env, s)
	root, err := b.readRoot()
	if err != nil {
		return b.stopped(err)
	}
	return b.finish(root)
}

func (b *build) readRoot() (*kustomization, error) {
	source, err := b.view.mount(b.env, b.spec.Source)
	if err != nil {
		return nil, err
	}
	dir := location{source, path.Clean(b.spec.Dir)}
	if source.files.Stat(dir.path) != tree.Dir {
		return nil, dir.missing("folder")
	}
	root := &kustomization{dir: dir, Kustomization: types.Kustomization{Resources: b.spec.Resources}}
	if !b.spec.Implied {
		if root, err = readKustomization(dir, b.spec.Lenient); err != nil {
			return nil, err
		}
	}
	b.notes = append(b.notes, b.spec.Overrides.edit(root)...)
	return root, b.prepare(root, "")
}

// Apply runs the overrides over objects that are rendered already, as a Helm post renderer does.
func (o Overrides) Apply(env unit.Env, objects []*object.Object) *unit.Result {
	if len(o.Components) > 0 {
		return unit.Stopped(errors.New("components need a folder to be read from"))
	}
	b := newBuild(env, Spec{})
	root := &kustomization{dir: location{b.view.mountFiles(unit.Source{}, tree.FromMap(nil)), "."}}
	o.edit(root)
	if err := b.prepare(root, ""); err != nil {
		return b.stopped(err)
	}
	b.addObjects(root, objects)
	return b.finish(root)
}
