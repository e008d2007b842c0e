package unit

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// HelmMarks is the ObjectReader of a release that Helm applies.
type HelmMarks struct {
	// UpgradesCRDs is set when an upgrade replaces the objects of crds/, which Helm itself only installs.
	UpgradesCRDs bool
}

// Read implements ObjectReader.
func (m HelmMarks) Read(o *object.Object, handling *Handling) {
	inCRDsFolder := o.Origin.Template != "" && !strings.Contains(o.Origin.Template, "/templates/")
	handling.Hook = o.Annotation("helm.sh/hook") != "" && !inCRDsFolder
	handling.CreateOnly = inCRDsFolder && !m.UpgradesCRDs
	handling.Keep = o.Annotation("helm.sh/resource-policy") == "keep" || inCRDsFolder || handling.Hook
	handling.KeepWithoutOwner = handling.Keep
}
