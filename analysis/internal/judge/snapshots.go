package judge

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

// isSnapshot keeps a cluster's snapshot from looking deployed. One that the configuration does not name yet is known
// by its content.
func (a *accounting) isSnapshot(file string) bool {
	latest := a.Head.Tree()
	if latest.Stat(file) == tree.Missing {
		latest = a.Base.Tree()
	}
	return slices.Contains(a.Config.Snapshots(), file) ||
		manifests.HasExtension(file) && snapshot.Is(latest.Content(file))
}
