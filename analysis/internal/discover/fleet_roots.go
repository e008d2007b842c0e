package discover

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover/fleet"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Fleet returns what Rancher Fleet would make of the tree.
func (w *workspace) Fleet() *fleet.Bundles { return fleet.Read(w.files, w.known.baseFiles, w.scanner) }

// underFleet is the part of a root that knows of Fleet. bundles is nil for one that no scan of the tree found.
type underFleet struct{ bundles *fleet.Bundles }

// isLayerOfFleets reports whether a values file makes sense only with what else Fleet gives the chart.
func (u underFleet) isLayerOfFleets(values string) bool {
	return u.bundles != nil && u.bundles.Misleads(values)
}

// fleetStandIn says what a root, which can be nil, is rendered without.
func (r *root) fleetStandIn() *unit.StandIn {
	if r == nil || r.bundles == nil {
		return nil
	}
	return r.bundles.StandIn(r.Kind, r.Dir)
}

// withoutFleets takes out of the roots what has no meaning without Fleet. Of an overlay, that leaves its resources.
func (w *workspace) withoutFleets(roots []*root) (kept []*root) {
	bundles := w.Fleet()
	for _, r := range roots {
		switch r.bundles = bundles; {
		case r.Kind == unit.KindKustomize && r.fleetStandIn() != nil:
			if r.Resources = bundles.Resources(r.Files[0]); len(r.Resources) == 0 {
				continue
			}
		case r.Kind == unit.KindManifests:
			r.Files = slices.DeleteFunc(r.Files, func(file string) bool {
				role := bundles.Only(file).Role
				return role == fleet.Patch || role == fleet.Values
			})
		}
		if len(r.Files) > 0 {
			kept = append(kept, r)
		}
	}
	return kept
}
