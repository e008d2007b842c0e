package argocd

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

// ownManifests matches the addresses of the manifests that install Argo CD with its own defaults.
var ownManifests = regexp.MustCompile(
	`argoproj/argo-cd\b.*manifests/+(?:ha/)?` +
		`(?:install(?:-with-hydrator)?\.yaml|base\b|(?:cluster|namespace|core)-install)`)

// readInstallation finds out whether a document makes argocd-cm, so that git holds all that goes into it.
func (f *settingsFile) readInstallation(root object.Node) {
	switch kind, name := root.Get("kind").Str(), path.Base(f.name); {
	case kind == "ConfigMap" && root.Get("metadata", "name").Str() == SettingsName:
		if !f.isPatch(root) {
			f.Complete, f.Blank = true, true
		}
	case kind == "Application":
		f.readApplication(root.Get("spec"))
	case kind == "HelmRelease" && root.Get("spec", "chart", "spec", "chart").Str() == ChartName:
		f.installsChart(!root.Get("spec", "valuesFrom").Exists(), root.Get("spec", "values"))
	case name == "Chart.yaml":
		f.readWrapper(root)
	case slices.Contains(kustomize.FileNames, name):
		f.readKustomization(root)
	}
}

// isPatch reports whether a ConfigMap may be only a part of argocd-cm.
func (f *settingsFile) isPatch(configMap object.Node) bool {
	options := configMap.Get("metadata", "annotations", SyncOptionsAnnotation).Str()
	if strings.Contains(options, "ServerSideApply=true") || configMap.Get("sops").Exists() {
		return true
	}
	for dir := path.Dir(f.name); ; dir = path.Dir(dir) {
		if file := kustomize.FileIn(f.files, dir); file != "" {
			kustomization := object.FirstDocument(f.files.Content(file))
			namesFile := func(n object.Node) bool { return n.Str() != "" && path.Join(dir, n.Str()) == f.name }
			if listed := kustomization.Get("resources").Any(namesFile); listed || kustomization.Any(namesFile) {
				return !listed
			}
			if dir == path.Dir(f.name) {
				return true
			}
		}
		if dir == "." {
			return strings.Contains(strings.ToLower(f.name), "patch")
		}
	}
}

func (f *settingsFile) readKustomization(root object.Node) {
	bases := append(root.Get("resources").Strings(), root.Get("bases").Strings()...)
	if slices.ContainsFunc(bases, ownManifests.MatchString) {
		// A component from elsewhere could patch the ConfigMap.
		f.installs(!slices.ContainsFunc(root.Get("components").Strings(), func(component string) bool {
			return f.files.Stat(path.Join(path.Dir(f.name), component)) != tree.Dir
		}))
	}
	for _, chart := range root.Get("helmCharts").Items() {
		if chart.Get("name").Str() != ChartName {
			continue
		}
		var files []string
		for _, file := range append(chart.Find("valuesFile"), chart.Find("additionalValuesFiles[]")...) {
			files = append(files, path.Join(path.Dir(f.name), file.Str()))
		}
		values, inGit := f.valuesIn(files)
		f.installsChart(inGit, append(values, chart.Get("valuesInline"))...)
	}
}

func (f *settingsFile) readApplication(spec object.Node) {
	for _, source := range append(spec.Find("source"), spec.Find("sources[]")...) {
		address := strings.TrimRight(source.Get("repoURL").Str(), "/")
		if ownManifests.MatchString(address + "/" + source.Get("path").Str()) {
			f.installs(true)
		}
		isArtifact := strings.HasPrefix(address, "oci://") && path.Base(address) == ChartName
		if source.Get("chart").Str() != ChartName && !isArtifact {
			continue
		}
		var files []string
		for _, file := range namedFiles(source) {
			// A $ref to another repository names a file that this one lacks.
			_, inRef, _ := strings.Cut(file.Str(), "/")
			files = append(files, inRef)
		}
		values, inGit := f.valuesIn(files)
		inline := object.FirstDocument([]byte(source.Get("helm", "values").Str()))
		f.installsChart(inGit, append(values, inline, source.Get("helm", "valuesObject"))...)
	}
}

// readWrapper reads a chart that depends on Argo CD's. Unless it configures Argo CD, whoever installs it does.
func (f *settingsFile) readWrapper(chart object.Node) {
	for _, dependency := range chart.Get("dependencies").Items() {
		if dependency.Get("name").Str() != ChartName {
			continue
		}
		values, inGit := f.valuesIn([]string{path.Join(path.Dir(f.name), "values.yaml")})
		if !inGit {
			continue
		}
		if own := values[0].Get(cmp.Or(dependency.Get("alias").Str(), ChartName)); own.Get("configs").Exists() {
			f.installsChart(true, own)
		}
	}
}

// valuesIn parses values files, and reports whether git holds them all.
func (f *settingsFile) valuesIn(files []string) (values []object.Node, inGit bool) {
	for _, file := range files {
		if f.files.Stat(file) != tree.File || tree.Withheld(f.files.Content(file)) != "" {
			return values, false
		}
		values = append(values, object.FirstDocument(f.files.Content(file)))
	}
	return values, true
}

func (f *settingsFile) installsChart(valuesInGit bool, values ...object.Node) {
	leavesItOut := func(layer object.Node) bool { return layer.Get("configs", "cm", "create").Value == false }
	if !slices.ContainsFunc(values, leavesItOut) {
		f.installs(valuesInGit)
	}
}

// installs notes an installation that starts from Argo CD's defaults.
func (f *settingsFile) installs(restInGit bool) {
	if restInGit {
		f.Complete = true
	} else {
		f.Unread = append(f.Unread, buildOptionsKey)
	}
}
