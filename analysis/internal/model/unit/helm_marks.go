package unit

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// HelmMarks is the ObjectReader of a release that Helm applies.
type HelmMarks struct {
	// UpgradesCRDs is set when an upgrade replaces the objects of crds/, which Helm itself only installs.
	UpgradesCRDs bool
	// CreatesCRDs is set when an upgrade at least makes those that are new there.
	CreatesCRDs bool
	// SkipsUpgradeHooks is set when an upgrade runs no hooks.
	SkipsUpgradeHooks bool
}

// Read implements ObjectReader.
func (m HelmMarks) Read(o *object.Object, handling *Handling) {
	inCRDsFolder := o.Origin.Release != "" && o.Origin.Template == ""
	handling.Hook = o.Annotation("helm.sh/hook") != "" && !inCRDsFolder
	handling.CreateOnly = inCRDsFolder && !m.UpgradesCRDs
	handling.InstallOnly = handling.CreateOnly && !m.CreatesCRDs
	handling.Untracked = inCRDsFolder || handling.Hook
	handling.Keep = o.Annotation("helm.sh/resource-policy") == "keep" || handling.Untracked
	handling.KeepWithoutOwner = handling.Keep
	if handling.Hook && !m.SkipsUpgradeHooks && isRemadeAtUpgrades(o) {
		handling.Recreate = Always
	}
}

// isRemadeAtUpgrades reports whether each upgrade deletes a hook, before or after it runs. Helm spares CRDs.
func isRemadeAtUpgrades(hook *object.Object) bool {
	events, policies := hook.Listed("helm.sh/hook"), hook.Listed("helm.sh/hook-delete-policy")
	runs := slices.Contains(events, "pre-upgrade") || slices.Contains(events, "post-upgrade")
	return runs && !slices.Equal(policies, []string{"hook-failed"}) && hook.Kind != "CustomResourceDefinition"
}
