package discover

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
	"github.com/leadline-bot/leadline/analysis/internal/render/plugin"
	"github.com/leadline-bot/leadline/config"
)

// root is a folder that is a unit unless an owner installs it.
type root struct {
	scan.Candidate
	// source is the tree under review, or the branch that holds the owners.
	source unit.Source
	// files is the tree of that source.
	files *tree.Tree
	// values is the file laid over a chart's defaults, if any, and under lists the shared files that come before it.
	values string
	under  []string
	// passed is what a chart is taken to be given from outside git.
	passed passedValues
	// environment is what people call the cluster of a chart with those values. It can be empty.
	environment string
	// archive is the folder that keeps it from being rendered, if any.
	archive string
	// underFleet says how Rancher Fleet changes it.
	underFleet
	// configured is its entry under units, and command the plugin that renders it, if it has either.
	configured *config.Unit
	command    []string
	// found is set for a root that a RootFinder gave, and foundAs is the name that its file is known by.
	found   *Root
	foundAs string
	// canHoldOwners is set when it must be rendered to see its owners.
	canHoldOwners bool
}

// defaultRelease is the name that `helm template` gives a release.
const defaultRelease = "release-name"

// label tells the root from all others of its kind.
func (r *root) label() string {
	switch {
	case r.found != nil:
		return strings.TrimSuffix(r.foundAs+":"+r.found.Environment, ":")
	case r.configured != nil:
		c := r.configured
		return r.Dir + ":" + path.Join(c.Cluster, c.Namespace, c.Release, strings.Join(c.Values, "+"))
	case r.values != "":
		return r.Dir + ":" + strings.TrimPrefix(r.values, r.Dir+"/")
	case r.passed.key != nil:
		return r.Dir + ":" + r.passed.key.String() + "=" + r.environment
	case !r.source.Local():
		return r.Dir + "@" + r.source.Ref
	}
	return r.Dir
}

func (r *root) id() string { return string(r.Kind) + "/" + r.label() }

// candidateID is the same for a chart with any of its values.
func (r *root) candidateID() string {
	return strings.TrimSuffix(r.id(), strings.TrimPrefix(r.label(), r.Dir))
}

// keyFiles are the files without which the root would not be there.
func (r *root) keyFiles() []string {
	switch {
	case r.values != "":
		return []string{r.values}
	case r.passed.key != nil:
		return r.passed.shownBy
	}
	return r.Files
}

func (r *root) unit(cluster config.Cluster) *unit.Unit {
	u := &unit.Unit{ID: r.id(), Path: r.Dir, Plan: unit.Plan{Kind: r.Kind}}
	switch {
	case r.found != nil:
		u.Path, u.Evidence, u.Plan = r.found.File, r.found.Evidence, r.found.Plan
		return u
	case r.command != nil:
		u.Evidence = "a plugin's file pattern matches here"
		u.Spec = plugin.Spec{Source: r.source, Dir: r.Dir, Command: r.command}
	case r.Kind == unit.KindHelm:
		spec := r.chart(cluster)
		u.Evidence, u.Spec, u.Namespace = "a chart that nothing installs", spec, spec.Release.Namespace
		if r.passed.key != nil {
			u.Evidence += "; its owners' paths show that `" + r.passed.key.String() + "` is given from outside git"
		}
	case r.Kind == unit.KindKustomize:
		if u.Evidence = "a kustomization that nothing uses"; r.Component {
			u.Evidence = "the resources of a component that nothing in this repository uses"
		}
		u.Spec = kustomize.Spec{
			Source: r.source, Dir: r.Dir, Helm: unit.ConfiguredHelm(cluster.HelmVersion),
			KubernetesVersion: cluster.KubernetesVersion, KubernetesAssumed: cluster.KubernetesAssumed,
			Implied: r.Resources != nil, Resources: r.Resources,
		}
	default:
		u.Evidence, u.Spec = "manifests that nothing installs", manifests.Spec{Source: r.source, Files: r.Files}
	}
	if r.configured != nil {
		u.Evidence = "named under units in " + config.RepoFile
	} else if r.archive != "" {
		u.Spec = unit.Stopping(unit.Skipped(
			"nothing installs it and it lies in %s, which is taken for an archive or for test data", r.archive))
	}
	return u
}

