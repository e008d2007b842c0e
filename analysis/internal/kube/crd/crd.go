// Package crd finds the CustomResourceDefinition that a cluster will have for a custom kind.
package crd

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/memo"
)

// Finder looks in the units of a cluster and in its snapshot. It lists and compiles each thing once, and is safe for
// concurrent use.
type Finder struct {
	// Head is the side that is asked about, and Base what is running.
	Head, Base model.Revision

	listed   memo.Map[clusterKey, []*object.Object]
	packs    memo.Map[clusterKey, []*Pack]
	unpacked memo.Map[kindKey, *object.Object]
	live     memo.Map[kindKey, *object.Object]
	compiled memo.Map[versionKey, *schema.Definition]
}

type clusterKey struct {
	side    model.Revision
	cluster string
}

type kindKey struct{ cluster, group, kind string }

type versionKey struct {
	crd     *object.Object
	version string
}

func once[K comparable, V any](known *memo.Map[K, V], key K, compute func() V) V {
	// It cannot fail, since nothing cancels the wait.
	value, _ := known.Get(context.Background(), key, func() (V, error) { return compute(), nil })
	return value
}

func (f *Finder) list(side model.Revision, cluster string) []*object.Object {
	return once(&f.listed, clusterKey{side, cluster}, func() []*object.Object {
		return side.Cluster(cluster).List(schema.CRDKind)
	})
}

// Release is the Kubernetes version of an object's cluster.
func (f *Finder) Release(o *object.Object) schema.Release {
	return schema.ParseRelease(f.Head.Cluster(o.Cluster).Config().KubernetesVersion)
}

// CRD returns the CRD of an object's kind that its cluster will have, or nil if no unit renders one and no
// snapshot has it. Unless the object's own unit holds it, asking renders every unit that could.
func (f *Finder) CRD(o *object.Object) *object.Object {
	if crd := f.Rendered(o); crd != nil {
		return f.Running(crd)
	}
	packed := f.packed(o.Cluster, o.Group, o.Kind)
	if packed != nil && !packed.Origin.Unused {
		return packed
	}
	live := f.Head.Cluster(o.Cluster).Snapshot()
	if live == nil || f.DefinedAtBase(o) {
		return packed
	}
	return once(&f.live, kindKey{o.Cluster, o.Group, o.Kind}, func() *object.Object {
		return cmp.Or(live.CRD(o.Group, o.Kind), packed)
	})
}

// packed returns the CRD of a kind that another object of the cluster holds, or nil. One that is applied comes first.
func (f *Finder) packed(cluster, group, kind string) *object.Object {
	return once(&f.unpacked, kindKey{cluster, group, kind}, func() (unused *object.Object) {
		for _, pack := range once(&f.packs, clusterKey{f.Head, cluster}, func() (packs []*Pack) {
			for _, u := range f.Head.Cluster(cluster).Holders(schema.CRDKind) {
				packs = append(packs, PacksIn(u.Objects, u.Objects)...)
			}
			return packs
		}) {
			crd := pack.CRD(group, kind)
			if crd != nil && !crd.Origin.Unused {
				return crd
			}
			unused = cmp.Or(unused, crd)
		}
		return unused
	})
}

// DefinedAtBase reports whether git had the CRD of an object's kind before the change. A snapshot then says nothing
// of that kind.
func (f *Finder) DefinedAtBase(o *object.Object) bool {
	defines := func(crd *object.Object) bool { return schema.Defines(crd, o) }
	return slices.ContainsFunc(f.list(f.Base, o.Cluster), defines)
}

// Rendered returns the CRD of an object's kind as head has it, or nil.
func (f *Finder) Rendered(o *object.Object) *object.Object {
	defines := func(crd *object.Object) bool { return schema.Defines(crd, o) }
	if own := f.Head.Unit(o.Unit); own != nil {
		if i := slices.IndexFunc(own.Objects, defines); i >= 0 {
			return own.Objects[i]
		}
	}
	return find.First(f.list(f.Head, o.Cluster), defines)
}

// Running returns the definition that the cluster has once head's is applied. That is base's, where the applier
// does not update it and no other unit does.
func (f *Finder) Running(crd *object.Object) *object.Object {
	if crd == nil {
		return nil
	}
	if _, handling := model.ApplierOf(crd, f.Head, f.Base); !handling.CreateOnly {
		return crd
	}
	// When a rule runs backwards, this is the same unit, and so nothing is left as it was.
	sides := model.UnitChange{Before: f.Base.Unit(crd.Unit), After: f.Head.Unit(crd.Unit)}
	if sides.Before == nil {
		return crd
	}
	old := find.First(sides.Before.Objects, func(o *object.Object) bool { return o.ID == crd.ID })
	if old == nil || bytes.Equal(old.JSON, crd.JSON) || !sides.LeavesDefinition(model.Change{Before: old, After: crd}) {
		return crd
	}
	if other := f.Updated(crd); other != nil {
		return other
	}
	return old
}

// Updated returns a copy of a CRD that another unit of its cluster keeps up to date, or that a Job applies, or nil.
func (f *Finder) Updated(crd *object.Object) *object.Object {
	updated := find.First(f.list(f.Head, crd.Cluster), func(other *object.Object) bool {
		if other.ID != crd.ID || other.Unit == crd.Unit {
			return false
		}
		_, handling := model.ApplierOf(other, f.Head, f.Base)
		return !handling.CreateOnly && handling.Ignored == ""
	})
	if updated != nil {
		return updated
	}
	spec := crd.Get("spec")
	packed := f.packed(crd.Cluster, spec.Get("group").Str(), spec.Get("names", "kind").Str())
	if packed == nil || packed.Origin.Unused {
		return nil
	}
	return packed
}

// FromCRD returns the schema that a CRD gives to an object's version. It is nil if there is none, or no CRD.
func (f *Finder) FromCRD(crd, o *object.Object) *schema.Definition {
	return once(&f.compiled, versionKey{crd, o.Version()}, func() *schema.Definition {
		return schema.FromCRD(crd, o.Version())
	})
}
