package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render"
	"github.com/leadline-bot/leadline/config"
)

// A deployer is a repository that the configuration lists under deployedBy. This file discovers it as a graph of its
// own. deployer_users.go picks the units there that use this repository, deployer_units.go adds them to a graph of
// this one, and deployer_world.go is what their plans see.

// Deployers discovers those repositories, once for all the graphs of a review.
type Deployers struct {
	Fetcher unit.Fetcher
	// NewRenderer makes a renderer like the review's own, with another fetcher.
	NewRenderer func(unit.Fetcher) *render.Renderer

	once  sync.Once
	found []*deployer
	// config is the review's, with what the deployers add.
	config config.Repo
}

// deployer is one of them, as far as it could be read.
type deployer struct {
	// name is what a report calls it.
	name   string
	source unit.Source
	// ours tells the addresses of the repository under review.
	ours ourAddresses

	// graph is nil if the repository is out of reach.
	graph *Graph
	// users lists the units of graph that name this repository, each after the one that renders its owner.
	users []*Node
	// gap, if set, says why there can be more of them.
	gap   *unit.Stop
	notes []string
	// renamed gives the key here of each cluster whose own key is a folder's, or an earlier deployer's.
	renamed map[string]string

	// mu guards the look-ups in graph, which builder answers.
	mu      sync.Mutex
	builder *builder
}

// withDeployers returns the options with what the deployers say of their clusters, and of the addresses they use.
func (o Options) withDeployers(ctx context.Context) Options {
	all := o.Deployers
	if all == nil || len(o.Config.DeployedBy) == 0 {
		return o
	}
	all.once.Do(func() {
		all.config = o.Config
		for i, entry := range o.Config.DeployedBy {
			if slices.Index(o.Config.DeployedBy, entry) == i {
				all.add(all.discover(ctx, o, entry))
			}
		}
	})
	o.Config = all.config
	return o
}

func (all *Deployers) list() []*deployer {
	if all == nil {
		return nil
	}
	return all.found
}

func (all *Deployers) discover(ctx context.Context, options Options, entry config.Deployer) *deployer {
	d := &deployer{
		name: nameOf(entry.URL).path, source: unit.Source{Kind: unit.Git, URL: entry.URL, Ref: entry.Branch},
		ours: newOurAddresses(options), renamed: map[string]string{},
	}
	if slices.ContainsFunc(all.found, func(other *deployer) bool { return other.name == d.name }) {
		d.name += "@" + cmp.Or(entry.Branch, nameOf(entry.URL).host)
	}
	switch {
	case len(d.ours) == 0:
		d.gap = unit.Skipped("the address by which it names this repository is not known").
			WithRemedy("Give that address under `self` in `.leadline.yaml`.")
		return d
	case slices.Contains(d.ours, nameOf(entry.URL)):
		d.gap = unit.Skipped("it is this repository").
			WithRemedy("Take it out of `deployedBy` in `.leadline.yaml`. For owners on a branch, set `ownersBranch`.")
		return d
	}
	files, err := options.Renderer.Open(ctx, nil, d.source)
	if err != nil {
		if d.gap = unit.StopFor(err); d.gap.Status == unit.StatusFailed {
			// The change under review did not break it.
			d.gap.Status, d.gap.Remedy = unit.StatusSkipped, "Correct its entry under `deployedBy` in `.leadline.yaml`."
		}
		return d
	}
	theirs := &discovery{
		ctx: ctx, base: side{done: true}, head: side{files: files},
		inspect: func(_, _ *Graph) Inspection { return Inspection{} },
		options: Options{
			Renderer: all.NewRenderer(deployerFetcher{all.Fetcher, d}), Scans: options.Scans,
			Controllers: options.Controllers, Config: d.readConfig(files), Limits: options.Limits,
			Offline: options.Offline, Self: Self{Origins: []string{entry.URL}, TargetBranch: entry.Branch},
		},
	}
	if err := theirs.run(); err != nil {
		d.gap = unit.Errored("%v", err)
		return d
	}
	d.graph = theirs.head.graph
	d.builder = newBuilder(d.graph.workspace, newHints())
	d.builder.graph = d.graph
	d.findUsers()
	return d
}

