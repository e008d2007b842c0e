package argocd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd/applicationset"
)

// destinationOf names the cluster that a destination stands for, so that its name and its address
// lead to the same one. It is empty for the cluster that Argo CD runs in.
func destinationOf(world unit.World, destination object.Node) string {
	name, server := destination.Get("name").Scalar(), strings.TrimRight(destination.Get("server").Str(), "/")
	namesLocal := server == "" && (name == "" || name == applicationset.LocalName)
	if namesLocal || isLocal(server) {
		return ""
	}
	for _, cluster := range registeredClusters(world) {
		if (server != "" && cluster.Server == server) || (server == "" && cluster.Name == name) {
			name, server = cluster.Name, cluster.Server
			break
		}
	}
	if isLocal(server) {
		return ""
	}
	name = cmp.Or(name, applicationset.NameInServer(server), server)
	// Nothing shows that two installations of Argo CD share a cluster that has no name.
	home := world.Cluster().Name
	if name == applicationset.AnyCluster && home != applicationset.LocalName && !strings.HasPrefix(home, ".") {
		return name + "-of-" + home
	}
	return name
}

func isLocal(server string) bool {
	server = strings.TrimSuffix(strings.TrimSuffix(server, ":443"), ".cluster.local")
	return server == applicationset.LocalServer
}

// registeredClusters lists the clusters that Secrets or the configuration describe. The configuration wins.
func registeredClusters(world unit.World) []applicationset.Cluster {
	byName := map[string]applicationset.Cluster{}
	secrets := slices.Concat(
		world.List("", "Secret"),
		world.List("bitnami.com", "SealedSecret"),
		world.List("external-secrets.io", "ExternalSecret"),
	)
	for _, o := range secrets {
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
		server := cmp.Or(configured.Server, cluster.Server, applicationset.UnknownServer(cluster.Name))
		cluster.Server = strings.TrimRight(server, "/")
		cluster.Labels = overlaid(cluster.Labels, configured.Labels, map[string]string{secretTypeLabel: "cluster"})
		cluster.Annotations = overlaid(cluster.Annotations, configured.Annotations)
		byName[cluster.Name] = cluster
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b applicationset.Cluster) int {
		return cmp.Compare(a.Name, b.Name)
	})
}

func overlaid(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// ofStandIn reports whether text holds what git does not show of a cluster.
func ofStandIn(text string) bool {
	return strings.Contains(text, applicationset.UnknownPrefix) || applicationset.NameInServer(text) != ""
}
