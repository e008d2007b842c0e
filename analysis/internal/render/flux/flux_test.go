package flux

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/config"
)

const (
	ownAddress = "https://git.example.test/acme/gitops"
	// header starts a cluster whose source "main" is the repository itself.
	header = `-- cluster.yaml --
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: main},
  spec: {url: "` + ownAddress + `"}}
---
`
)

// world is a cluster that holds the objects of cluster.yaml, in the namespace "flux". The last one is the owner.
type world struct {
	unit.World
	env     unittest.Env
	objects []*object.Object
	cluster config.Cluster
	flux    unit.Installation
}

func newWorld(t *testing.T, archive string) *world {
	t.Helper()
	w := &world{
		env:     unittest.Env{Tree: unittest.Tree(header + archive)},
		cluster: config.Cluster{KubernetesVersion: "1.34"},
	}
	content, err := w.env.Tree.ReadFile("cluster.yaml")
	if err != nil {
		t.Fatal(err)
	}
	objects, err := object.Decode(content, object.Origin{Path: "cluster.yaml"})
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range objects {
		w.objects = append(w.objects, o.Placed("root", "prod", "flux"))
	}
	return w
}

func (w *world) Cluster() config.Cluster { return w.cluster }

func (w *world) Installation() unit.Installation { return w.flux }

func (w *world) Open(source unit.Source) (tree.FS, error) { return w.env.Open(source) }

func (w *world) Find(id object.ID) *object.Object {
	if i := slices.IndexFunc(w.objects, func(o *object.Object) bool { return o.ID == id }); i >= 0 {
		return w.objects[i]
	}
	return nil
}

func (w *world) List(group, kind string) []*object.Object {
	return slices.DeleteFunc(slices.Clone(w.objects), func(o *object.Object) bool { return !o.Is(group, kind) })
}

func (w *world) Anywhere(group, kind string) []*object.Object { return w.List(group, kind) }

func (w *world) Locate(address unit.Address) (unit.Source, string) {
	if strings.TrimSuffix(address.URL, ".git") == ownAddress ||
		address.URL == "" && w.env.Tree.Stat(address.Paths[0]) == tree.Dir {
		return unit.Source{}, "."
	}
	return unit.Source{Kind: unit.Git, URL: address.URL, Ref: address.Pin + address.Branch}, "."
}

func (w *world) owner() *object.Object { return w.objects[len(w.objects)-1] }

func (w *world) render(t *testing.T) *unit.Result {
	t.Helper()
	return w.renderOwner(t, w.owner())
}

// renderOwner plans an owner and renders it, through the encoding that a worker uses.
func (w *world) renderOwner(t *testing.T, owner *object.Object) *unit.Result {
	t.Helper()
	encoded, err := unit.Encode(Controller{}.Plan(w, owner).Spec)
	if err != nil {
		t.Fatal(err)
	}
	spec, err := encoded.Decode()
	if err != nil {
		t.Fatal(err)
	}
	return spec.Render(w.env)
}

// outcome is the names of a result's objects, or its stop.
func outcome(result *unit.Result) string {
	if stop := result.Stop; stop != nil {
		return fmt.Sprintf("%s at %s%s: %s", stop.Status, stop.File, stop.Field, stop.Reason)
	}
	var names []string
	for _, o := range result.Objects {
		names = append(names, o.String())
	}
	return strings.Join(names, " ")
}

// field is a field of a result's first object, as JSON.
func field(t *testing.T, result *unit.Result, keys ...string) string {
	t.Helper()
	if len(result.Objects) == 0 {
		t.Fatalf("no objects: %v", result.Stop)
	}
	return string(result.Objects[0].Get(keys...).JSON())
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// manifest is a document named name, with further fields in flow style.
func manifest(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", apiVersion, kind, name, fields)
}

func kustomization(spec string) string {
	if !strings.Contains(spec, "sourceRef") {
		spec += ", sourceRef: {kind: GitRepository, name: main}"
	}
	return manifest(KustomizeGroup+"/v1", "Kustomization", "shop", "spec: {"+spec+"}")
}

// configMapFile is a file that holds one empty ConfigMap.
func configMapFile(file, name string) string {
	return "-- " + file + " --\n" + manifest("v1", "ConfigMap", name, "")
}
