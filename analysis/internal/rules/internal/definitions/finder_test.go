package definitions

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config"
)

// fakeRevision has one cluster, and every download fails. It counts what it is asked.
type fakeRevision struct {
	model.Revision
	model.Inventory
	crds         []*object.Object
	lists, opens atomic.Int32
}

func (r *fakeRevision) Cluster(string) model.Inventory { return r }
func (r *fakeRevision) Config() config.Cluster         { return config.Cluster{} }
func (r *fakeRevision) Snapshot() *snapshot.Snapshot   { return nil }
func (r *fakeRevision) Unit(string) *unit.Rendered     { return nil }

func (r *fakeRevision) Applier(string) (unit.Applier, bool) { return unit.Applier{}, false }

func (r *fakeRevision) Holders(string) []*unit.Rendered { return nil }

func (r *fakeRevision) List(...string) []*object.Object {
	r.lists.Add(1)
	return r.crds
}

func (r *fakeRevision) Open(unit.Source) (tree.FS, error) {
	r.opens.Add(1)
	return nil, errors.New("no answer")
}

func parse(t *testing.T, text string) *object.Object {
	t.Helper()
	objects, err := object.Decode([]byte(text), object.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

func newPass(t *testing.T, head model.Revision, results *rules.Results) *rules.Pass {
	return &rules.Pass{
		Context: t.Context(), Rule: &rules.Rule{Requires: Work}, Head: head, OriginalBase: head, Results: results,
	}
}

const workerPool = "{apiVersion: shop.example.com/v1, kind: WorkerPool}"

func TestRulesShareTheCRDsOfEachRevision(t *testing.T) {
	crd := parse(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {
		group: shop.example.com, names: {kind: WorkerPool},
		versions: [{name: v1, schema: {openAPIV3Schema: {type: object}}}]}}`)
	base, head, pool := &fakeRevision{}, &fakeRevision{crds: []*object.Object{crd}}, parse(t, workerPool)
	results := new(rules.Results)
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			forwards, backwards := NewFinder(newPass(t, head, results)), NewFinder(newPass(t, base, results))
			if forwards.FromCRD(forwards.CRD(pool), pool) == nil {
				t.Error("head's schema was not found")
			}
			if backwards.FromCRD(backwards.CRD(pool), pool) != nil {
				t.Error("base was given head's schema")
			}
		})
	}
	running.Wait()
	if base.lists.Load() != 1 || head.lists.Load() != 1 {
		t.Errorf("CRDs were listed %d times at base and %d times at head", base.lists.Load(), head.lists.Load())
	}
}

func TestEveryRunNotesAnUnusableSchemaOnce(t *testing.T) {
	head, results := &fakeRevision{}, new(rules.Results)
	want := []string{"The schema of WorkerPool at https://schemas.example.test/all.json was not used: no answer."}
	for run := range 2 {
		var notes []string
		pass := newPass(t, head, results)
		pass.Config.Schemas = []string{"default", "https://schemas.example.test/all.json"}
		pass.Note = func(text string) { notes = append(notes, text) }
		finder := NewFinder(pass)
		finder.FromLocations(parse(t, workerPool))
		finder.FromLocations(parse(t, "{apiVersion: shop.example.com/v1, kind: Queue}"))
		if !slices.Equal(notes, want) {
			t.Errorf("run %d noted %q", run, notes)
		}
	}
	if head.opens.Load() != 3 {
		t.Errorf("three addresses took %d downloads", head.opens.Load())
	}
}

func TestLocationsFollowKubeconform(t *testing.T) {
	for _, test := range []struct{ location, want string }{
		{"s/{{ .Group }}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json", "s/shop.example.com/workerpool_v1.json"},
		{"s/{{.ResourceKind}}.yml", "s/workerpool.yml"},
		{"s/", "s/v1.34.0-standalone-strict/workerpool-shop-v1.json"},
	} {
		if got := expand(test.location, parse(t, workerPool), 34); got != test.want {
			t.Errorf("%s gives %s, not %s", test.location, got, test.want)
		}
	}
}
