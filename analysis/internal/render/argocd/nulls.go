package argocd

import (
	"bytes"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// StrippedNulls lists the nulls in the valuesObject fields of an Application or an ApplicationSet that never reach
// the cluster, because kubectl's client-side apply drops them. Helm sends a new object as it is.
func StrippedNulls(owner *object.Object, applier unit.Applier) (nulls []object.Node) {
	if owner.Group != Group || !applier.Known() || applier.Release || !bytes.Contains(owner.JSON, []byte(":null")) {
		return nil
	}
	if handling := applier.Updating(owner); handling.Method != unit.ClientSide || handling.Assumed {
		return nil
	}
	spec := owner.Get("spec")
	if owner.Kind == "ApplicationSet" {
		spec = spec.Get("template", "spec")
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

// asApplied is an owner as the cluster holds it.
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