func (r *root) chart(cluster config.Cluster) helm.Spec {
	settings := cmp.Or(r.configured, &config.Unit{})
	spec := helm.Spec{Release: unit.Release{
		Name: cmp.Or(settings.Release, defaultRelease), Namespace: cmp.Or(settings.Namespace, "default"),
		Source: r.source, Dir: r.Dir, Helm: unit.ConfiguredHelm(cluster.HelmVersion),
		KubernetesVersion: cluster.KubernetesVersion, KubernetesAssumed: cluster.KubernetesAssumed,
	}}
	for _, file := range slices.Concat(settings.Values, r.under, []string{r.values}) {
		if file != "" {
			spec.Values = append(spec.Values, helm.Values{Source: r.source, Path: path.Clean(file)})
		}
	}
	spec.Values = append(spec.Values, r.passed.values...)
	return spec
}

// findRoots lists the roots of the tree, and those of the owners' branch that can hold owners.
func (w *workspace) findRoots() ([]*root, error) {
	var roots []*root
	for i, configured := range w.options.Config.Units {
		dir := path.Clean(configured.Chart)
		roots = append(roots, &root{
			Candidate:  scan.Candidate{Kind: unit.KindHelm, Dir: dir, Files: []string{path.Join(dir, "Chart.yaml")}},
			configured: &w.options.Config.Units[i], canHoldOwners: true,
		})
	}
	plugins, scanned := w.pluginRoots(), w.withoutFleets(w.scanRoots(w.scanner, w.files, unit.Source{}))
	roots = slices.Concat(roots, plugins, w.foundRoots(plugins), scanned)
	branch := w.options.Config.OwnersBranch
	if branch == "" || branch == w.options.Self.TargetBranch {
		return roots, nil
	}
	source := unit.Source{Kind: unit.SelfAt, Ref: branch}
	files, err := w.options.Renderer.Open(w.ctx, w.files, source)
	if err != nil {
		return nil, fmt.Errorf("read the ownersBranch %q: %w", branch, err)
	}
	onBranch := w.scanRoots(scan.New(files, w.options.Scans), files, source)
	return append(slices.DeleteFunc(onBranch, func(r *root) bool { return !r.canHoldOwners }), roots...), nil
}

func (w *workspace) scanRoots(scanner *scan.Scanner, files *tree.Tree, source unit.Source) []*root {
	var roots []*root
	var baseFiles *tree.Tree
	if source.Local() {
		baseFiles = w.known.baseFiles
	}
	for _, candidate := range scanner.Candidates(w.options.Config.Ignores) {
		r := &root{Candidate: candidate, source: source, files: files, archive: naming.Archive(files, candidate.Dir)}
		inputs := []string{r.Dir}
		if r.Kind == unit.KindManifests {
			r.Files = scanner.Manifests(r.Files, baseFiles)
			inputs = r.Files
		}
		r.canHoldOwners = r.archive == "" && slices.ContainsFunc(inputs, func(input string) bool {
			return scanner.Closure(unit.Input{Path: input}).Mentions(scan.Owners)
		})
		if len(r.Files) > 0 {
			roots = append(roots, r)
		}
	}
	return roots
}

// pluginRoots lists the outermost folders that hold a file for which the operator names a command.
func (w *workspace) pluginRoots() []*root {
	var roots []*root
	for _, p := range w.options.Plugins {
		if p.Files == "" {
			continue
		}
		for _, file := range w.files.Paths() {
			if !doublestar.MatchUnvalidated(path.Base(p.Files), path.Base(file)) || w.options.Config.Ignores(file) {
				continue
			}
			dir := path.Dir(file)
			if !underAny(dir, roots) {
				candidate := scan.Candidate{Kind: unit.KindManifests, Dir: dir, Files: []string{file}}
				roots = append(roots, &root{Candidate: candidate, command: p.Command, canHoldOwners: true})
			}
		}
	}
	return roots
}
