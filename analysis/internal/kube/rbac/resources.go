package rbac

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

// Resources says, by API group, which resource each name stands for. A name is a plural, a singular or a short name.
type Resources map[string]map[string]string

// withoutKind lists, by group, the resources that only authorization knows, and those whose Go types are gone.
var withoutKind = map[string][]string{
	"":                      {"users", "groups"},
	"authentication.k8s.io": {"userextras", "uids", "users", "groups"},
	"certificates.k8s.io":   {"signers"},
	"policy":                {"podsecuritypolicies"},
	"extensions":            {"podsecuritypolicies"},
}

// shortNames holds those of kubectl that people most often write in a role.
var shortNames = map[string]string{
	"configmaps": "cm", "deployments": "deploy", "services": "svc", "persistentvolumeclaims": "pvc",
	"persistentvolumes": "pv", "horizontalpodautoscalers": "hpa", "poddisruptionbudgets": "pdb", "statefulsets": "sts",
	"customresourcedefinitions": "crds",
}

// BuiltInResources lists those of a release of Kubernetes.
func BuiltInResources(release schema.Release) Resources {
	known := Resources{}
	for _, kind := range schema.BuiltInKinds(release) {
		plural := pluralOf(kind.Kind)
		known.add(kind.Group, plural, strings.ToLower(kind.Kind), shortNames[plural])
	}
	for group, plurals := range withoutKind {
		for _, plural := range plurals {
			known.add(group, plural)
		}
	}
	return known
}

// DefinedResources lists those of some CRDs.
func DefinedResources(crds []*object.Object) Resources {
	known := Resources{}
	for _, crd := range crds {
		names := crd.Get("spec", "names")
		others := append(names.Get("shortNames").Strings(), strings.ToLower(names.Get("kind").Str()))
		known.add(crd.Get("spec", "group").Str(), names.Get("plural").Str(), others...)
	}
	return known
}

func pluralOf(kind string) string {
	plural, _ := meta.UnsafeGuessKindToResource(runtimeschema.GroupVersionKind{Kind: kind})
	return plural.Resource
}

func (r Resources) add(group, plural string, others ...string) {
	if r[group] == nil {
		r[group] = map[string]string{}
	}
	r[group][plural] = plural
	for _, name := range others {
		r[group][name] = cmp.Or(r[group][name], plural)
	}
	delete(r[group], "")
}

func (r Resources) serves(group, resource string) bool {
	return resource != "" && r[group][resource] == resource
}

// meantIn is the resource of a group that a name is another form of, or "". With typos, a near name counts too.
func (r Resources) meantIn(group, name string, typos bool) string {
	name = strings.ToLower(name)
	if plural := cmp.Or(r[group][name], r[group][strings.TrimSuffix(name, "s")]); plural != "" || !typos {
		return plural
	}
	return spelling.Nearest(name, slices.Collect(maps.Values(r[group])))
}

// homeOf is the only group that has a resource under that name.
func (r Resources) homeOf(name string) (group, resource string) {
	// Events are in two groups, and so were the workloads of old.
	if plural := r.meantIn("", name, false); plural != "" {
		return "", plural
	}
	for other := range r {
		if plural := r.meantIn(other, name, false); plural != "" && other != "extensions" {
			if resource != "" {
				return "", ""
			}
			group, resource = other, plural
		}
	}
	return group, resource
}
