package review

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/judge"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// touched lists, in order, the changed paths and the submodules that now come from another address.
func (c *comparison) touched() []string {
	return sortedSet(c.files, tree.Readdressed(c.base.Tree(), c.head.Tree()))
}

// account works out the coverage, in which a submodule is one path. To rules and to the search for causes,
// the files that differ in it are changed files too.
func (c *comparison) account(change judge.Change) {
	c.coverage = judge.Account(change)
	base, head := c.base.Tree(), c.head.Tree()
	concernsSubmodule := func(name string) bool { return base.Submodule(name) != "" || head.Submodule(name) != "" }
	if slices.ContainsFunc(c.touched(), concernsSubmodule) {
		c.coverage.AccountSubmodules(change, c.base.Graph, c.head.Graph)
		c.files = sortedSet(c.files, discover.ChangedInSubmodules(base, head, c.pairs))
	}
}
