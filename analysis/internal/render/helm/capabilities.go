package helm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// askingCapabilities is .Capabilities for a chart that only calls APIVersions.Has, so that the cluster's APIs are
// read only if they matter. It has the fields of chartutil.Capabilities, in their order.
// Its name and that of apiQuestion show in the errors of templates.
type askingCapabilities struct {
	KubeVersion chartutil.KubeVersion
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

func (r *render) setCapabilities() error {
	version, err := kubeVersion(r.release.KubernetesVersion)
	if err != nil {
		return err
	}
	if wanted := r.root.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version.Version) {
		return r.loader.folderOf(r.root).stop(chartutil.ChartfileName,
			fmt.Errorf("the chart needs Kubernetes %s, and the cluster has %s", wanted, version.Version))
	}
	plain := chartutil.DefaultCapabilities.Copy()
	plain.KubeVersion, r.capabilities = *version, plain
	if r.release.NoCluster {
		plain.APIVersions = slices.Concat(plain.APIVersions, r.release.APIVersions)
		return nil
	}
	minor, _ := strconv.Atoi(version.Minor)
	known := slices.Concat(servedAPIs(minor), r.release.APIVersions, definedAPIs(r.crds))
	if r.listsAPIs() {
		plain.APIVersions = slices.Concat(known, r.env.APIVersions())
		return nil
	}
	added := sync.OnceValue(r.env.APIVersions)
	r.capabilities = &askingCapabilities{
		KubeVersion: *version,
		HelmVersion: plain.HelmVersion,
		APIVersions: func(api string) bool {
			return slices.Contains(known, api) || (!isBuiltIn(api) && slices.Contains(added(), api))
		},
	}
	return nil
}

func kubeVersion(text string) (*chartutil.KubeVersion, error) {
	text = cmp.Or(text, config.DefaultKubernetesVersion)
	if strings.Count(text, ".") == 1 {
		text += ".0"
	}
	version, err := chartutil.ParseKubeVersion(text)
	if err != nil {
		return nil, unit.Failed("%q is not a Kubernetes version", text)
	}
	return version, nil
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
