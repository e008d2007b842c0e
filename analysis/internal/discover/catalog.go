package discover

import (
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// openCatalog adds the target branch's own files to the catalog, and the scopes that the definitions in the other
// trees give. Both sides of a change must use the same, or an object would seem to move.
func openCatalog(scans *scan.Cache, target *tree.Tree, others ...*tree.Tree) *catalog.Catalog {
	var own []*catalog.File
	for _, name := range catalog.OwnFiles(target) {
		// The rule config-invalid names a file that cannot be used.
		if file, err := catalog.ReadOwn(target, name); err == nil {
			own = append(own, file)
		}
	}
	scopes := sync.OnceValue(func() map[catalog.GroupKind]catalog.Scope {
		found := map[catalog.GroupKind]catalog.Scope{}
		for _, files := range others {
			for _, defined := range scan.New(files, scans).Definitions() {
				if known, twice := found[defined.Kind]; twice && known != defined.Scope {
					defined.Scope = ""
				}
				found[defined.Kind] = defined.Scope
			}
		}
		return found
	})
	return catalog.New(own).Knowing(func(kind catalog.GroupKind) catalog.Scope { return scopes()[kind] })
}

// Catalog implements model.Revision.
func (w *workspace) Catalog() *catalog.Catalog { return w.options.Catalog }

// catalog also knows the scopes in the cluster's snapshot.
func (c *cluster) catalog() *catalog.Catalog {
	if live := c.Snapshot(); live != nil {
		return c.workspace.Catalog().Knowing(live.Scope)
	}
	return c.workspace.Catalog()
}
