package schema

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

var builtInTypes = sync.OnceValue(func() map[runtimeschema.GroupVersionKind]reflect.Type {
	types := maps.Clone(scheme.Scheme.AllKnownTypes())
	types[apiextensionsv1.SchemeGroupVersion.WithKind(CRDKind)] = reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
	maps.DeleteFunc(types, func(_ runtimeschema.GroupVersionKind, t reflect.Type) bool {
		_, isObject := t.FieldByName("ObjectMeta")
		return !isObject
	})
	return types
})

func builtInType(apiVersion, kind string) reflect.Type {
	return builtInTypes()[runtimeschema.FromAPIVersionAndKind(apiVersion, kind)]
}

// CheckBuiltIn returns the faults of an object that is, or is meant to be, of one of Kubernetes' own kinds.
// It returns false for any other.
func CheckBuiltIn(o *object.Object, release Release) ([]Fault, bool) {
	c := &checker{release: release}
	t := builtInType(o.APIVersion, o.Kind)
	if t == nil {
		c.misnamedKind(o)
		return c.faults, len(c.faults) > 0
	}
	c.walk(&place{node: o.Root(), shape: shapeOf(t)})
	c.metadata(o, builtInName(o, release))
	return c.result(), true
}

// misnamedKind reports a built-in kind with a slip in its name or its API version.
func (c *checker) misnamedKind(o *object.Object) {
	if _, retired := LifeOf(o.APIVersion, o.Kind); retired {
		return
	}
	var kinds []string
	// The group of a custom resource has a dot in it.
	ownGroup := !strings.Contains(o.Group, ".")
	for known := range builtInTypes() {
		ownGroup = ownGroup || known.Group == o.Group
		if known.GroupVersion().String() == o.APIVersion {
			kinds = append(kinds, known.Kind)
		}
	}
	if near := spelling.Nearest(o.Kind, kinds); near != "" {
		c.add(Fault{At: o.Get("kind"), Code: "kind", Text: "names no kind of `" + o.APIVersion + "`, which has `" + near + "`", Value: near})
		return
	}
	// An unknown alpha or beta version may be that of a newer release.
	current := currentVersion(o.Kind, c.release)
	if current != "" && (ownGroup && stable(o.Version()) || spelling.Nearest(o.APIVersion, []string{current}) != "") {
		c.add(Fault{At: o.Get("apiVersion"), Code: "kind", Text: "has no kind `" + o.Kind + "`, which is in `" + current + "`", Value: current})
	}
}

func stable(version string) bool {
	return !strings.Contains(version, "alpha") && !strings.Contains(version, "beta")
}

// currentVersion is the most mature API version in which a release serves a built-in kind, or "".
func currentVersion(kind string, release Release) string {
	var served []runtimeschema.GroupVersion
	for known := range builtInTypes() {
		if known.Kind != kind {
			continue
		}
		if life, _ := LifeOf(known.GroupVersion().String(), kind); life.Serves(release) {
			served = append(served, known.GroupVersion())
		}
	}
	if len(served) == 0 {
		return ""
	}
	return slices.MaxFunc(served, func(a, b runtimeschema.GroupVersion) int {
		if a.Version == b.Version {
			return strings.Compare(b.Group, a.Group)
		}
		return version.CompareKubeAwareVersionStrings(a.Version, b.Version)
	}).String()
}
