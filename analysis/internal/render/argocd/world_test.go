package argocd

import (
	"os"
	"slices"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/config"
)

const (
	ownURL    = "https://git.example.com/gitops.git"
	otherURL  = "https://git.example.com/other.git"
	chartsURL = "https://charts.example.com"
	// oldTag is an earlier commit of the repository, with the same files.
	oldTag = "earlier"
)

// world is a cluster whose repository is at ownURL.
type world struct {
	unittest.Env
	objects []*object.Object
	config  config.Repo
	plugins []config.Plugin
	// parent applies the owner.
	parent       unit.Applier
	settings     unit.Settings
	installation unit.Installation
}

func (w world) OwnerApplier() unit.Applier { return w.parent }
func (w world) Settings() unit.Settings    { return w.settings }

func (world) Cluster() config.Cluster {
	return config.Cluster{KubernetesVersion: config.DefaultKubernetesVersion}
}
func (w world) Destination(string) config.Cluster            { return w.Cluster() }
func (w world) Installation() unit.Installation              { return w.installation }
func (w world) Config() config.Repo                          { return w.config }
func (w world) Plugins() []config.Plugin                     { return w.plugins }
func (world) OneSided() []string                             { return nil }
func (world) Find(object.ID) *object.Object                  { return nil }
func (w world) Anywhere(group, kind string) []*object.Object { return w.List(group, kind) }

func (w world) List(group, kind string) []*object.Object {
	return slices.DeleteFunc(slices.Clone(w.objects), func(o *object.Object) bool { return !o.Is(group, kind) })
}

func (world) Locate(address unit.Address) (unit.Source, string) {
	if address.URL == ownURL && address.Revision == oldTag {
		return unit.Source{Kind: unit.SelfAt, Ref: oldTag}, "."
	}
	if address.URL == ownURL {
		return unit.Source{}, "."
	}
	return unit.Source{
		Kind: unit.Git, URL: address.URL, Ref: address.Pin, Range: address.Range, TagPrefix: address.TagPrefix,
	}, "."
}

// render sends the spec through its encoding, as a worker gets it.
func (w world) render(t *testing.T, owner *object.Object) *unit.Result {
	t.Helper()
	spec := must(must(unit.Encode(Controller{}.Plan(w, owner).Spec))(t).Decode())(t)
	return spec.Render(w)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func decode(t *testing.T, text string) []*object.Object {
	t.Helper()
	return must(object.Decode([]byte(text), object.Origin{}))(t)
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	return string(must(os.ReadFile("testdata/" + name))(t))
}
