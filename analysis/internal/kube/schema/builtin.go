package schema

import (
	"maps"
	"path"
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
	crd := apiextensionsv1.SchemeGroupVersion.WithKind(CRDKind)
	types[crd] = reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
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
	t := builtInType(o.APIVersion, o.Kind)
	if t == nil {
		c := &checker{release: release}
		c.misnamedKind(o)
		return c.faults, len(c.faults) > 0
	}
	return withRemains(o, func(o *object.Object) []Fault {
		c := &checker{release: release}
		c.walk(&shapedNode{node: o.Root(), shape: shapeOf(t)})
		c.metadata(o, builtInName(o))
		return c.result()
	}), true
}

// BuiltInKinds lists the kinds that a release of Kubernetes serves itself.
func BuiltInKinds(release Release) []runtimeschema.GroupKind {
	kinds := map[runtimeschema.GroupKind]bool{{Group: "apiregistration.k8s.io", Kind: "APIService"}: true}
	for known := range builtInTypes() {
		if lifecycle, _ := LifecycleOf(known.GroupVersion().String(), known.Kind); lifecycle.Removed == 0 ||
			release < lifecycle.Removed {
			kinds[known.GroupKind()] = true
		}
	}
	return slices.Collect(maps.Keys(kinds))
}

// InClient reports whether the Kubernetes client library has a Go type for an object's kind.
func InClient(o *object.Object) bool {
	return o.Kind != CRDKind && builtInType(o.APIVersion, o.Kind) != nil
}

// misnamedKind reports a built-in kind with a typo in its name, or with the wrong API version.
func (c *checker) misnamedKind(o *object.Object) {
	if _, retired := LifecycleOf(o.APIVersion, o.Kind); retired {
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
		text := "names no kind of `" + o.APIVersion + "`, which has `" + near + "`"
		c.add(Fault{At: o.Get("kind"), Code: "kind", Text: text, Value: near})
		return
	}
	current := currentVersion(o.Kind, c.release)
	// An unknown alpha or beta version may be that of a newer release.
	wrongVersion := ownGroup && stable(o.Version())
	if current != "" && (wrongVersion || spelling.Nearest(o.APIVersion, []string{current}) != "") {
		text := "has no kind `" + o.Kind + "`, which is in `" + current + "`"
		fault := Fault{At: o.Get("apiVersion"), Code: "kind", Text: text, Value: current}
		isLater := version.CompareKubeAwareVersionStrings(o.Version(), path.Base(current)) > 0
		if c.release.BeyondSchemas() && o.Group == object.GroupOf(current) && isLater {
			fault.Doubt, fault.Value = NewerRelease, nil
		}
		c.add(fault)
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
		if lifecycle, _ := LifecycleOf(known.GroupVersion().String(), kind); lifecycle.Serves(release) {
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
