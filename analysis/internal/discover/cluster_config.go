package discover

import (
	"cmp"

	"github.com/leadline-bot/leadline/config"
)

// clusterConfig is what the configuration says of a cluster, with its Kubernetes version filled in.
func (w *workspace) clusterConfig(name string) config.Cluster {
	settings := w.versionOf(name).givenTo(w.options.Config.Cluster(name))
	settings.HelmVersion = cmp.Or(settings.HelmVersion, w.options.Config.HelmVersion)
	return settings
}
