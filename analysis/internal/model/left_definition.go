package model

import "github.com/leadline-bot/leadline/analysis/internal/model/object"

// LeavesDefinition reports whether a change to a CustomResourceDefinition of the unit stays out of the cluster,
// because the applier only ever creates that object. The cluster then keeps what it had.
func (u UnitChange) LeavesDefinition(change Change) bool {
	if u.Before == nil || u.After == nil || change.After == nil || !isDefinition(change.After) {
		return false
	}
	applier := u.After.Applier
	handling := applier.Updating(change.After)
	if change.Before == nil {
		return handling.InstallOnly
	}
	return handling.CreateOnly && change.Before.Unit == change.After.Unit && applier.Updating(change.Before).CreateOnly
}

func isDefinition(o *object.Object) bool {
	return o.Is("apiextensions.k8s.io", "CustomResourceDefinition")
}
