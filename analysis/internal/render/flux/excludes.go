package flux

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

var _ unit.Excluder = kustomizationSpec{}

// Excludes implements unit.Excluder.
func (s kustomizationSpec) Excludes(files tree.FS, file string) string {
	switch artifact := newArtifactFS(files, s.Location); {
	case artifact.onDefaultList(file):
		return "it is on Flux's default list of files to ignore"
	case !artifact.leavesOut(file):
		return ""
	case len(s.Location.Copied) > 0:
		return "its ArtifactGenerator does not copy it, or a `.sourceignore` names it"
	}
	return "a `.sourceignore` or the source's `ignore` names it"
}
