// Package discover finds the units of a tree and the clusters that they land on.
//
// It starts from the folders that nothing else uses, renders those that can hold an Application, a
// Kustomization or a HelmRelease, and follows these owners until nothing new appears. All other
// units are only planned, and render when something asks for their objects.
package discover

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render"
	"github.com/leadline-bot/leadline/config"
)

// Options say how a graph is built.
type Options struct {
	Renderer    *render.Renderer
	Memory      *scan.Memory
	Controllers []unit.Controller
	Config      config.Repo
	Limits      config.Limits
	Plugins     []config.Plugin
	Offline     bool
	Self        Self
	// Base is the graph that this one is compared with. Its names and its knowledge of addresses carry over.
	Base *Graph
	// Before is the files of base, when this is a head. They tell a spoilt manifest from other YAML.
	Before *tree.Tree
	// Unclaimed lists the units that do not render, and whose folders are therefore judged by themselves.
	Unclaimed map[string]bool
	// Expand lists further units whose owners are followed.
	Expand map[string]bool
	// Clusters names the clusters of roots that moved, by the root's id.
	Clusters map[string]string
	// Scratch keeps results out of the disk cache.
	Scratch bool
}

// Graph is the units of one tree. Once built it is safe for concurrent use.
type Graph struct {
	ctx     context.Context
	options Options
	files   *tree.Tree
	scanner *scan.Scanner

	nodes    []*Node
	byID     map[string]*Node
	clusters map[string]*Cluster
	// roots holds the root nodes by id, also those that are no unit because one of their own owners installs them.
	roots     map[string]*Node
	addresses *addressBook
	versions  versionEvidence
	// candidates lists every folder that is a unit unless an owner installs it.
	candidates []*root
	// branches holds the branches that owners follow, and that were taken to be the target.
	branches map[string]bool
	// unsettled is set when discovery was ended while it still learned.
	unsettled bool
}

// Node is a unit in a graph.
type Node struct {
	*unit.Unit
	graph   *Graph
	cluster *Cluster
	parent  *Node
	// root is the node that discovery came from, and origin is set on that node alone.
	root   *Node
	origin *root
	depth  int

	// closures is what the unit can read of the tree; remote is set when it reads other sources too.
	closures []*scan.Closure
	remote   bool
	// expanded is set when the owners among its objects are units of the graph.
	expanded bool
	// lookedUp lists the objects beside its owner that its plan rests on, and branches those that it follows.
	lookedUp []*object.Object
	branches []string

	ownerWords func() []string
	bare, raw  func() *unit.Result
	rendered   func() *unit.Rendered
}

// Nodes lists the units, each after the one that renders its owner.
func (g *Graph) Nodes() []*Node { return g.nodes }

// Node returns the unit with that id, or nil.
func (g *Graph) Node(id string) *Node { return g.byID[id] }

// Unsettled reports whether the owners kept changing each other, so that units may be missing or wrong.
func (g *Graph) Unsettled() bool { return g.unsettled }

// newNode makes a node that is not yet part of the graph.
func (g *Graph) newNode(u *unit.Unit, cluster *Cluster, parent *Node) *Node {
	n := &Node{Unit: u, graph: g, cluster: cluster, parent: parent}
	u.Cluster, n.root = cluster.config.Name, n
	if parent != nil {
		u.Parent, n.root, n.depth = parent.Unit, parent.root, parent.depth+1
	}
	n.closures, n.remote = g.closuresOf(u.Spec)
	n.ownerWords = sync.OnceValue(func() []string {
		if n.Owner == nil {
			return nil
		}
		return scan.WordsIn(n.Owner.Get("spec").JSON())
	})
	n.bare, n.raw, n.rendered = sync.OnceValue(n.renderBare), sync.OnceValue(n.renderInCluster), sync.OnceValue(n.place)
	return n
}

func (g *Graph) closuresOf(spec unit.Spec) (closures []*scan.Closure, remote bool) {
	for _, input := range spec.Inputs() {
		if input.Source.Local() {
			closures = append(closures, g.scanner.Closure(input))
		} else {
			remote = true
		}
	}
	return closures, remote
}

func (g *Graph) add(n *Node) {
	g.nodes, g.byID[n.ID] = append(g.nodes, n), n
	n.cluster.nodes = append(n.cluster.nodes, n)
}

// mentions reports whether the unit's files or its owner name one of the kinds or words.
func (n *Node) mentions(words ...string) bool {
	return n.filesMention(words...) || slices.ContainsFunc(n.ownerWords(), func(word string) bool { return slices.Contains(words, word) })
}

func (n *Node) filesMention(words ...string) bool {
	return slices.ContainsFunc(n.closures, func(c *scan.Closure) bool { return c.Mentions(words...) })
}

// Each calls do for every node, several at a time. There are more of them than processors, since some wait for a download.
func Each(nodes []*Node, do func(*Node)) {
	if len(nodes) == 1 {
		do(nodes[0])
		return
	}
	var group errgroup.Group
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	for _, n := range nodes {
		group.Go(func() (err error) {
			defer func() {
				if crash := recover(); crash != nil {
					err = unit.Crashed("rendering "+n.ID, fmt.Sprint(crash))
				}
			}()
			do(n)
			return nil
		})
	}
	if crash := group.Wait(); crash != nil {
		// The caller can recover from it, which it could not in another goroutine.
		panic(crash)
	}
}
