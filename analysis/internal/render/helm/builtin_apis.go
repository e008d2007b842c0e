package helm

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/kubernetes/scheme"
)

// builtInAPI is a kind that Kubernetes serves by default from one minor version on, and before another.
type builtInAPI struct {
	version, kind string
	since, until  int
}

// unlistedAPIs are those that client-go's scheme never had or has dropped, and the one late beta that was on.
var unlistedAPIs = []builtInAPI{
	{"apiregistration.k8s.io/v1", "APIService", 10, 0},
	{"apiregistration.k8s.io/v1beta1", "APIService", 7, 22},
	{"autoscaling/v2beta1", "HorizontalPodAutoscaler", 8, 25},
	{"autoscaling/v2beta2", "HorizontalPodAutoscaler", 12, 26},
	{"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", 26, 32},
	{"flowcontrol.apiserver.k8s.io/v1beta3", "PriorityLevelConfiguration", 26, 32},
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
