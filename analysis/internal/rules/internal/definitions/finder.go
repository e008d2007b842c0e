// Package definitions finds the schemas of custom kinds: in the CRDs that a cluster renders, in its snapshot, and in
// the locations that `schemas` names. Listing, reading and compiling them is shared by all the rules of a review.
package definitions

import (
	"bytes"

	"github.com/leadline-bot/leadline/analysis/internal/kube/crd"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// Work is what a rule that uses a Finder lists under Requires.
var Work = []rules.Requirement{crdFinders, schemaFiles}

// sides holds head too, because a rule about a state also runs with base as its head.
type sides struct{ head, base model.Revision }

var crdFinders = &rules.Shared[sides, *crd.Finder]{
	Name: "the CRDs of the clusters",
	Do:   func(key sides) *crd.Finder { return &crd.Finder{Head: key.head, Base: key.base} },
}

// Finder looks for schemas at the head of one pass. Each run of a rule makes its own.
type Finder struct {
	*crd.Finder
	pass *rules.Pass
	// asked holds the addresses that this run has tried, so that an unusable one gets a single note.
	asked map[string]bool
}

// NewFinder returns the finder for a pass whose rule requires Work.
func NewFinder(pass *rules.Pass) *Finder {
	shared := crdFinders.Get(pass, sides{pass.Head, pass.OriginalBase})
	return &Finder{Finder: shared, pass: pass, asked: map[string]bool{}}
}

// Admitted returns a copy of an object's content with the defaults that the API server writes in before admission.
func (f *Finder) Admitted(o *object.Object) map[string]any {
	return schema.Admitted(o, func() *schema.Definition { return f.FromCRD(f.CRD(o), o) })
}

// Instance is a custom resource with the CRD of its kind.
type Instance struct {
	Object, CRD *object.Object
	// Cause is the CRD's version, or the field of another object that holds the CRD.
	Cause model.Subject
}

// Redefined lists the objects of each CRD whose versions the change modifies in the cluster.
func (f *Finder) Redefined() []Instance {
	var instances []Instance
	for _, change := range f.pass.Changes {
		crd := change.After
		instances = append(instances, f.repacked(change)...)
		modifiesCRD := change.Before != nil && crd != nil && crd.Kind == schema.CRDKind
		if !modifiesCRD || !change.Touches(object.Keys("spec", "versions")) {
			continue
		}
		if _, handling := f.pass.Applier(crd); handling.CreateOnly && f.Running(crd) != crd {
			continue
		}
		for _, o := range f.pass.Head.Cluster(crd.Cluster).List(crd.Get("spec", "names", "kind").Str()) {
			if schema.Defines(crd, o) {
				instances = append(instances, Instance{o, crd, model.Field(schema.VersionIn(crd, o.Version()))})
			}
		}
	}
	return instances
}

// repacked is Redefined for the CRDs that a changed object holds.
func (f *Finder) repacked(change model.Change) (instances []Instance) {
	if change.Before == nil || change.After == nil || change.OnlyMetadata() {
		return nil
	}
	for _, pack := range crd.PacksIn([]*object.Object{change.After}, nil) {
		if !change.Touches(pack.At.Path()) {
			continue
		}
		for _, held := range pack.CRDs() {
			for _, o := range f.pass.Head.Cluster(held.Cluster).Declared(held.Get("spec", "names", "kind").Str()) {
				if !schema.Defines(held, o) {
					continue
				}
				if running := f.CRD(o); running != nil && bytes.Equal(running.JSON, held.JSON) {
					instances = append(instances, Instance{o, running, model.Field(pack.At)})
				}
			}
		}
	}
	return instances
}
