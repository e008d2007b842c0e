package references

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

func titled(o *object.Object) string { return fmt.Sprintf("%s `%s`", o.Kind, o.Name) }

// provided is what an object puts in the cluster for others to refer to: itself, or the Secret that it makes.
func provided(o *object.Object) object.ID {
	if secret, makes := reference.MadeSecret(o); makes {
		return secret
	}
	return o.ID
}

func sameTarget(a, b object.ID) bool {
	return a.Name == b.Name && a.Is(b.Group, b.Kind) && selector.SameNamespace(a.Namespace, b.Namespace) != selector.No
}

func providerKinds(kind string) []string {
	if kind == "Secret" {
		return append([]string{kind}, reference.SecretMakers...)
	}
	return []string{kind}
}

// providers lists what provides a target. The referrer's own unit comes first, which spares rendering the others.
func providers(side model.Revision, referrer *object.Object, target object.ID) []*object.Object {
	among := func(objects []*object.Object) (found []*object.Object) {
		for _, o := range objects {
			if (o.Kind == target.Kind || target.Kind == "Secret") && sameTarget(provided(o), target) {
				found = append(found, o)
			}
		}
		return found
	}
	if own := side.Unit(referrer.Unit); own != nil {
		if found := among(own.Objects); len(found) > 0 {
			return found
		}
	}
	return among(side.Cluster(referrer.Cluster).List(providerKinds(target.Kind)...))
}

// offers lists the keys or ports of a provider, if git shows them all.
func offers(provider *object.Object) (names []string, complete bool) {
	if provider.Kind != "Service" {
		return reference.KeysOf(provider)
	}
	ports := provider.Get("spec", "ports")
	for _, field := range append(ports.Find("[].port"), ports.Find("[].name")...) {
		names = append(names, field.Scalar())
	}
	return names, len(names) > 0 && ports.AllKnown() && provider.Get("spec", "type").Str() != "ExternalName"
}

// builtIn tells what every cluster has, or what installing Flux makes.
func builtIn(id object.ID) bool {
	switch id.Kind {
	case "ServiceAccount":
		return id.Name == "default"
	case "ConfigMap":
		return id.Name == "kube-root-ca.crt"
	case "Service":
		return id.Name == "kubernetes"
	case "Role", "ClusterRole", "PriorityClass":
		return strings.HasPrefix(id.Name, "system") || slices.Contains([]string{"cluster-admin", "admin", "edit", "view", "extension-apiserver-authentication-reader"}, id.Name)
	}
	return id.Name == "flux-system" && id.Namespace == "flux-system"
}

// lookalike is an object that a reference to nothing may have meant.
type lookalike struct {
	provider *object.Object
	how      string
	hint     string
	fixes    []model.Fix
}

func findLookalike(cluster model.Inventory, ref reference.Reference) (lookalike, bool) {
	target, referrer := ref.Target, ref.Name.Object
	path := ref.Name.Path()
	holder := referrer.Root().At(path[:len(path)-1])
	set := func(title string, field object.Node, value string) []model.Fix {
		return model.FixBy(title, model.Edit{Op: model.Set, At: model.Field(field), Value: value})
	}
	neighbours := map[string]*object.Object{}
	var names []string
	var elsewhere []*object.Object
	for _, o := range cluster.List(providerKinds(target.Kind)...) {
		switch id := provided(o); {
		case !id.Is(target.Group, target.Kind):
		case o.Origin.Unhashed == target.Name && (o.Unit == referrer.Unit || id.Namespace == target.Namespace):
			return lookalike{provider: o, how: "a generated one with a hash after that name",
				hint: " Kustomize adds the hash only to references in the same build and namespace, and in fields that it knows."}, true
		case id.Name == target.Name:
			elsewhere = append(elsewhere, o)
		case selector.SameNamespace(id.Namespace, target.Namespace) != selector.No:
			neighbours[id.Name], names = o, append(names, id.Name)
		}
	}
	if meant := nearName(target, names); meant != "" {
		fixes := model.FixBy(fmt.Sprintf("Refer to `%s`", meant), model.Edit{Op: model.Replace, At: model.Field(ref.Name), Old: target.Name, New: meant})
		return lookalike{provider: neighbours[meant], how: fmt.Sprintf("`%s`", meant), fixes: fixes}, true
	}
	for _, kind := range reference.Alternatives(target.Kind) {
		other := object.ID{Group: target.Group, Kind: kind, Namespace: target.Namespace, Name: target.Name}
		if o := cluster.Get(other); o != nil && holder.IsMap() {
			return lookalike{provider: o, how: "a " + kind + " of that name", fixes: set("Name the kind "+kind, holder.Get("kind"), kind)}, true
		}
	}
	if len(elsewhere) == 0 || copiedAround(cluster, elsewhere) {
		return lookalike{}, false
	}
	found := lookalike{provider: elsewhere[0], how: fmt.Sprintf("one in the namespace `%s`", elsewhere[0].Namespace)}
	if crosses := holder.Get("namespace").Exists() || strings.HasSuffix(target.Group, "fluxcd.io") || target.Kind == "Gateway"; crosses && holder.IsMap() && len(elsewhere) == 1 {
		found.fixes = set("Name its namespace", holder.Get("namespace"), elsewhere[0].Namespace)
	}
	return found, true
}

// nearName also knows a word too many or too few for Flux's sources, since nothing but git makes those.
func nearName(target object.ID, names []string) string {
	digitless := func(name string) string { return strings.TrimRight(name, "0123456789") }
	if meant := spelling.Nearest(target.Name, names); meant != "" && digitless(meant) != digitless(target.Name) {
		return meant
	}
	if target.Group != "source.toolkit.fluxcd.io" {
		return ""
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, target.Name+"-") && !strings.HasPrefix(target.Name, name+"-")
	})
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// copiedAround reports whether a controller may copy one of the objects into other namespaces.
func copiedAround(cluster model.Inventory, objects []*object.Object) bool {
	if kind := provided(objects[0]).Kind; kind != "Secret" && kind != "ConfigMap" {
		return false
	}
	return slices.ContainsFunc(slices.Concat(objects, cluster.Declared("ClusterExternalSecret"), cluster.Declared("ClusterPolicy"), cluster.Declared("Bundle")), func(o *object.Object) bool {
		text := string(o.JSON)
		if o.Namespace == "" && strings.Contains(text, `"`+provided(objects[0]).Name+`"`) && !slices.Contains(objects, o) {
			return true
		}
		return strings.Contains(text, "reflector.v1.k8s.emberstack.com") || strings.Contains(text, "replicator.v1.mittwald.de") || strings.Contains(text, "kubed.appscode.com/sync")
	})
}
