package judge

import (
	"fmt"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/judge/alone"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/vcs/git"
)

// AccountSubmodules gives their answers to the changed submodules, and to a .gitmodules that readdresses one.
// Account cannot, since a render reads neither path, and a unit that reads only what stayed the same is not reached.
func (c *Coverage) AccountSubmodules(change Change, base, head *discover.Graph) {
	a := &accounting{
		Change: change, sides: alone.Sides{Base: change.Base, Head: change.Head}, names: map[string][]*unit.Stop{},
	}
	for i, file := range c.Files {
		if isSubmodule(base.Tree(), head.Tree(), file.Path) {
			c.Files[i] = a.accountSubmodule(file.Path, discover.UseOfSubmodule(base, head, file.Path))
		}
		if file.Path != git.ModulesFile {
			continue
		}
		var uses []discover.Use
		for _, dir := range tree.Readdressed(base.Tree(), head.Tree()) {
			for _, use := range discover.UseOfSubmodule(base, head, dir).Uses {
				if !slices.ContainsFunc(uses, func(other discover.Use) bool { return other.Pair == use.Pair }) {
					uses = append(uses, use)
				}
			}
		}
		if len(uses) > 0 {
			c.Files[i] = a.account(file.Path, uses)
		}
	}
}

// isSubmodule reports whether a path is a submodule at head, or was one and is now no file.
func isSubmodule(base, head *tree.Tree, name string) bool {
	return (base.Submodule(name) == name && head.Stat(name) != tree.File) || head.Submodule(name) == name
}

func (a *accounting) accountSubmodule(dir string, use discover.SubmoduleUse) model.CoveredFile {
	if len(use.Uses) > 0 {
		return a.account(dir, use.Uses)
	}
	const orIgnore = " If nothing deploys it, list it under `ignore`."
	covered, inside := model.CoveredFile{Path: dir, Status: model.CoverageUnchecked}, path.Join(dir, "file")
	switch {
	case a.Config.Ignores(dir), a.Config.Ignores(inside), naming.IsHidden(dir),
		naming.IsSetAside(a.Head.Tree(), inside), a.Head.Tree().Submodule(dir) == "":
		covered.Status = model.CoverageUnrelated
	case use.Hidden != nil:
		u := use.Hidden.Rendered()
		covered.Reason = fmt.Sprintf("No unit that rendered reads this submodule, and %s, which did not, could. %s",
			u.Name(), u.Stop.NextStep()) + orIgnore
	case naming.InDeployFolder(inside) && !a.Head.HasOwners():
		covered.Reason = "This submodule lies among deployed files, and no unit reads it. If it holds a chart, " +
			"name that under `units` in `.leadline.yaml`." + orIgnore
	default:
		covered.Status = model.CoverageUnrelated
	}
	return covered
}
