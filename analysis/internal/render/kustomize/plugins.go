package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// fileFields are the fields in which a built-in plugin names files.
var fileFields = []string{"path", "paths", "files", "envs", "env", "targetFilePath"}

// plugins rewrites an item of generators, transformers or validators to a file of checked configurations.
func (p *preparation) plugins(reference *string) error {
	configurations, err := p.pluginConfigurations(*reference)
	if err != nil {
		return err
	}
	var text []byte
	for _, configuration := range configurations {
		switch {
		case configuration.APIVersion != konfig.BuiltinPluginApiVersion:
			return unit.Skipped("%s uses the Kustomize plugin %s, and plugins are not run", p.k, configuration.Kind)
		case configuration.Kind == "HelmChartInflationGenerator":
			err = p.inflateConfigured(configuration)
		case namesDownload(configuration.Root()):
			err = unit.Skipped("%s has a %s that reads an address", p.k, configuration.Kind)
		default:
			text = append(append(append(text, "---\n"...), configuration.JSON...), '\n')
		}
		if err != nil {
			return err
		}
	}
	*reference = p.view.serve(p.k.dir.join("plugins"), p.k.dir, text)
	return nil
}

func (p *preparation) pluginConfigurations(reference string) ([]*object.Object, error) {
	if isInline(reference) {
		return object.Decode([]byte(reference), object.Origin{})
	}
	target, err := p.find(reference)
	if err != nil {
		return nil, err
	}
	if target.stat() == tree.Dir {
		return p.buildPlugins(target)
	}
	content, err := p.readFile(target)
	if err != nil {
		return nil, err
	}
	configurations, err := object.Decode(content, originOf(target, 0))
	if err != nil {
		return nil, unit.StopInFile(target.source, target.String(), err)
	}
	return configurations, nil
}

// buildPlugins builds a kustomization of plugin configurations apart, since its patches can put anything in them.
func (p *preparation) buildPlugins(dir location) ([]*object.Object, error) {
	if slices.Contains(p.spec.enclosing, dir.String()) {
		return nil, unit.Failed("%s uses %s, which closes a cycle", p.k, dir)
	}
	result := Spec{
		Source: dir.source, Dir: dir.path, enclosing: append(slices.Clip(p.spec.enclosing), dir.String()),
		Overrides: Overrides{CommonAnnotations: map[string]string{konfig.IgnoredByKustomizeAnnotation: "false"}},
	}.Render(p.env)
	if result.Stop != nil {
		return nil, result.Stop
	}
	return result.Objects, nil
}

func (p *preparation) inflateConfigured(configuration *object.Object) error {
	var chart types.HelmChart
	var globals types.HelmGlobals
	if err := cmp.Or(configuration.Root().Decode(&chart), configuration.Root().Decode(&globals)); err != nil {
		return err
	}
	var inline unit.Layer
	if origin := configuration.Origin; origin.Path != "" && !origin.Remote {
		inline = unit.Layer{File: origin.Path, Field: object.Keys("valuesInline")}
	}
	return p.inflateFrom(globals, chart, inline)
}

// namesDownload reports whether a plugin would have the library fetch an address.
func namesDownload(configuration object.Node) (found bool) {
	configuration.Walk(func(field object.Node) bool {
		// The library matches field names in any case.
		if slices.ContainsFunc(fileFields, func(name string) bool { return strings.EqualFold(name, field.Key()) }) {
			for _, name := range append(field.Strings(), field.Str()) {
				_, afterKey, _ := strings.Cut(name, "=")
				found = found || isDownload(name) || isDownload(afterKey)
			}
		}
		return !found
	})
	return found
}
