package references

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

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
	unrelated := func(o *object.Object) bool {
		// Only a Secret can be made by an object of another kind.
		return (o.Kind != target.Kind && target.Kind != "Secret") || !sameTarget(provided(o), target)
	}
	if own := side.Unit(referrer.Unit); own != nil {
		if found := slices.DeleteFunc(slices.Clone(own.Objects), unrelated); len(found) > 0 {
			return found
		}
	}
	return slices.DeleteFunc(side.Cluster(referrer.Cluster).List(providerKinds(target.Kind)...), unrelated)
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

var (
	// builtInNames gives, by kind, the name of the one object that Kubernetes makes itself.
	builtInNames = map[string]string{
		"ServiceAccount": "default", "ConfigMap": "kube-root-ca.crt", "Service": "kubernetes",
	}
	builtInRoles = []string{"cluster-admin", "admin", "edit", "view", "extension-apiserver-authentication-reader"}
)

// builtIn reports whether every cluster has an object, or installing Flux makes it.
func builtIn(id object.ID) bool {
	if name, known := builtInNames[id.Kind]; known {
		return id.Name == name
	}
	if id.Kind == "Role" || id.Kind == "ClusterRole" || id.Kind == "PriorityClass" {
		return strings.HasPrefix(id.Name, "system") || slices.Contains(builtInRoles, id.Name)
	}
	return id.Name == "flux-system" && id.Namespace == "flux-system"
}
