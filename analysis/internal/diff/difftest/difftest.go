// Package difftest makes a delta of a few manifests, for the tests of what is derived from one.
package difftest

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/diff"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
)

// Unit is a unit of the one cluster, whose objects land in the namespace "shop" unless they name another.
type Unit struct {
	ID string
	// Before and After are YAML, and empty where the unit does not exist. The text "(random)" is a random value.
	Before, After string
	Applier       unit.Applier
	// Owner is YAML too.
	Owner                         string
	ReleasesBefore, ReleasesAfter []unit.Release
}

// Delta returns the step that some units make. Only those that differ are reached.
func Delta(t testing.TB, units ...Unit) model.Delta {
	t.Helper()
	var delta model.Delta
	var base, head revision
	var before, after []*object.Object
	for _, u := range units {
		sides := model.UnitChange{
			Before: base.add(t, u, u.Before, u.ReleasesBefore), After: head.add(t, u, u.After, u.ReleasesAfter),
		}
		if u.Before == u.After && reflect.DeepEqual(u.ReleasesBefore, u.ReleasesAfter) {
			continue
		}
		delta.Units = append(delta.Units, sides)
		before, after = append(before, objectsOf(sides.Before)...), append(after, objectsOf(sides.After)...)
	}
	delta.Base, delta.Head, delta.Changes = &base, &head, diff.Objects(before, after)
	return delta
}

func objectsOf(units ...*unit.Rendered) (objects []*object.Object) {
	for _, u := range units {
		if u != nil {
			objects = append(objects, u.Objects...)
		}
	}
	return objects
}

// revision has one file for each unit. A method that it lacks panics.
type revision struct {
	model.Revision
	units   []*unit.Rendered
	archive string
}

func (r *revision) add(t testing.TB, u Unit, text string, releases []unit.Release) *unit.Rendered {
	t.Helper()
	if text == "" {
		return nil
	}
	id := cmp.Or(u.ID, "shop")
	rendered := &unit.Rendered{
		Unit:   &unit.Unit{ID: id, Cluster: "prod", Plan: unit.Plan{Namespace: "shop", Applier: u.Applier}},
		Result: &unit.Result{Releases: releases},
	}
	for _, owner := range decode(t, u.Owner) {
		rendered.Owner = owner
	}
	for _, o := range decode(t, text) {
		o.Root().Walk(func(n object.Node) bool {
			if n.Str() == object.RandomText {
				o.Random = append(o.Random, n.Path())
			}
			return true
		})
		rendered.Objects = append(rendered.Objects, o.Placed(id, "prod", "shop"))
	}
	r.units, r.archive = append(r.units, rendered), r.archive+"-- "+id+".yaml --\n"+text+"\n"
	return rendered
}

func decode(t testing.TB, text string) []*object.Object {
	t.Helper()
	objects, err := object.Decode([]byte(text), object.Origin{})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return objects
}

func (r *revision) Tree() *tree.Tree          { return unittest.Tree(r.archive) }
func (r *revision) Catalog() *catalog.Catalog { return catalog.BuiltIn }

func (r *revision) Cluster(string) model.Inventory { return inventory{units: r.units} }

func (r *revision) Unit(id string) *unit.Rendered {
	if i := slices.IndexFunc(r.units, func(u *unit.Rendered) bool { return u.ID == id }); i >= 0 {
		return r.units[i]
	}
	return nil
}

func (r *revision) Applier(id string) (unit.Applier, bool) {
	if u := r.Unit(id); u != nil {
		return u.Applier, true
	}
	return unit.Applier{}, false
}

func (r *revision) FilesNaming(kind string) []string {
	files := r.Tree()
	return slices.DeleteFunc(slices.Clone(files.Paths()), func(file string) bool {
		return !strings.Contains(string(files.Content(file)), kind)
	})
}

func (r *revision) Readers(path string) []*unit.Rendered {
	return []*unit.Rendered{r.Unit(strings.TrimSuffix(path, ".yaml"))}
}

type inventory struct {
	model.Inventory
	units []*unit.Rendered
}

func (i inventory) Units() (units []*unit.Unit) {
	for _, u := range i.units {
		units = append(units, u.Unit)
	}
	return units
}

func (i inventory) Declared(kind string) []*object.Object { return i.List(kind) }

func (i inventory) List(kinds ...string) []*object.Object {
	return slices.DeleteFunc(objectsOf(i.units...), func(o *object.Object) bool {
		return !slices.Contains(kinds, o.Kind)
	})
}

func (i inventory) Holders(string) []*unit.Rendered { return i.units }

func (inventory) Snapshot() *snapshot.Snapshot { return nil }

func (i inventory) Get(id object.ID) *object.Object {
	for _, o := range i.Declared(id.Kind) {
		if o.ID == id {
			return o
		}
	}
	return nil
}

func (i inventory) Workloads() []*object.Object {
	return i.List(catalog.BuiltIn.Workloads()...)
}
