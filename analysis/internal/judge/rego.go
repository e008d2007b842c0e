package judge

import (
	"github.com/leadline-bot/leadline/analysis/internal/discover/regofiles"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// coverRego gives its status to a file of Rego that no unit reads. The rule `policy` does the looking.
func (a *accounting) coverRego(covered *model.CoveredFile) {
	if !regofiles.IsRego(covered.Path) || a.Config.Ignores(covered.Path) {
		return
	}
	files := a.Head.Tree()
	if files.Stat(covered.Path) != tree.File {
		files = a.Base.Tree()
	}
	if regofiles.Read(files, a.Config.Policies).IsPolicy(covered.Path) {
		covered.Status = model.CoveragePartial
		covered.Reason = "It is a policy of conftest. The rule `policy` compiles it and tries it on the objects " +
			"in git, and does not run its tests."
	} else if files == a.Head.Tree() {
		covered.Status = model.CoverageUnchecked
		covered.Reason = "It is Rego outside conftest's folder, so the rule `policy` checks only its syntax. " +
			"If it is for manifests, name it under `policies` in `.leadline.yaml`."
	}
}
