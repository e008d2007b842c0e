package references

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
	"github.com/leadline-bot/leadline/config/spelling"
)

// lookalike is an object that a dangling reference may have meant.
type lookalike struct {
	provider *object.Object
	// description names it within the message, and hint is a sentence to add.
	description, hint string
	fixes             []model.Fix
}

// findLookalike tries, in this order, a generated object with a hash after the name, a similar name,
// a related kind, and the same name in another namespace.
func findLookalike(cluster model.Inventory, ref reference.Reference) (lookalike, bool) {
	target, referrer := ref.Target, ref.Name.Object
	path := ref.Name.Path()
	holder := referrer.Root().At(path[:len(path)-1])
	set := func(title, key, value string) []model.Fix {
		return model.FixBy(title, model.Edit{Op: model.Set, At: model.Field(holder.Get(key)), Value: value})
	}
	neighbours := map[string]*object.Object{}
	var names []string
	var elsewhere []*object.Object
	for _, o := range cluster.List(providerKinds(target.Kind)...) {
		switch id := provided(o); {
		case !id.Is(target.Group, target.Kind):
		case o.Origin.Unhashed == target.Name && (o.Unit == referrer.Unit || id.Namespace == target.Namespace):
			return lookalike{
				provider:    o,
				description: "a generated one with a hash after that name",
				hint: " Kustomize adds the hash only to references in the same build and namespace, " +
					"and in fields that it knows.",
			}, true
		case id.Name == target.Name:
			elsewhere = append(elsewhere, o)
		case selector.SameNamespace(id.Namespace, target.Namespace) != selector.No:
			neighbours[id.Name] = o
			names = append(names, id.Name)
		}
	}
	if meant := nearName(target, names); meant != "" {
		return lookalike{provider: neighbours[meant], description: "`" + meant + "`", fixes: retarget(ref, meant)}, true
	}
	for _, kind := range reference.Alternatives(target.Kind) {
		other := object.ID{Group: target.Group, Kind: kind, Namespace: target.Namespace, Name: target.Name}
		if o := cluster.Get(other); o != nil && holder.IsMap() {
			return lookalike{
				provider:    o,
				description: "a " + kind + " of that name",
				fixes:       set("Name the kind "+kind, "kind", kind),
			}, true
		}
	}
	if len(elsewhere) == 0 || mayBeReplicated(cluster, elsewhere) {
		return lookalike{}, false
	}
	found := lookalike{provider: elsewhere[0], description: "one in the namespace `" + elsewhere[0].Namespace + "`"}
	canNameNamespace := holder.Get("namespace").Exists() ||
		strings.HasSuffix(target.Group, "fluxcd.io") || target.Kind == "Gateway"
	if canNameNamespace && holder.IsMap() && len(elsewhere) == 1 {
		found.fixes = set("Name its namespace", "namespace", elsewhere[0].Namespace)
	}
	return found, true
}

// nearName returns the name that the target's is a misspelling of, or "". Another number at the end is no
// misspelling. For Flux's sources, which only git can provide, a word too many or too few at the end is one.
func nearName(target object.ID, names []string) string {
	const digits = "0123456789"
	meant := spelling.Nearest(target.Name, names)
	if meant != "" && strings.TrimRight(meant, digits) != strings.TrimRight(target.Name, digits) {
		return meant
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, target.Name+"-") && !strings.HasPrefix(target.Name, name+"-")
	})
	if target.Group != flux.SourceGroup || len(names) != 1 {
		return ""
	}
	return names[0]
}

// replicatorAnnotation matches the annotations of the controllers that copy Secrets and ConfigMaps.
var replicatorAnnotation = regexp.MustCompile(
	`reflector\.v1\.k8s\.emberstack\.com|replicator\.v1\.mittwald\.de|kubed\.appscode\.com/sync`)

// mayBeReplicated reports whether a controller may copy one of the objects into other namespaces.
func mayBeReplicated(cluster model.Inventory, objects []*object.Object) bool {
	id := provided(objects[0])
	if id.Kind != "Secret" && id.Kind != "ConfigMap" {
		return false
	}
	candidates := slices.Concat(objects,
		cluster.Declared("ClusterExternalSecret"), cluster.Declared("ClusterPolicy"), cluster.Declared("Bundle"))
	return slices.ContainsFunc(candidates, func(o *object.Object) bool {
		isClusterWide := o.Namespace == "" && !slices.Contains(objects, o)
		namesIt := bytes.Contains(o.JSON, []byte(`"`+id.Name+`"`))
		return (isClusterWide && namesIt) || replicatorAnnotation.Match(o.JSON)
	})
}
