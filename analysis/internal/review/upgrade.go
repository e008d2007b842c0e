package review

import (
	"context"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// causedByUpgrade returns the problems that head has only because its cluster moves to another Kubernetes version.
// It gives each, by its Member, the field that moves it. Several files can state one version, so that undoing a part
// of the change would not tell.
func (r *run) causedByUpgrade(ctx context.Context, c *comparison, found []model.Found) map[string]model.Subject {
	upgrades := map[string]model.Subject{}
	for _, pair := range c.pairs {
		if at, upgraded := pair.Upgrade(); upgraded {
			upgrades[pair.After.Cluster] = at
		}
	}
	caused := map[string]model.Subject{}
	var rules []string
	for _, one := range found {
		if at, upgraded := upgrades[one.Cluster]; upgraded {
			caused[one.Member], rules = at, append(rules, one.Rule)
		}
	}
	if len(caused) == 0 {
		return nil
	}
	head, err := discover.WithoutUpgrade(ctx, c.head.Graph)
	if err != nil {
		// As after any trial that cannot run, the causes are searched for in the usual way.
		return nil
	}
	for _, anyway := range r.check(ctx, r.compare(c.base.Graph, head, discover.Scope{}), sortedSet(rules)).found {
		delete(caused, anyway.Member)
	}
	return caused
}
