package schema

import "reflect"

// Life is the releases in which a built-in API version came, was deprecated and went. 0 stands for never.
type Life struct {
	Introduced, Deprecated, Removed Release
}

// Serves reports whether a release has the version.
func (l Life) Serves(r Release) bool { return l.Introduced <= r && (l.Removed == 0 || r < l.Removed) }

// Successor is the API version to use for a built-in kind in a release, or "" if the kind is gone.
func Successor(kind string, release Release) string {
	if kind == "APIService" {
		return "apiregistration.k8s.io/v1"
	}
	return currentVersion(kind, release)
}

// unrecorded lists the lives that the Go types do not tell, by "apiVersion kind".
var unrecorded = map[string]Life{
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

// LifeOf returns the life of a kind in a built-in API version, and false if Kubernetes never had it.
func LifeOf(apiVersion, kind string) (Life, bool) {
	if life, listed := unrecorded[apiVersion+" "+kind]; listed {
		return life, true
	}
	t := builtInType(apiVersion, kind)
	if t == nil {
		return Life{}, false
	}
	var life Life
	value := reflect.New(t).Interface()
	if marked, is := value.(interface{ APILifecycleIntroduced() (int, int) }); is {
		life.Introduced = minorOf(marked.APILifecycleIntroduced())
	}
	if marked, is := value.(interface{ APILifecycleDeprecated() (int, int) }); is {
		life.Deprecated = minorOf(marked.APILifecycleDeprecated())
	}
	if marked, is := value.(interface{ APILifecycleRemoved() (int, int) }); is {
		life.Removed = minorOf(marked.APILifecycleRemoved())
	}
	return life, true
}

func minorOf(_, minor int) Release { return Release(minor) }
