package validity

import (
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config"
)

// releaseAssumed reports whether nothing says which Kubernetes version an object's cluster runs.
// What the repository says of its clusters need not hold for a unit that none of them installs.
func releaseAssumed(pass *rules.Pass, o *object.Object) bool {
	cluster := pass.Head.Cluster(o.Cluster)
	return cluster.Config().KubernetesOrigin == "" && (cluster.Standalone() || cluster.Config().KubernetesAssumed)
}

const assumedReleaseHint = " That version is assumed; the cluster's `kubernetesVersion` would settle it."

// mayBeNewer reports whether a field, kind or API version that leadline does not know can be one of the cluster's
// release. misspelt says that a known name is near it. A change cannot excuse that by raising the version itself.
func mayBeNewer(pass *rules.Pass, o *object.Object, misspelt bool) bool {
	beyond := func(side model.Revision) bool {
		return schema.ParseRelease(side.Cluster(o.Cluster).Config().KubernetesVersion).BeyondSchemas()
	}
	asked := pass.Head.Cluster(o.Cluster).Config().KubernetesOrigin == config.VersionAsked
	return beyond(pass.Head) && (!misspelt || asked || beyond(pass.OriginalBase))
}
