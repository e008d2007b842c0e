package argocd

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd/jsonnet"
)

// skipMarker, anywhere in a file, makes Argo CD pass over it.
const skipMarker = "+argocd:skip-file-rendering"

var manifestExtensions = []string{".yaml", ".yml", ".json", ".jsonnet"}

func (r *render) folderInputs() []unit.Input {
	settings := r.settings.Get(directoryTool)
	inputs := []unit.Input{{
		Source: r.source.Location.Source, Path: r.dir,
		Shallow: !settings.Get("recurse").Bool(), Anywhere: r.source.Jsonnet,
	}}
	if r.settings.Get(pluginTool).IsMap() {
		// A plugin can read all of its folder.
		inputs = append(inputs, unit.Input{Source: r.source.Location.Source, Path: r.dir, Values: true})
	}
	return inputs
}

// holdsJsonnet reports whether a source of the tree under review has Jsonnet files, whose imports can lead anywhere.
func (s Spec) holdsJsonnet(world unit.World, source source) bool {
	if !source.Location.Source.Local() {
		return false
	}
	r := s.newRender(nil, source)
	var err error
	// Every review plans every Application, and must not fetch a submodule for that.
	if r.files, err = world.Open(unit.Source{NoSubmodules: true}); err != nil {
		return false
	}
	// The render reports a folder that cannot be listed.
	names, _ := r.manifestFiles()
	return slices.ContainsFunc(names, isJsonnet)
}

func isJsonnet(name string) bool { return path.Ext(name) == ".jsonnet" }

func (r *render) directory() *unit.Result {
	names, err := r.manifestFiles()
	if err != nil {
		return unit.Stopped(err)
	}
	result := &unit.Result{}
	for _, name := range names {
		objects, err := r.objectsIn(name)
		switch {
		case errors.Is(err, errNoManifest):
			if r.source.Location.Source.Local() {
				result.PassedOver = append(result.PassedOver, name)
			}
		case err != nil && unit.StopFor(err).Status == unit.StatusSkipped:
			result.Stop = unit.StopFor(err)
		case err != nil:
			return &unit.Result{Stop: unit.StopInFile(r.source.Location.Source, name, err)}
		}
		result.Objects = append(result.Objects, objects...)
	}
	if len(result.Objects) == 0 && result.Stop == nil {
		result.Stop = r.needsPlugin()
	}
	return result
}

func (r *render) manifestFiles() ([]string, error) {
	settings := r.settings.Get(directoryTool)
	var names []string
	err := tree.Walk(r.files, r.dir, func(name string, entry tree.Entry) error {
		if entry.Kind == tree.Dir && (entry.Link || !settings.Get("recurse").Bool()) {
			return fs.SkipDir
		}
		isManifest := slices.Contains(manifestExtensions, path.Ext(name)) ||
			settings.Get("disableExtensionFilter").Bool()
		if entry.Kind == tree.File && isManifest && isIncluded(settings, strings.TrimPrefix(name, r.dir+"/")) {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// isIncluded applies the include and exclude globs of a directory source to a path inside its folder.
func isIncluded(settings object.Node, name string) bool {
	include, exclude := settings.Get("include").Str(), settings.Get("exclude").Str()
	return (include == "" || Matches(include, name)) && (exclude == "" || !Matches(exclude, name))
}

// errNoManifest is the error for a file that Argo CD ignores without a message.
var errNoManifest = errors.New("no manifest")

func (r *render) objectsIn(name string) ([]*object.Object, error) {
	content, err := r.files.ReadFile(name)
	if stop := unit.Withheld(name, content); stop != nil {
		return nil, stop
	}
	if content = tree.Text(content); err != nil || bytes.Contains(content, []byte(skipMarker)) {
		return nil, err
	}
	source := r.source.Location.Source
	if isJsonnet(name) {
		return jsonnet.Evaluate(r.files, source, name, r.jsonnetOptions())
	}
	objects, err := object.Decode(content, object.Origin{Path: name, Remote: !source.Local()})
	if err != nil && path.Ext(name) != ".json" && !looksLikeManifest(content) && !startsWithObject(content) {
		return nil, errNoManifest
	}
	return objects, err
}

// looksLikeManifest and startsWithObject are how Argo CD tells a broken manifest from other YAML, which it ignores.
func looksLikeManifest(content []byte) bool {
	return bytes.Contains(content, []byte("apiVersion:")) &&
		bytes.Contains(content, []byte("kind:")) &&
		bytes.Contains(content, []byte("metadata:"))
}

func startsWithObject(content []byte) bool {
	return object.FirstDocument(content).Get("kind").Str() != ""
}

func (r *render) jsonnetOptions() jsonnet.Options {
	settings := r.settings.Get(directoryTool, "jsonnet")
	read := func(list object.Node) (variables []jsonnet.Variable) {
		for _, item := range list.Items() {
			variables = append(variables, jsonnet.Variable{
				Name:  item.Get("name").Scalar(),
				Value: r.expand(item.Get("value").Scalar()),
				Code:  item.Get("code").Bool(),
			})
		}
		return variables
	}
	options := jsonnet.Options{
		ExtVars: read(settings.Get("extVars")),
		TLAs:    read(settings.Get("tlas")),
		Libs:    []string{r.dir},
	}
	for _, lib := range settings.Get("libs").Strings() {
		options.Libs = append(options.Libs, path.Join(r.source.Location.Root, lib))
	}
	return options
}
