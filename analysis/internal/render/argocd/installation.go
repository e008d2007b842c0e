package argocd

import (
	"bytes"
	"cmp"
	"path"
	"regexp"

	"github.com/Masterminds/semver/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// ChartName is the name of the chart that installs Argo CD.
const ChartName = "argo-cd"

var (
	// releaseNumber finds the version in Argo CD's image, and in the address of its manifests.
	releaseNumber = regexp.MustCompile(
		`argoproj/(?:argocd:|argocd\s+newTag: *["']?|argo-cd(?:/|\S*[?&]ref=|/refs/tags/))v(\d+)\.(\d+)\.\d`)
	// namesChart spares the parsing of files that only have the name in a label.
	namesChart = regexp.MustCompile(`(?m)(?:chart|name|url|repoURL)["']?:\s*\S*` + ChartName + `["']?\s*(?:[,}#]|$)`)
	imageTag   = regexp.MustCompile(`^v(\d+)\.(\d+)\.\d`)
)

// chartReleases gives the first version of the chart for each version of Argo CD, newest first.
var chartReleases = []struct {
	chart *semver.Version
	runs  []unit.Minor
}{
	// Newer charts are not known, and may hold any later Argo CD.
	{semver.MustParse("10.2.0"), []unit.Minor{unit.MinorOf(3, 4), unit.Latest}},
	{semver.MustParse("9.5.12"), []unit.Minor{unit.MinorOf(3, 4)}},
	{semver.MustParse("9.4.0"), []unit.Minor{unit.MinorOf(3, 3)}},
	{semver.MustParse("9.1.0"), []unit.Minor{unit.MinorOf(3, 2)}},
	{semver.MustParse("8.3.0"), []unit.Minor{unit.MinorOf(3, 1)}},
	{semver.MustParse("8.0.0"), []unit.Minor{unit.MinorOf(3, 0)}},
	{semver.MustParse("0.0.0"), []unit.Minor{unit.MinorOf(2, 14)}},
}

// InstallationIn reads Argo CD's version off its image, the address of its manifests, or its chart's version.
func (Controller) InstallationIn(text []byte) (found unit.Installation) {
	for _, match := range releaseNumber.FindAllSubmatch(text, -1) {
		found.Versions = append(found.Versions, unit.ParseMinor(string(match[1]), string(match[2])))
	}
	if !namesChartOnALine(text) {
		return found
	}
	// A file that does not parse is reported where it is rendered.
	documents, _ := object.Documents(text)
	for _, document := range documents {
		found.Versions = append(found.Versions, versionsOfChart(object.WrapJSON(document.JSON))...)
	}
	return found
}

// namesChartOnALine spares most text the regular expression, which is slow.
func namesChartOnALine(text []byte) bool {
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte(ChartName)) && namesChart.Match(line) {
			return true
		}
	}
	return false
}

// versionsOfChart looks wherever a chart is named: in an owner, a source, a Chart.yaml or a kustomization.
func versionsOfChart(document object.Node) (versions []unit.Minor) {
	var overridden []unit.Minor
	document.Walk(func(n object.Node) bool {
		if !n.IsMap() {
			return true
		}
		if tag := imageTag.FindStringSubmatch(n.Get("global", "image", "tag").Str()); tag != nil {
			overridden = append(overridden, unit.ParseMinor(tag[1], tag[2]))
		}
		name := cmp.Or(n.Get("chart").Str(), n.Get("url").Str(), n.Get("name").Str())
		version := cmp.Or(n.Get("version").Scalar(), n.Get("targetRevision").Scalar(), n.Get("ref", "tag").Scalar())
		// A chart of the repository's own can have that name too, at the top of its Chart.yaml.
		if path.Base(name) == ChartName && version != "" && len(n.Path()) > 0 {
			versions = append(versions, runByChart(version)...)
		}
		return true
	})
	if len(versions) > 0 && len(overridden) > 0 {
		return overridden
	}
	return versions
}

func runByChart(version string) []unit.Minor {
	exact, err := semver.NewVersion(version)
	for _, known := range chartReleases {
		if err == nil && !exact.LessThan(known.chart) {
			return known.runs
		}
	}
	return []unit.Minor{unit.Latest}
}
