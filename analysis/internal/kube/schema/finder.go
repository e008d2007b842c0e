package schema

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Finder looks for the schemas of custom kinds at head, during one pass.
type Finder struct {
	head model.Revision
	// locations is `schemas` of the configuration, and note is told of one that could not be used.
	locations []string
	note      func(string)
	byCluster map[string][]*object.Object
	located   map[string]*Definition
}

// NewFinder makes a finder, which has looked at nothing yet.
func NewFinder(head model.Revision, locations []string, note func(string)) *Finder {
	return &Finder{
		head: head, locations: locations, note: note,
		byCluster: map[string][]*object.Object{}, located: map[string]*Definition{},
	}
}

// Release is the Kubernetes version of an object's cluster.
func (f *Finder) Release(o *object.Object) Release {
	return ParseRelease(f.head.Cluster(o.Cluster).Config().KubernetesVersion)
}

// Custom reports whether an object's kind is one that a definition must bring.
func Custom(o *object.Object) bool {
	_, builtIn := LifeOf(o.APIVersion, o.Kind)
	return !builtIn && strings.Contains(o.Group, ".") && o.Group != "apiregistration.k8s.io"
}

// CRD returns the definition of an object's kind that its cluster renders, or nil.
// Unless the object's own unit holds it, asking renders every unit that could.
func (f *Finder) CRD(o *object.Object) *object.Object {
	defines := func(crd *object.Object) bool { return Defines(crd, o) }
	if own := f.head.Unit(o.Unit); own != nil {
		if i := slices.IndexFunc(own.Objects, defines); i >= 0 {
			return own.Objects[i]
		}
	}
	crds, listed := f.byCluster[o.Cluster]
	if !listed {
		crds = f.head.Cluster(o.Cluster).List(definitionKind)
		f.byCluster[o.Cluster] = crds
	}
	if i := slices.IndexFunc(crds, defines); i >= 0 {
		return crds[i]
	}
	return nil
}

// Use is an object with the definition of its kind.
type Use struct{ Object, CRD *object.Object }

// Redefined lists the objects whose definition's versions the change modifies.
func (f *Finder) Redefined(changes []model.Change) []Use {
	var uses []Use
	for _, change := range changes {
		crd := change.After
		if change.Before == nil || crd == nil || crd.Kind != definitionKind || !change.Touches(object.Keys("spec", "versions")) {
			continue
		}
		for _, o := range f.head.Cluster(crd.Cluster).List(crd.Get("spec", "names", "kind").Str()) {
			if Defines(crd, o) {
				uses = append(uses, Use{o, crd})
			}
		}
	}
	return uses
}

// OnlyRelabelled reports whether a change leaves all but an object's metadata alone, as a new chart version often does.
func OnlyRelabelled(change model.Change) bool {
	return change.Before != nil && change.After != nil && change.Before.APIVersion == change.After.APIVersion &&
		!slices.ContainsFunc(change.Fields, func(field object.Path) bool { return !field.HasPrefix(object.Keys("metadata")) })
}
