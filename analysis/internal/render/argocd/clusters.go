package argocd

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd/applicationset"
)

const secretTypeLabel = "argocd.argoproj.io/secret-type"

// destinationOf names the cluster that a destination stands for, so that its name and its address
// lead to the same one. It is empty for the cluster that Argo CD runs in.
func destinationOf(world unit.World, destination object.Node) string {
	name, server := destination.Get("name").Scalar(), strings.TrimRight(destination.Get("server").Str(), "/")
	if isLocal(server) || server == "" && (name == "" || name == applicationset.LocalName) {
		return ""
	}
	for _, cluster := range registeredClusters(world) {
		if server != "" && cluster.Server == server || server == "" && cluster.Name == name {
			name, server = cluster.Name, cluster.Server
			break
		}
	}
	if isLocal(server) {
		return ""
	}
	return cmp.Or(name, server)
}

func isLocal(server string) bool {
	server = strings.TrimSuffix(strings.TrimSuffix(server, ":443"), ".cluster.local")
	return server == applicationset.LocalServer
}

// registeredClusters lists the clusters that Secrets or the configuration describe. The configuration wins.
func registeredClusters(world unit.World) []applicationset.Cluster {
	byName := map[string]applicationset.Cluster{}
	for _, o := range slices.Concat(world.List("", "Secret"), world.List("bitnami.com", "SealedSecret"), world.List("external-secrets.io", "ExternalSecret")) {
		if secret := secretOf(o); secret.isOfType("cluster") {
			cluster := secret.cluster()
			byName[cluster.Name] = cluster
		}
	}
	for _, configured := range world.Config().Clusters {
		if configured.Server == "" && len(configured.Labels)+len(configured.Annotations) == 0 {
			continue
		}
		cluster := byName[configured.Name]
		cluster.Name = configured.Name
		cluster.Server = strings.TrimRight(cmp.Or(configured.Server, cluster.Server, unknownServer(cluster.Name)), "/")
		cluster.Labels = overlaid(cluster.Labels, configured.Labels, map[string]string{secretTypeLabel: "cluster"})
		cluster.Annotations = overlaid(cluster.Annotations, configured.Annotations)
		byName[cluster.Name] = cluster
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b applicationset.Cluster) int { return cmp.Compare(a.Name, b.Name) })
}

// unknownServer stands in for an address that git does not show, and is different for each cluster.
func unknownServer(name string) string { return "${server of " + name + "}" }

func overlaid(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// secret is a Secret that configures Argo CD, or the template from which an operator makes one.
type secret struct {
	name     string
	metadata object.Node
	// plain and encoded hold its keys, as text and as base64.
	plain, encoded object.Node
}

// secretOf gives a secret of no type for an object that makes none.
func secretOf(o *object.Object) secret {
	switch o.Kind {
	case "Secret":
		return secret{o.Name, o.Get("metadata"), o.Get("stringData"), o.Get("data")}
	case "SealedSecret":
		template := o.Get("spec", "template")
		return secret{name: o.Name, metadata: template.Get("metadata"), plain: template.Get("data")}
	}
	target := o.Get("spec", "target")
	template := target.Get("template")
	return secret{name: cmp.Or(target.Get("name").Str(), o.Name), metadata: template.Get("metadata"), plain: template.Get("data")}
}

func (s secret) isOfType(wanted string) bool {
	return s.metadata.Get("labels", secretTypeLabel).Str() == wanted
}

// value is empty for a key that is absent, encrypted or filled in later.
func (s secret) value(key string) string {
	text := s.plain.Get(key).Scalar()
	if decoded, err := base64.StdEncoding.DecodeString(s.encoded.Get(key).Str()); text == "" && err == nil {
		text = string(decoded)
	}
	if object.Unfilled(text) {
		return ""
	}
	return strings.TrimSpace(text)
}

func (s secret) cluster() applicationset.Cluster {
	name := cmp.Or(s.value("name"), s.name)
	annotations := s.metadata.Get("annotations").StringMap()
	// That annotation repeats the Secret's values.
	delete(annotations, "kubectl.kubernetes.io/last-applied-configuration")
	return applicationset.Cluster{
		Name:        name,
		Server:      strings.TrimRight(cmp.Or(s.value("server"), unknownServer(name)), "/"),
		Project:     s.value("project"),
		Labels:      s.metadata.Get("labels").StringMap(),
		Annotations: annotations,
	}
}
