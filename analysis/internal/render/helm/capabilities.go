package helm

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// askingCapabilities is .Capabilities for a chart that only calls APIVersions.Has, so that the cluster's APIs are
// read only if they matter. It has the fields of Helm's own Capabilities, in their order.
// Its name and that of apiQuestion show in the errors of templates.
type askingCapabilities struct {
	KubeVersion common.KubeVersion
	APIVersions apiQuestion
	HelmVersion any
}

// apiQuestion answers .Capabilities.APIVersions.Has. It is a function, because that survives a template's deepCopy.
type apiQuestion func(version string) bool

// Has reports whether the cluster serves "group/version" or "group/version/Kind".
func (q apiQuestion) Has(version string) bool { return q(version) }

// String and MarshalJSON serve templates that print their whole context.
func (apiQuestion) String() string               { return "[]" }
func (apiQuestion) MarshalJSON() ([]byte, error) { return json.Marshal([]string{}) }

// listingCapabilities is .Capabilities with all the APIs listed.
type listingCapabilities struct {
	KubeVersion common.KubeVersion
	APIVersions common.VersionSet
	HelmVersion any
}

func (r *render) setCapabilities() error {
	version, err := r.kubeVersion()
	if err != nil {
		return err
	}
	listing := &listingCapabilities{KubeVersion: *version, HelmVersion: r.helm.version()}
	r.capabilities = listing
	if r.release.NoCluster {
		listing.APIVersions = slices.Concat(r.helm.ownAPIs(), r.release.APIVersions)
		return nil
	}
	known := slices.Concat(servedAPIs(minorOf(version)), r.release.APIVersions, definedAPIs(r.crds))
	if r.release.Runner == unit.BuildAndTemplate || r.release.Runner == unit.TemplateOnly {
		// `helm template` adds the APIs that it is told of to its own.
		known = slices.Concat(r.helm.ownAPIs(), known)
	}
	if r.listsAPIs() {
		listing.APIVersions = slices.Concat(known, r.env.APIVersions())
		return nil
	}
	added := sync.OnceValue(r.env.APIVersions)
	r.capabilities = &askingCapabilities{
		KubeVersion: *version,
		HelmVersion: listing.HelmVersion,
		APIVersions: func(api string) bool {
			return slices.Contains(known, api) || (!isBuiltIn(api) && slices.Contains(added(), api))
		},
	}
	return nil
}

// listsAPIs reports whether a template uses the API versions as a list, and not only through Has.
func (r *render) listsAPIs() bool {
	lists := func(code string) bool {
		return strings.Count(code, ".APIVersions") > strings.Count(code, ".APIVersions.Has")
	}
	for _, t := range r.templates {
		if lists(t.text) {
			return true
		}
	}
	return lists(r.valuesCode)
}

// definedAPIs lists what CRDs serve. Helm installs a chart's crds/ before it runs the templates.
func definedAPIs(crds []*object.Object) []string {
	var apis []string
	for _, crd := range crds {
		spec := crd.Get("spec")
		for _, name := range spec.Find("versions[].name") {
			version := spec.Get("group").Str() + "/" + name.Str()
			apis = append(apis, version, version+"/"+spec.Get("names", "kind").Str())
		}
	}
	return apis
}
