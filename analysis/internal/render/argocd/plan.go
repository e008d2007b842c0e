package argocd

import (
	"cmp"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// newSpec finds where each of an Application's sources is.
func newSpec(world unit.World, application *object.Object, cluster config.Cluster, helm unit.Helm) unit.Spec {
	written := Sources(application)
	if len(written) == 0 {
		return unit.Stopping(unit.StopAtField(unit.Failed("the Application has no source"), object.Keys("spec")))
	}
	s := Spec{
		Application:       application.ID,
		Project:           application.Get("spec", "project").Scalar(),
		Namespace:         application.Get("spec", "destination", "namespace").Scalar(),
		KubernetesVersion: cluster.KubernetesVersion,
		KubernetesAssumed: cluster.KubernetesAssumed,
		Helm:              helm,
	}
	for _, settings := range written {
		source := source{
			Field: settings.Path(), Settings: settings.JSON(), planned: object.Wrap(settings.Value),
			Stop: unusable(settings),
		}
		if source.Stop == nil {
			source.Location, source.Stop = located(world, settings, pathsRead(settings, written))
		}
		if source.Stop == nil {
			source.Plugin, source.Jsonnet = s.pluginFor(world, source), s.holdsJsonnet(world, source)
			source.Limits = limitsFor(world, source)
		}
		s.Sources = append(s.Sources, source)
	}
	return s
}

// unusable says why a source cannot even be looked for, or returns nil.
func unusable(settings object.Node) *unit.Stop {
	switch {
	case settings.Get("repoURL").Str() != "":
	case settings.Object.Origin.Template != "":
		// A chart of Applications often leaves the address to whoever installs it.
		stop := unit.Skipped("the values of the chart that makes it leave a repoURL empty")
		return unit.StopAtField(stop.WithRemedy(unit.NameValues), settings.Path())
	default:
		return unit.StopAtField(unit.Failed("a source has no repoURL"), settings.Path())
	}
	keys := []string{"path"}
	if settings.Get("chart").Scalar() != "" {
		keys = []string{"repoURL", "chart", "targetRevision"}
	}
	for _, key := range keys {
		text := settings.Get(key).Str()
		if stray := settings.Object.Origin.Generated && holdsStrayParameter(text); object.Unfilled(text) && !stray {
			return unit.StopAtField(unfilled("the "+key, text), settings.Get(key).Path())
		}
	}
	return nil
}

func unfilled(what, text string) *unit.Stop {
	stop := unit.Skipped("%s %s holds a part that the repository does not fill in", what, text)
	if ofStandIn(text) {
		stop.Remedy = unit.ListClusters
	}
	return stop
}

// holdsStrayParameter reports whether text from an ApplicationSet has a parameter that no generator gave.
// Argo CD then looks for that very text, and fails. Only a cluster's metadata can hold more than git shows.
func holdsStrayParameter(text string) bool {
	return strings.Contains(text, "{{") && !strings.Contains(text, "metadata.")
}

// located takes an address that only a cluster's annotation gives for this repository, if its paths are here.
func located(world unit.World, settings object.Node, paths []string) (location, *unit.Stop) {
	url := settings.Get("repoURL")
	if !ofStandIn(url.Str()) {
		return locate(world, settings, paths), nil
	}
	if source, root := world.Locate(unit.Address{Paths: paths}); source.Local() {
		return location{Source: source, Root: root}, nil
	}
	return location{}, unit.StopAtField(unfilled("the repoURL", url.Str()), url.Path())
}

func locate(world unit.World, settings object.Node, paths []string) location {
	url, revision := strings.TrimSpace(settings.Get("repoURL").Str()), settings.Get("targetRevision").Scalar()
	if chart := settings.Get("chart").Scalar(); chart != "" {
		return location{Source: chartSource(url, chart, revision), Root: "."}
	}
	address := unit.Address{URL: url, Paths: paths}
	prefix := settings.Get("tagPrefix").Scalar()
	switch {
	case prefix != "" && isVersion(revision) && !strings.HasPrefix(url, "oci://"):
		address.Pin = prefix + revision
	case strings.HasPrefix(revision, "refs/heads/"):
		address.Branch = strings.TrimPrefix(revision, "refs/heads/")
	case strings.HasPrefix(revision, "refs/tags/"):
		address.Pin = strings.TrimPrefix(revision, "refs/tags/")
	case isRange(revision):
		address.Range = revision
		if !strings.HasPrefix(url, "oci://") {
			address.TagPrefix = prefix
		}
	case object.Unfilled(revision):
		// Whoever fills it in names the branch that they deploy from.
		address.Revision = "HEAD"
	default:
		address.Revision = cmp.Or(revision, "HEAD")
	}
	source, root := world.Locate(address)
	return location{Source: source, Root: root}
}

func chartSource(url, chart, version string) unit.Source {
	source := unit.Source{Kind: unit.Chart, URL: strings.TrimRight(url, "/"), Name: chart, Range: version}
	switch {
	case !strings.Contains(url, "://"):
		source.URL = "oci://" + source.URL
	case strings.HasPrefix(url, "oci://"):
		// With the scheme, Argo CD takes the address for that of the chart itself, and ignores the name.
		source.Name = ""
	}
	if strings.HasPrefix(version, "sha256:") {
		source.Ref, source.Range = version, ""
	}
	return source
}

// isRange reports whether a revision selects among tags, as "1.2.*" does.
func isRange(revision string) bool {
	if !strings.ContainsAny(revision, "*^~<>=|") && !strings.HasSuffix(strings.ToLower(revision), ".x") {
		return false
	}
	_, err := semver.NewConstraint(revision)
	return err == nil
}

func isVersion(revision string) bool {
	_, err := semver.NewVersion(revision)
	return err == nil
}

// pathsRead lists what an Application reads of one source: its path, and the values files that name its ref.
func pathsRead(settings object.Node, all []object.Node) []string {
	var paths []string
	if dir := settings.Get("path").Scalar(); dir != "" {
		paths = append(paths, path.Clean(dir))
	}
	ref := settings.Get("ref").Scalar()
	for _, other := range all {
		for _, file := range namedFiles(other) {
			if name, found := strings.CutPrefix(file.Str(), "$"+ref+"/"); found && ref != "" {
				paths = append(paths, fixedPart(path.Clean(name)))
			}
		}
	}
	return paths
}

// namedFiles lists the fields of a source that name a file for Helm.
func namedFiles(settings object.Node) []object.Node {
	return append(settings.Find("helm.valueFiles[]"), settings.Find("helm.fileParameters[].path")...)
}
