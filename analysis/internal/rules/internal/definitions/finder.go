// Package definitions finds the schemas of custom kinds: in the CRDs that a cluster renders, in its snapshot, and in
// the locations that `schemas` names. Listing, reading and compiling them is shared by all the rules of a review.
package definitions

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// Work is what a rule that uses a Finder lists under Requires.
var Work = []rules.Requirement{clusterCRDs, snapshotCRDs, crdSchemas, schemaFiles}

// clusterKey holds the revision too, because a rule about a state also runs with base as its head.
type clusterKey struct {
	revision model.Revision
	cluster  string
}

var clusterCRDs = &rules.Shared[clusterKey, []*object.Object]{
	Name: "a cluster's CRDs",
	Do:   func(key clusterKey) []*object.Object { return key.revision.Cluster(key.cluster).List(schema.CRDKind) },
}

type snapshotKey struct {
	snapshot    *snapshot.Snapshot
	group, kind string
}

var snapshotCRDs = &rules.Shared[snapshotKey, *object.Object]{
	Name: "a snapshot's CRDs",
	Do:   func(key snapshotKey) *object.Object { return key.snapshot.CRD(key.group, key.kind) },
}

type versionKey struct {
	crd     *object.Object
	version string
}

var crdSchemas = &rules.Shared[versionKey, *schema.Definition]{
	Name: "the schemas of CRDs",
	Do:   func(key versionKey) *schema.Definition { return schema.FromCRD(key.crd, key.version) },
}

// Finder looks for schemas at the head of one pass. Each run of a rule makes its own.
type Finder struct {
	pass *rules.Pass
	// asked holds the addresses that this run has tried, so that an unusable one gets a single note.
	asked map[string]bool
}

// NewFinder returns the finder for a pass whose rule requires Work.
func NewFinder(pass *rules.Pass) *Finder { return &Finder{pass: pass, asked: map[string]bool{}} }

// Release is the Kubernetes version of an object's cluster.
func (f *Finder) Release(o *object.Object) schema.Release {
	return schema.ParseRelease(f.pass.Head.Cluster(o.Cluster).Config().KubernetesVersion)
}

// CRD returns the CRD of an object's kind that its cluster will have, or nil if no unit renders one and no
// snapshot has it. Unless the object's own unit holds it, asking renders every unit that could.
func (f *Finder) CRD(o *object.Object) *object.Object {
	if crd := f.rendered(o); crd != nil {
		return f.running(crd)
	}
	live := f.pass.Head.Cluster(o.Cluster).Snapshot()
	if live == nil || f.DefinedAtBase(o) {
		return nil
	}
	return snapshotCRDs.Get(f.pass, snapshotKey{live, o.Group, o.Kind})
}

// DefinedAtBase reports whether git had the CRD of an object's kind before the change. A snapshot then says nothing
// of that kind.
func (f *Finder) DefinedAtBase(o *object.Object) bool {
	defines := func(crd *object.Object) bool { return schema.Defines(crd, o) }
	return slices.ContainsFunc(clusterCRDs.Get(f.pass, clusterKey{f.pass.OriginalBase, o.Cluster}), defines)
}

func (f *Finder) rendered(o *object.Object) *object.Object {
	defines := func(crd *object.Object) bool { return schema.Defines(crd, o) }
	if own := f.pass.Head.Unit(o.Unit); own != nil {
		if i := slices.IndexFunc(own.Objects, defines); i >= 0 {
			return own.Objects[i]
		}
	}
	return find.First(clusterCRDs.Get(f.pass, clusterKey{f.pass.Head, o.Cluster}), defines)
}

// FromCRD returns the schema that a CRD gives to an object's version. It is nil if there is none, or no CRD.
func (f *Finder) FromCRD(crd, o *object.Object) *schema.Definition {
	return crdSchemas.Get(f.pass, versionKey{crd, o.Version()})
}

// Admitted returns a copy of an object's content with the defaults that the API server writes in before admission.
func (f *Finder) Admitted(o *object.Object) map[string]any {
	return schema.Admitted(o, func() *schema.Definition { return f.FromCRD(f.CRD(o), o) })
}

// Instance is a custom resource with the CRD of its kind.
type Instance struct{ Object, CRD *object.Object }

// Redefined lists the objects of each CRD whose versions the change modifies in the cluster.
func (f *Finder) Redefined() []Instance {
	var instances []Instance
	for _, change := range f.pass.Changes {
		crd := change.After
		modifiesCRD := change.Before != nil && crd != nil && crd.Kind == schema.CRDKind
		if !modifiesCRD || !change.Touches(object.Keys("spec", "versions")) {
			continue
		}
		if _, handling := f.pass.Applier(crd); handling.CreateOnly && f.running(crd) != crd {
			continue
		}
		for _, o := range f.pass.Head.Cluster(crd.Cluster).List(crd.Get("spec", "names", "kind").Str()) {
			if schema.Defines(crd, o) {
				instances = append(instances, Instance{o, crd})
			}
		}
	}
	return instances
}

// OnlyMetadataChanged reports whether a change leaves the rest of an object alone, as a new chart version often does.
// Such a change is not worth the search for a schema.
func OnlyMetadataChanged(change model.Change) bool {
	outsideMetadata := func(field object.Path) bool { return !field.HasPrefix(object.Keys("metadata")) }
	return change.Before != nil && change.After != nil && change.Before.APIVersion == change.After.APIVersion &&
		!slices.ContainsFunc(change.Fields, outsideMetadata)
}
