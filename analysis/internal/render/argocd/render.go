package argocd

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

// The tools that render a source, named as the field that holds their settings.
const (
	helmTool      = "helm"
	kustomizeTool = "kustomize"
	directoryTool = "directory"
	pluginTool    = "plugin"
)

// render is the rendering of one source.
type render struct {
	Spec
	env    unit.Env
	source source
	files  tree.FS
	dir    string
	// settings are the source's, with the override files laid over them. Their paths start at the source.
	settings  object.Node
	overrides []overrideFile
}

// overrideFile is a .argocd-source.yaml, as Argo CD Image Updater writes.
type overrideFile struct {
	name     string
	settings object.Node
}

func (s Spec) newRender(env unit.Env, source source) *render {
	return &render{Spec: s, env: env, source: source, dir: source.dir(), settings: source.settings()}
}

func (r *render) result() *unit.Result {
	if stop := r.open(); stop != nil {
		if r.settings.Get(helmTool).IsMap() || r.source.Location.Source.Kind == unit.Chart {
			return r.helmStopped(stop)
		}
		return &unit.Result{Stop: stop}
	}
	if r.source.Plugin != nil {
		return r.source.Plugin.Render(r.env)
	}
	tool, stop := r.tool()
	switch {
	case stop != nil:
		return &unit.Result{Stop: stop}
	case tool == helmTool:
		return r.helm()
	case tool == kustomizeTool:
		return r.kustomize()
	case tool == pluginTool:
		return &unit.Result{Stop: r.noCommand()}
	}
	return r.directory()
}

// open finds the source's folder, and reads the override files in it.
func (r *render) open() *unit.Stop {
	if r.source.Stop != nil {
		return r.source.Stop
	}
	var err error
	if r.files, err = r.env.Open(r.source.Location.Source); err != nil {
		return r.notFetched(err)
	}
	if written := r.settings.Get("path"); r.source.Location.Source.Kind != unit.Chart && path.IsAbs(written.Str()) {
		return r.blame(unit.Failed("the path %s is absolute, which Argo CD refuses", written.Str()), written)
	}
	switch r.files.Stat(r.dir) {
	case tree.File:
		return r.blame(unit.Failed("the path %s is a file, and Argo CD needs a folder", r.dir), r.settings.Get("path"))
	case tree.Missing:
		return r.missingUnderPath("the path", r.dir)
	}
	r.enterPackagedChart()
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + r.Application.Name + ".yaml"} {
		file := path.Join(r.dir, name)
		if err := r.override(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return unit.StopInFile(r.source.Location.Source, file, err)
		}
	}
	return nil
}

// notFetched blames a field of the source for a fetch that failed.
func (r *render) notFetched(err error) *unit.Stop {
	source, chart := r.source.Location.Source, r.settings.Get("chart").Scalar()
	if source.Kind != unit.Chart || source.Name != "" || path.Base(source.URL) == chart {
		return unit.StopAtField(err, r.source.Field.Child(r.addressFieldIn(err.Error())))
	}
	stop := unit.StopAtField(err, r.source.Field.Child("repoURL"))
	if !stop.Offline {
		stop.Reason = stop.Sentence() + " With `oci://`, Argo CD ignores `chart` and pulls the address itself: " +
			"drop the scheme, or end the address with `/" + chart + "`"
	}
	return stop
}

// addressFieldIn picks the field of the address that the message of a failed fetch mentions.
func (r *render) addressFieldIn(message string) string {
	if strings.Contains(message, " scheme ") {
		return "repoURL"
	}
	for _, key := range []string{"targetRevision", "chart"} {
		if text := r.settings.Get(key).Scalar(); text != "" && strings.Contains(message, text) {
			return key
		}
	}
	return "repoURL"
}

func missing(what string, source unit.Source, name string) *unit.Stop {
	if !source.Local() {
		return unit.Failed("%s %s does not exist in %s", what, name, source)
	}
	stop := unit.Failed("%s %s does not exist", what, name)
	stop.Missing = name
	return stop
}

// missingUnderPath blames the source's path for a folder or a file that does not exist.
func (r *render) missingUnderPath(what, name string) *unit.Stop {
	return r.blame(missing(what, r.source.Location.Source, name), r.settings.Get("path"))
}

// enterPackagedChart steps into the one folder of an OCI artifact that is a packaged chart.
func (r *render) enterPackagedChart() {
	if r.source.Location.Source.Kind != unit.Artifact || r.dir != "." {
		return
	}
	entries, err := r.files.ReadDir(".")
	if err == nil && len(entries) == 1 && r.files.Stat(entries[0].Name+"/Chart.yaml") == tree.File {
		r.dir = entries[0].Name
	}
}

func (r *render) override(file string) error {
	content, err := r.files.ReadFile(file)
	if err != nil {
		return err
	}
	documents, err := object.Documents(content)
	if len(documents) == 0 {
		return err
	}
	patch := object.WrapJSON(documents[0].JSON)
	merged, err := jsonpatch.MergePatch(r.settings.JSON(), patch.JSON())
	if err != nil || !patch.IsMap() {
		return &object.DecodeError{Line: documents[0].Line, Err: errors.New("the settings of a source must be a map")}
	}
	r.settings = object.WrapJSON(merged)
	r.overrides = append(r.overrides, overrideFile{file, patch})
	return nil
}

// tool is the one whose settings the source has, or else the one that its files ask for.
func (r *render) tool() (string, *unit.Stop) {
	named := namedTools(r.settings)
	switch {
	case len(named) > 1:
		return "", r.blame(unit.Failed(
			"the source has settings for %s, and Argo CD takes only one tool for a source",
			strings.Join(named, " and "),
		), r.settings.Get(named[1]))
	case len(named) == 1:
		return named[0], nil
	case kustomize.FileIn(r.files, r.dir) != "":
		return kustomizeTool, nil
	case r.files.Stat(path.Join(r.dir, "Chart.yaml")) == tree.File:
		return helmTool, nil
	}
	return directoryTool, nil
}

// namedTools lists the tools that a source has settings for. As in Argo CD, empty settings
// do not count, except that an empty plugin asks for one to be discovered.
func namedTools(settings object.Node) []string {
	return slices.DeleteFunc([]string{helmTool, kustomizeTool, directoryTool, pluginTool}, func(tool string) bool {
		emptyCounts := tool == pluginTool && settings.Get(tool).IsMap()
		return !emptyCounts && !settings.Get(tool).Any(isSet)
	})
}

func isSet(setting object.Node) bool {
	if setting.IsMap() {
		return setting.Key() == "valuesObject"
	}
	return setting.Scalar() != "" && setting.Value != false
}

// layerOf says where a setting is written: in an override file, or else in the Application.
func (r *render) layerOf(setting object.Node) unit.Layer {
	for _, file := range slices.Backward(r.overrides) {
		if written := file.settings.At(setting.Path()); written.Exists() && r.source.Location.Source.Local() {
			return unit.Layer{File: file.name, Field: written.Path()}
		}
	}
	return unit.Layer{Object: r.Application, Field: r.source.Field.Join(setting.Path()...)}
}

// blame points an error that names no file or field of its own at a setting.
func (r *render) blame(err error, setting object.Node) *unit.Stop {
	stop, layer := unit.StopFor(err), r.layerOf(setting)
	if stop.Field == nil {
		stop.File = cmp.Or(stop.File, layer.File)
	}
	return unit.StopAtField(stop, layer.Field)
}
