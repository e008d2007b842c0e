package validity

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// releaseAssumed reports whether nothing says which Kubernetes version an object's cluster runs.
// What the repository says of its clusters need not hold for a unit that none of them installs.
func releaseAssumed(pass *rules.Pass, o *object.Object) bool {
	cluster := pass.Head.Cluster(o.Cluster)
	return cluster.Config().KubernetesOrigin == "" && (cluster.Standalone() || cluster.Config().KubernetesAssumed)
}

const assumedReleaseHint = " That version is assumed; the cluster's `kubernetesVersion` would settle it."
