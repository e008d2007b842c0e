package validity

import (
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// checkOnlyVersion reports an object whose kind has only ever had another API version, and whether it did.
func checkOnlyVersion(pass *rules.Pass, o *object.Object) bool {
	only := schema.OnlyVersion(o)
	if only == "" || only == o.APIVersion {
		return false
	}
	message := willRefuse(o, "no release of Argo CD serves the kind as `%s`", o.APIVersion)
	reportVersion(pass, o, model.Problem{Message: message}, only)
	return true
}
