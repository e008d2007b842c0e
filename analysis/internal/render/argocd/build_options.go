package argocd

import (
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

// buildLimits is what Kustomize refuses for want of a flag. The zero value refuses nothing.
type buildLimits struct {
	Confined, NoCharts bool
}

const whereOptionsAreSet = "`" + buildOptionsKey + "` in `" + SettingsName + "`"

var (
	loadsAnyFile = regexp.MustCompile(`(?i)--load[-_]restrictor[=\s]+\S*none`)
	enablesHelm  = regexp.MustCompile(`--enable-helm(?:=[tT1]|\s|$)`)
)

// limitsIn is lenient unless git shows all of argocd-cm, and no file there sets the flag.
func limitsIn(settings unit.Settings) buildLimits {
	if !settings.Complete || slices.Contains(settings.Unread, buildOptionsKey) {
		return buildLimits{}
	}
	options := settings.Values[buildOptionsKey]
	return buildLimits{
		Confined: !slices.ContainsFunc(options, loadsAnyFile.MatchString),
		NoCharts: !slices.ContainsFunc(options, enablesHelm.MatchString),
	}
}

// limitsFor leaves them out for a source that Kustomize does not build, so that new options do not reach it.
func limitsFor(world unit.World, s source) buildLimits {
	settings, location := s.settings(), s.Location.Source
	tools := namedTools(settings)
	// Another version of Kustomize can have options of its own.
	if location.Kind == unit.Chart || s.Plugin != nil || settings.Get(kustomizeTool, "version").Exists() ||
		(len(tools) > 0 && tools[0] != kustomizeTool) {
		return buildLimits{}
	}
	if location.Local() {
		files, err := world.Open(location)
		if err != nil || (!tree.InSubmodule(files, s.dir()) && kustomize.FileIn(files, s.dir()) == "") {
			return buildLimits{}
		}
	}
	return limitsIn(world.Settings())
}
