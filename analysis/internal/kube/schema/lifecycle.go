package schema

import "reflect"

// Lifecycle is the releases in which a built-in API version was introduced, deprecated and removed. 0 stands for never.
type Lifecycle struct {
	Introduced, Deprecated, Removed Release
}

// Serves reports whether a release has the version.
func (l Lifecycle) Serves(r Release) bool {
	return l.Introduced <= r && (l.Removed == 0 || r < l.Removed)
}

// Successor is the API version to use for a built-in kind in a release, or "" if the kind is gone.
func Successor(kind string, release Release) string {
	if kind == "APIService" {
		return "apiregistration.k8s.io/v1"
	}
	return currentVersion(kind, release)
}

// unrecordedLifecycles lists, by "apiVersion kind", what the Go types do not tell.
var unrecordedLifecycles = map[string]Lifecycle{
	"apiextensions.k8s.io/v1beta1 CustomResourceDefinition": {Deprecated: 16, Removed: 22},
	"apiregistration.k8s.io/v1beta1 APIService":             {Deprecated: 19, Removed: 22},
	"autoscaling/v2beta1 HorizontalPodAutoscaler":           {Deprecated: 22, Removed: 25},
	"autoscaling/v2beta2 HorizontalPodAutoscaler":           {Deprecated: 23, Removed: 26},
	"batch/v2alpha1 CronJob":                                {Removed: 21},
	"extensions/v1beta1 PodSecurityPolicy":                  {Deprecated: 11, Removed: 16},
	"policy/v1beta1 PodSecurityPolicy":                      {Deprecated: 21, Removed: 25},
	"node.k8s.io/v1alpha1 RuntimeClass":                     {Removed: 24},
	"rbac.authorization.k8s.io/v1alpha1 ClusterRole":        {Deprecated: 17, Removed: 23},
	"rbac.authorization.k8s.io/v1alpha1 ClusterRoleBinding": {Deprecated: 17, Removed: 23},
	"rbac.authorization.k8s.io/v1alpha1 Role":               {Deprecated: 17, Removed: 23},
	"rbac.authorization.k8s.io/v1alpha1 RoleBinding":        {Deprecated: 17, Removed: 23},
	"scheduling.k8s.io/v1alpha1 PriorityClass":              {Deprecated: 14, Removed: 23},
}

// LifecycleOf returns the lifecycle of a kind in a built-in API version, and false if Kubernetes never had it.
func LifecycleOf(apiVersion, kind string) (Lifecycle, bool) {
	if lifecycle, listed := unrecordedLifecycles[apiVersion+" "+kind]; listed {
		return lifecycle, true
	}
	t := builtInType(apiVersion, kind)
	if t == nil {
		return Lifecycle{}, false
	}
	var lifecycle Lifecycle
	value := reflect.New(t).Interface()
	if marked, is := value.(interface{ APILifecycleIntroduced() (int, int) }); is {
		lifecycle.Introduced = minorOf(marked.APILifecycleIntroduced())
	}
	if marked, is := value.(interface{ APILifecycleDeprecated() (int, int) }); is {
		lifecycle.Deprecated = minorOf(marked.APILifecycleDeprecated())
	}
	if marked, is := value.(interface{ APILifecycleRemoved() (int, int) }); is {
		lifecycle.Removed = minorOf(marked.APILifecycleRemoved())
	}
	return lifecycle, true
}

func minorOf(_, minor int) Release { return Release(minor) }