// readConfig takes from the deployer's configuration what is installed where. It takes nothing that could hide a unit
// or excuse a problem.
func (d *deployer) readConfig(files *tree.Tree) config.Repo {
	name, content, err := config.ReadRepoFile(files.ReadFile)
	var theirs config.Repo
	if err == nil {
		theirs, err = config.ParseRepo(content, nil)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		theirs = config.Repo{}
		d.notes = append(d.notes,
			fmt.Sprintf("The `%s` of `%s` is not valid, so it is not used: %v", name, d.name, err))
	}
	for _, own := range d.ours {
		theirs.Foreign = append(theirs.Foreign, "https://"+path.Join(own.host, own.path))
	}
	return config.Repo{
		Clusters: theirs.Clusters, Units: theirs.Units, HelmVersion: theirs.HelmVersion,
		Self: theirs.Self, Foreign: theirs.Foreign, OwnersBranch: theirs.OwnersBranch,
	}
}

// deployerFetcher opens sources for the graph of a deployer.
type deployerFetcher struct {
	unit.Fetcher
	deployer *deployer
}

// Fetch implements unit.Fetcher.
func (f deployerFetcher) Fetch(ctx context.Context, source unit.Source) (*tree.Tree, error) {
	switch {
	case source.Kind == unit.SelfAt:
		source.Kind, source.URL = unit.Git, f.deployer.source.URL
	case f.deployer.ours.holds(source):
		return nil, unit.Skipped("it is rendered with the change")
	}
	return f.Fetcher.Fetch(ctx, source)
}

// add lets the review's configuration know of a deployer's addresses and clusters.
func (all *Deployers) add(d *deployer) {
	c := &all.config
	c.Self, c.Foreign, c.Clusters = slices.Clip(c.Self), slices.Clip(c.Foreign), slices.Clip(c.Clusters)
	if !slices.Contains(d.ours, nameOf(d.source.URL)) {
		c.Foreign = append(c.Foreign, d.source.URL)
	}
	// Two repositories can have a folder of one name, so none of these addresses is left to a guess.
	for _, n := range d.users {
		for _, input := range append(n.Spec.Inputs(), d.basesHere(n.closures)...) {
			switch source := input.Source; {
			case source.Kind != unit.Git, slices.Contains(d.ours, nameOf(source.URL)):
			case d.ours.holds(source):
				c.Self = append(c.Self, config.Self{URL: source.URL})
			case !slices.Contains(c.Foreign, source.URL):
				c.Foreign = append(c.Foreign, source.URL)
			}
		}
		home := cmp.Or(n.parent, n).Cluster
		taken := slices.ContainsFunc(all.found, func(earlier *deployer) bool { return earlier.installsFrom(home) })
		if isFolder := strings.HasPrefix(home, "."); taken || isFolder {
			d.renamed[home] = home + "@" + d.name
		}
	}
	all.found = append(all.found, d)
	if d.graph == nil {
		return
	}
	for _, n := range d.users {
		for _, used := range []*Node{n, cmp.Or(n.parent, n)} {
			if name := d.graph.ClusterName(used.Cluster); !strings.HasPrefix(name, ".") {
				all.addCluster(name, used.cluster.config)
			}
		}
	}
	for _, theirs := range d.graph.options.Config.Clusters {
		all.addCluster(theirs.Name, theirs)
	}
}

// addCluster takes what a deployer knows of a cluster, unless the review's configuration has an entry for it.
func (all *Deployers) addCluster(name string, theirs config.Cluster) {
	if slices.ContainsFunc(all.config.Clusters, func(known config.Cluster) bool { return known.Name == name }) {
		return
	}
	// These are paths in the other repository.
	theirs.Name, theirs.Paths, theirs.Snapshot = name, nil, ""
	if theirs.KubernetesAssumed {
		theirs.KubernetesVersion = ""
	}
	all.config.Clusters = append(all.config.Clusters, theirs)
}

// installsFrom reports whether one of the users has its owner in a cluster of that name.
func (d *deployer) installsFrom(cluster string) bool {
	return slices.ContainsFunc(d.users, func(n *Node) bool { return cmp.Or(n.parent, n).Cluster == cluster })
}

// Deployers lists the deployers that were read, whose secrets are hidden like this repository's.
func (r Revision) Deployers() (read []Revision) {
	for _, d := range r.options.Deployers.list() {
		if d.graph != nil {
			read = append(read, Revision{Graph: d.graph})
		}
	}
	return read
}
