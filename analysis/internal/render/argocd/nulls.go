package argocd

import (
	"bytes"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// StrippedNulls lists the nulls in an owner's valuesObject fields that never reach Helm. An ApplicationSet drops
// them from its template, and client-side apply from an Application. applier is what applies the owner.
func StrippedNulls(owner *object.Object, applier unit.Applier) (nulls []object.Node) {
	if owner.Group != Group || !bytes.Contains(owner.JSON, []byte(":null")) {
		return nil
	}
	spec := owner.Get("spec")
	if owner.Kind == "ApplicationSet" {
		spec = spec.Get("template", "spec")
	} else if applier.Release || applier.Updating(owner).Approach != (unit.Approach{Method: unit.ClientSide}) ||
		!applier.Known() {
		// Helm is client-side too, but sends a new object as it is.
		return nil
	}
	for _, values := range append(spec.Find("source.helm.valuesObject"), spec.Find("sources[].helm.valuesObject")...) {
		values.Walk(func(n object.Node) bool {
			if !n.Exists() && n.Key() != "" {
				nulls = append(nulls, n)
			}
			return true
		})
	}
	return nulls
}

// asApplied is an Application as the cluster holds it.
func asApplied(owner *object.Object, applier unit.Applier) *object.Object {
	nulls := StrippedNulls(owner, applier)
	if len(nulls) == 0 {
		return owner
	}
	applied, err := owner.Edited(func(content map[string]any) {
		for _, null := range nulls {
			field := null.Path()
			delete(object.Wrap(content).At(field[:len(field)-1]).Map(), null.Key())
		}
	})
	if err != nil {
		return owner
	}
	return applied.Placed(owner.Unit, owner.Cluster, owner.Namespace)
}
