package flux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// noDigestTracking is the feature gate with which helm-controller leaves a chart's version as it is.
const noDigestTracking = "DisableChartDigestTracking"

// These stand in for what Flux puts after the plus in a chart's version. They are fixed, so that they show no change.
const (
	anyRevision   = "0123456789ab"
	anyGeneration = "1"
)

// digestBuild is what helm-controller adds to the version of a chart that an artifact holds.
func (p planner) digestBuild() string {
	if slices.Contains(p.world.Installation().Switches, noDigestTracking) {
		return ""
	}
	return anyRevision
}

func followsRevision(template object.Node) bool {
	return template.Get("reconcileStrategy").Str() == "Revision" &&
		template.Get("sourceRef", "kind").Str() != "HelmRepository"
}

func valuesFilesOf(template object.Node) []string {
	files := template.Get("valuesFiles").Strings()
	if older := template.Get("valuesFile").Str(); older != "" {
		files = append([]string{older}, files...)
	}
	return files
}

// packageBuild is what source-controller adds to the version of the chart that a HelmChart's spec names.
func packageBuild(template object.Node) string {
	var parts []string
	if followsRevision(template) {
		parts = append(parts, anyRevision)
	}
	if len(valuesFilesOf(template)) > 0 {
		parts = append(parts, anyGeneration)
	}
	return strings.Join(parts, ".")
}

// packageKey is the spec of a HelmChart as text, or "" if each new revision of its source makes a new package.
func packageKey(template object.Node) string {
	if followsRevision(template) || !template.Get("reconcileStrategy").Known() {
		return ""
	}
	// A HelmRelease lends its interval to the HelmChart that it makes.
	interval := cmp.Or(template.Get("interval").Str(), template.Object.Get("spec", "interval").Str())
	return string(template.JSON()) + interval
}

// KeepsPackage reports whether a release has its chart in this repository, and Flux packages that chart anew only
// for another name or version. Any edit to the spec of its HelmChart also makes a new package.
func KeepsPackage(before, after unit.Spec) bool {
	was, wasRelease := before.(releaseSpec)
	now, isRelease := after.(releaseSpec)
	return wasRelease && isRelease && now.Found.PackageKey != "" && was.Found.PackageKey == now.Found.PackageKey &&
		was.Chart.Release.Source.Local() && now.Chart.Release.Source.Local()
}
