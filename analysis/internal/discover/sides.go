package discover

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// BuildBoth discovers the two sides of a change. It returns the options that trial heads are built with, too.
//
// Head takes names and addresses over from base, but nearly always comes to the same ones by itself.
// So it is built beside base, and again after it only if base had something to tell.
func BuildBoth(ctx context.Context, baseFiles, headFiles *tree.Tree, options Options) (base, head *Graph, headOptions Options, err error) {
	baseOptions := options
	options.Before = baseFiles
	var building sync.WaitGroup
	building.Go(func() {
		// A crash or an error comes again in the second build, where the caller gets it.
		defer func() { _ = recover() }()
		if alone, err := Build(ctx, headFiles, options); err == nil {
			head = alone
		}
	})
	base, err = Build(ctx, baseFiles, baseOptions)
	building.Wait()
	if err != nil {
		return nil, nil, options, fmt.Errorf("at base: %w", err)
	}
	options.Base = base
	if head != nil && head.learnsNothingFrom(base) {
		head.options = options
	} else if head, err = Build(ctx, headFiles, options); err != nil {
		return nil, nil, options, err
	}
	if options.Clusters = moves(base, head); len(options.Clusters) > 0 {
		head, err = Build(ctx, headFiles, options)
	}
	return base, head, options, err
}

// learnsNothingFrom answers for each use that discovery makes of Options.Base.
func (g *Graph) learnsNothingFrom(base *Graph) bool {
	for id, n := range g.roots {
		// A root that is no seed is placed by its folder alone.
		if twin := base.roots[id]; twin == nil && n.expanded || twin != nil && twin.Cluster != n.Cluster {
			return false
		}
	}
	for _, n := range base.nodes {
		if n.parent == nil {
			continue
		}
		// A unit that stopped goes on claiming what its owners installed at base.
		if holder := g.twin(n.parent); holder != nil && holder.expanded && holder.bare().Stop != nil {
			return false
		}
	}
	return maps.Equal(g.addresses.own, base.addresses.own)
}
