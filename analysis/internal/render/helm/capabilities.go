package helm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// askingCapabilities has the fields of chartutil.Capabilities, in their order.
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
	r.capabilities = &askingCapabilities{KubeVersion: *version, HelmVersion: plain.HelmVersion, APIVersions: func(api string) bool {
		return slices.Contains(known, api) || !isBuiltIn(api) && slices.Contains(added(), api)
	}}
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

// builtInAPI is a kind that Kubernetes serves by default from one minor version on, and before another.
type builtInAPI struct {
	version, kind string
	since, until  int
}

// unlistedAPIs are those that client-go's scheme never had, or has dropped.
var unlistedAPIs = []builtInAPI{
	{"apiregistration.k8s.io/v1", "APIService", 10, 0},
	{"apiregistration.k8s.io/v1beta1", "APIService", 7, 22},
	{"autoscaling/v2beta1", "HorizontalPodAutoscaler", 8, 25},
	{"autoscaling/v2beta2", "HorizontalPodAutoscaler", 12, 26},
	{"policy/v1beta1", "PodSecurityPolicy", 10, 25},
}

// betaOffSince is the minor version from which new beta APIs are off by default.
const betaOffSince = 24

var builtInAPIs = sync.OnceValue(func() []builtInAPI {
	apis := slices.Clone(unlistedAPIs)
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		value := reflect.New(goType).Interface()
		introduced, isResource := value.(interface{ APILifecycleIntroduced() (int, int) })
		if !isResource || strings.HasSuffix(kind.Kind, "List") || strings.Contains(kind.Version, "alpha") {
			continue
		}
		api := builtInAPI{version: kind.GroupVersion().String(), kind: kind.Kind}
		_, api.since = introduced.APILifecycleIntroduced()
		if removed, ends := value.(interface{ APILifecycleRemoved() (int, int) }); ends {
			_, api.until = removed.APILifecycleRemoved()
		}
		if api.since < betaOffSince || !strings.Contains(kind.Version, "beta") {
			apis = append(apis, api)
		}
	}
	return apis
})

// servedAPIs lists what Kubernetes 1.minor serves, as discovery gives it to Helm.
func servedAPIs(minor int) []string {
	var served []string
	for _, api := range builtInAPIs() {
		if api.since <= minor && (api.until == 0 || minor < api.until) {
			served = append(served, api.version, api.version+"/"+api.kind)
		}
	}
	slices.Sort(served)
	return slices.Compact(served)
}

// isBuiltIn reports whether an API belongs to a group of Kubernetes itself, which no CRD adds to.
func isBuiltIn(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	return !strings.Contains(group, ".") || group == "apiregistration.k8s.io" || scheme.Scheme.IsGroupRegistered(group)
}
