package argocd

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/plugin"
)

// pluginFor returns the operator's command for a source that names a plugin, or that names no tool
// and holds a plugin's files.
func (s Spec) pluginFor(world unit.World, source source) *plugin.Spec {
	if len(world.Plugins()) == 0 {
		return nil
	}
	settings := source.settings()
	tools := namedTools(settings)
	asks := slices.Equal(tools, []string{pluginTool})
	if !asks && (len(tools) > 0 || !source.Location.Source.Local()) {
		return nil
	}
	name := settings.Get(pluginTool, "name").Scalar()
	match := plugin.Match(world.Plugins(), name, nil, source.dir())
	if match == nil {
		// The render reports a source that does not open.
		if files, err := world.Open(source.Location.Source); err == nil {
			match = plugin.Match(world.Plugins(), name, files, source.dir())
		}
	}
	if match == nil {
		return nil
	}
	return &plugin.Spec{
		Source: source.Location.Source, Dir: source.dir(),
		Command: match.Command, Env: s.pluginEnvironment(source),
	}
}

func (s Spec) pluginEnvironment(source source) []string {
	build, settings := s.variablesOf(source), source.settings().Get(pluginTool)
	build["KUBE_VERSION"] = s.KubernetesVersion
	all := maps.Clone(build)
	for _, entry := range settings.Get("env").Items() {
		all["ARGOCD_ENV_"+entry.Get("name").Scalar()] = build.expand(entry.Get("value").Scalar())
	}
	all["ARGOCD_APP_PARAMETERS"] = string(settings.Get("parameters").JSON())
	for _, parameter := range settings.Get("parameters").Items() {
		addParameter(all, parameter)
	}
	var environment []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		environment = append(environment, name+"="+all[name])
	}
	return environment
}

var notInVariableName = regexp.MustCompile(`[^A-Z0-9_]`)

func addParameter(all variables, parameter object.Node) {
	escaped := func(name string) string { return notInVariableName.ReplaceAllString(strings.ToUpper(name), "_") }
	name := "PARAM_" + escaped(parameter.Get("name").Scalar())
	if text := parameter.Get("string"); text.Exists() {
		all[name] = text.Scalar()
	}
	for key, value := range parameter.Get("map").Fields() {
		all[name+"_"+escaped(key)] = value.Scalar()
	}
	for i, value := range parameter.Get("array").Strings() {
		all[fmt.Sprintf("%s_%d", name, i)] = value
	}
}

func (r *render) noCommand() *unit.Stop {
	settings := r.settings.Get(pluginTool)
	who := "a plugin"
	if name := settings.Get("name").Scalar(); name != "" {
		who = "the plugin " + name
	}
	stop := unit.Skipped("%s renders %s, and the operator's settings name no command for it", who, r.dir)
	return r.blame(stop.WithRemedy(unit.AddPlugin), settings)
}

// generatorFiles are the files of tools that Argo CD runs through a plugin that finds them by itself.
var generatorFiles = []string{
	"helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d",
	"kcl.mod", "*.k", "cue.mod", "*.cue", "cdk8s.yaml", "PklProject", "*.nix",
}

// needsPlugin skips a folder of such a tool, which would otherwise look like an Application with no objects.
func (r *render) needsPlugin() *unit.Stop {
	// The folder was listed already, for its manifests.
	entries, _ := r.files.ReadDir(r.dir)
	for _, entry := range entries {
		if slices.ContainsFunc(generatorFiles, func(pattern string) bool { return Matches(pattern, entry.Name) }) {
			return unit.Skipped(
				"%s needs a plugin, and the operator's settings name no command for it",
				path.Join(r.dir, entry.Name),
			).WithRemedy(unit.AddPlugin)
		}
	}
	return nil
}
