package flux

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// foundChart is how a HelmRelease comes by its chart.
type foundChart struct {
	// Field is the field of the owner that is at fault when there is no such chart.
	Field object.Path
	// Location is set for a chart that lies among the files of a source.
	Location *location `json:",omitempty"`
	// PackageKey is set when Flux keeps its package of such a chart until this, or the chart's version, changes.
	PackageKey string `json:",omitempty"`
}

// findChart records in spec where a HelmRelease's chart is.
func (p planner) findChart(spec *helm.Spec) (foundChart, *unit.Stop) {
	reference := p.spec("chartRef")
	if !reference.Exists() {
		template, key := p.spec("chart", "spec"), "chart"
		if template.Get("version").Exists() && template.Get("sourceRef", "kind").Str() == "HelmRepository" {
			key = "version"
		}
		found := foundChart{Field: template.Get(key).Path()}
		stop := p.chartFromTemplate(spec, &found, template)
		return found, stop
	}
	id, found := referenced(reference), foundChart{Field: reference.Path()}
	if id.Kind == "ExternalArtifact" {
		at, stop := p.locate(reference, ".")
		spec.Release.Source, spec.Release.Dir, spec.Release.Build = at.Source, at.Dir, p.digestBuild()
		found.Location = &at
		return found, stop
	}
	source := p.findSource(id)
	switch {
	case source == nil:
		return found, sourceNotInRepository(id)
	case id.Kind == "HelmChart":
		stop := p.chartFromTemplate(spec, &found, source.Get("spec"))
		return found, stop
	}
	remote, stop := chosenBy(source)
	if stop != nil {
		return found, stop
	}
	spec.Release.Build = p.digestBuild()
	return found, remoteChart(spec, remote, source)
}

// chosenBy reads the ref of an OCIRepository. A tag stays beside its digest, since only the tag tells the version.
func chosenBy(source *object.Object) (unit.Source, *unit.Stop) {
	ref, remote := source.Get("spec", "ref").StringMap(), unit.Source{Layer: unit.FirstLayer}
	switch tag := ref["tag"]; {
	case ref["digest"] != "":
		remote.Ref = strings.TrimPrefix(tag+"@"+ref["digest"], "@")
	case ref["semver"] != "":
		remote.Range, remote.Search = ref["semver"], true
	case strings.Contains(tag, "+") && !object.HasPlaceholder(tag):
		return remote, unit.Failed("%s names the tag %s, and no tag can hold a plus: Helm pushes that version as %s",
			source.ID, tag, strings.ReplaceAll(tag, "+", "_"))
	default:
		remote.Ref = cmp.Or(tag, "latest")
	}
	return remote, nil
}

// shortVersion matches what Helm takes for a registry's tag, and Flux for a range.
var shortVersion = regexp.MustCompile(`^v?\d+(\.\d+)?([-+].*)?$`)

// chartFromTemplate reads the spec of a HelmChart.
func (p planner) chartFromTemplate(spec *helm.Spec, found *foundChart, template object.Node) *unit.Stop {
	reference, name := template.Get("sourceRef"), template.Get("chart").Scalar()
	root := "."
	switch id := referenced(reference); {
	case name == "":
		return unit.Skipped("%s names no chart", p.owner.ID)
	case id.Kind == "HelmRepository":
		repository := p.findSource(id)
		if repository == nil {
			return sourceNotInRepository(id)
		}
		remote := unit.Source{Name: name, Range: template.Get("version").Scalar()}
		remote.Search = shortVersion.MatchString(remote.Range)
		if stop := remoteChart(spec, remote, repository); stop != nil {
			return stop
		}
	default:
		at, stop := p.locate(reference, name)
		if stop != nil {
			return stop
		}
		spec.Release.Source, spec.Release.Dir, root = at.Source, at.Dir, at.Root
		found.Location, found.PackageKey = &at, packageKey(template)
	}
	spec.Release.Build = packageBuild(template)
	for _, file := range valuesFilesOf(template) {
		if object.HasPlaceholder(file) {
			return holdsUnknownVariable("the path " + file)
		}
		spec.Values = append(spec.Values, helm.Values{
			Source: spec.Release.Source, Path: inside(root, file),
			Optional: template.Get("ignoreMissingValuesFiles").Bool(),
		})
	}
	return nil
}

// hasValuesFile reports whether any of valuesFiles is there to take the place of the chart's defaults.
func hasValuesFile(env unit.Env, spec helm.Spec) bool {
	return slices.ContainsFunc(spec.Values, func(values helm.Values) bool {
		if !values.Optional {
			return values.Path != ""
		}
		files, err := env.Open(values.Source)
		return err == nil && files.Stat(values.Path) == tree.File
	})
}

// remoteChart completes the address of a chart with what its HelmRepository or OCIRepository says.
func remoteChart(spec *helm.Spec, remote unit.Source, source *object.Object) *unit.Stop {
	remote.Kind, remote.URL = unit.Chart, source.Get("spec", "url").Str()
	switch {
	case remote.URL == "":
		return unit.Skipped("its source %s has no address", source.ID)
	case object.HasPlaceholder(remote.URL + remote.Name + remote.Ref + remote.Range):
		return holdsUnknownVariable("the chart " + remote.String())
	}
	spec.Release.Source, spec.Release.Dir = withAccess(remote, source), "."
	return nil
}
