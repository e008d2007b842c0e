package controllers

import (
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
)

// fluxInstalled is mentioned by what can show Flux's version or its feature gates.
const fluxInstalled = "+flux-installed"

var fluxSigns = discover.Signs{
	Marks: []scan.Mark{
		{Text: flux.KustomizeGroup + "/v", Word: scan.Owners},
		{Text: flux.HelmGroup + "/v", Word: scan.Owners},
		{Text: flux.OperatorGroup + "/v", Word: scan.Owners},
		// These two charts render owners.
		{Text: "flux-instance", Word: scan.Owners},
		{Text: "flux2-sync", Word: scan.Owners},
		{Text: "fluxcd/flux", Word: fluxInstalled},
		{Text: "fluxcd/helm-controller:", Word: fluxInstalled},
		{Text: "distribution", Word: fluxInstalled},
		{Text: "UseHelm3Defaults", Word: fluxInstalled},
		{Text: "DisableChartDigestTracking", Word: fluxInstalled},
	},
	Installed: fluxInstalled,
	Reader:    flux.Marks{},
	Bootstrap: []string{"gotk-sync.yaml", "flux-system/gotk-sync.yaml"},
	Filters:   []string{".sourceignore"},
}

type fluxCD struct{ flux.Controller }

var (
	_ discover.Placer             = fluxCD{}
	_ discover.Includer           = fluxCD{}
	_ discover.InstallationReader = fluxCD{}
)

func (fluxCD) Signs() discover.Signs { return fluxSigns }

// Place takes each root for a cluster. A HelmRelease alone does not show one.
func (fluxCD) Place(site discover.Site) (discover.Placement, bool) {
	showsCluster := func(o *object.Object) bool {
		return o.Group == flux.KustomizeGroup || o.Group == flux.OperatorGroup
	}
	found := discover.Placement{
		Cluster: naming.EntryCluster(site.Dir), Evidence: "each Flux root is a cluster",
		// Beside a real entry point, a Kustomization that nothing installs is a leftover with unknown neighbours.
		Standalone: site.Placed > 0 && !site.Certain && !naming.IsEntryPoint(site.Dir),
	}
	if found.Standalone || site.Taken(found.Cluster) {
		found.Cluster = site.OwnCluster
	}
	return found, slices.ContainsFunc(site.Owners, showsCluster)
}

// Include finds a folder such as clusters/prod above the root. Flux applies all that lies under it, even where git
// does not show the Kustomization that says so.
func (fluxCD) Include(site discover.Site) (discover.Placement, bool) {
	for dir := path.Dir(site.Dir); dir != "."; dir = path.Dir(dir) {
		if !naming.IsClusterFolder(dir) {
			continue
		}
		if cluster := site.ClusterOf(dir, unit.KindFluxKustomization); cluster != "" {
			return discover.Placement{Cluster: cluster, Evidence: "Flux takes in all that lies under " + dir}, true
		}
	}
	return discover.Placement{}, false
}
