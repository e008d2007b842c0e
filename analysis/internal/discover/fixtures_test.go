package discover_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/controllers"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render"
	"github.com/leadline-bot/leadline/config"
)

const (
	origin = "https://git.example.test/acme/gitops.git"
	// otherRepository is the one remote source that a test can serve.
	otherRepository = "https://git.example.test/acme/platform.git"
)

// files maps paths to their text. In an edit, empty text removes the file.
type files map[string]string

func (f files) with(edits files) files {
	edited := maps.Clone(f)
	maps.Copy(edited, edits)
	maps.DeleteFunc(edited, func(_, text string) bool { return text == "" })
	return edited
}

func (f files) tree() *tree.Tree {
	contents := map[string][]byte{}
	for name, text := range f {
		contents[name] = []byte(text)
	}
	return tree.FromMap(contents)
}

// Fetch serves the files as otherRepository, and nothing else.
func (f files) Fetch(_ context.Context, source unit.Source) (*tree.Tree, error) {
	if source.URL != otherRepository {
		return nil, unit.Skipped("%s is out of reach", source)
	}
	return f.tree(), nil
}

func optionsWith(remote files, tools ...discover.Controller) discover.Options {
	tools, limits := slices.Concat(controllers.All, tools), config.Limits{}.WithDefaults()
	return discover.Options{
		Renderer:    render.New(render.Options{Fetcher: remote, Limits: limits}),
		Scans:       scan.OpenCache("", "", discover.Marks(tools)),
		Controllers: tools, Limits: limits, Self: discover.Self{Origins: []string{origin}},
	}
}

func configMap(name string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %q}\ndata: {a: b}\n", name)
}

func application(name, repository, source string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  source: {repoURL: %q, %s}
  destination: {name: in-cluster, namespace: apps}
`, name, repository, source)
}

func fluxKustomization(name, spec string) string {
	return fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec: {sourceRef: {kind: GitRepository, name: flux-system}, %s}
`, name, spec)
}

// units describes a graph as "ID in CLUSTER", in order.
func units(g *discover.Graph) (described []string) {
	for _, n := range g.Nodes() {
		described = append(described, n.ID+" in "+n.Cluster)
	}
	slices.Sort(described)
	return described
}

// discovered is what came of discovering a change.
type discovered struct {
	base, head *discover.Graph
	reached    []discover.Pair
	// rounds counts the calls of Inspect.
	rounds int
}

// change discovers both sides as a review does, and takes the files of units that stop for unchecked.
func change(t *testing.T, base, head files, options discover.Options) (d discovered) {
	t.Helper()
	changed := tree.Changed(base.tree(), head.tree())
	inspect := func(before, after *discover.Graph) discover.Inspection {
		d = discovered{before, after, discover.Reached(before, after, changed, discover.Scope{}), d.rounds + 1}
		return discover.Inspection{Rendered: d.reached, Unchecked: changed}
	}
	if err := discover.Change(t.Context(), base.tree(), head.tree(), options, inspect); err != nil {
		t.Fatal(err)
	}
	return d
}

func equal(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}
