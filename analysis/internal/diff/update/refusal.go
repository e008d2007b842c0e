package update

import (
	"context"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/crd"
	"github.com/leadline-bot/leadline/analysis/internal/kube/operator"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/kube/stateful"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// Refusals lists why the API server refuses head's object as an update of base's, although each is valid.
func Refusals(ctx context.Context, finder *crd.Finder, change model.Change) []schema.Fault {
	// The rule immutable-field names a check that was stopped.
	faults, _ := RefusalsOrStop(ctx, finder, change)
	return faults
}

// RefusalsOrStop is Refusals, and also says if a check of the catalog was stopped.
func RefusalsOrStop(ctx context.Context, finder *crd.Finder, change model.Change) ([]schema.Fault, error) {
	o := change.After
	if !schema.Custom(o) {
		return append(schema.CheckBuiltInUpdate(change.Before, o), leavesDefaultClass(finder.Base, change)...), nil
	}
	// The kinds of Flux and Argo CD are not worth a search of the cluster: they have no transition rules.
	if change.OnlyMetadata() || schema.Bundled(o.APIVersion, o.Kind) != nil {
		return nil, nil
	}
	definition := finder.FromCRD(finder.CRD(o), o)
	faults, stopped := operator.Refusals(change.Before, o, definition != nil)
	if definition != nil {
		faults = append(faults, definition.CheckUpdate(ctx, change.Before, o)...)
	}
	return faults, stopped
}

// leavesDefaultClass finds a claim that names another class than the default one, which the cluster gave it.
func leavesDefaultClass(base model.Revision, change model.Change) []schema.Fault {
	was, is := change.Before.Get("spec", "storageClassName"), change.After.Get("spec", "storageClassName")
	if !change.After.Is("", "PersistentVolumeClaim") || was.Exists() || !is.Exists() || !is.Known() {
		return nil
	}
	class := stateful.DefaultClass(base.Cluster(change.Before.Cluster))
	if class == nil || class.Name == is.Str() {
		return nil
	}
	text := fmt.Sprintf("goes from the default class `%s` to %s, and it is immutable", class.Name, schema.Quote(is))
	// The claim can be older than that default.
	return []schema.Fault{{At: is, Code: "spec.storageClassName", Text: text, Doubt: schema.OtherSchema}}
}

// InvalidValues lists the faults for which the server answers Invalid, as it does for an immutable field.
// Force cannot tell the two apart. An unknown field or a wrong type gets another answer.
func InvalidValues(ctx context.Context, finder *crd.Finder, change model.Change) []schema.Fault {
	o := change.After
	faults, builtIn := schema.CheckBuiltIn(o, finder.Release(o))
	if !builtIn {
		definition := schema.Bundled(o.APIVersion, o.Kind)
		if definition == nil {
			definition = finder.FromCRD(finder.CRD(o), o)
		}
		if definition != nil {
			faults = definition.Check(ctx, o)
		}
	}
	return slices.DeleteFunc(faults, func(fault schema.Fault) bool {
		return fault.Misshapen() || fault.Dropped || fault.Doubt != schema.Certain || !change.Touches(fault.At.Path())
	})
}
