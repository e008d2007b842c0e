// Package stateful knows which objects hold data, and what is lost when one is deleted.
package stateful

import (
	"github.com/leadline-bot/leadline/analysis/internal/kube/expression"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// HoldsData reports whether an object is a claim, a StatefulSet with claims, or a database.
func HoldsData(o *object.Object) bool {
	switch {
	case o.Is("", "PersistentVolumeClaim"):
		return true
	case o.Is("apps", "StatefulSet"):
		return len(o.Get("spec", "volumeClaimTemplates").Items()) > 0
	}
	return IsDatabase(o) && expression.Of(o).MayHold(o.Entry().HoldsData)
}

// Loss says what goes when an object is deleted, even if it is then made again. It is empty if nothing does.
func Loss(o *object.Object) string {
	switch {
	case o.Is("", "Namespace"):
		return "with everything in it"
	case o.Kind == schema.CRDKind:
		return "with every object of its kind"
	case !HoldsData(o):
		return ""
	case o.Kind != "StatefulSet":
		return "with its data"
	case o.Get("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted").Str() == "Delete":
		return "with its claims and their data"
	}
	return ""
}

// Costly reports whether more than the object itself is at stake when it is deleted.
func Costly(o *object.Object) bool { return HoldsData(o) || Loss(o) != "" }

// IsDatabase reports whether the catalog says that objects of a kind can hold data.
func IsDatabase(o *object.Object) bool { return o.Entry().HoldsData != "" }

// NamespaceUsers lists a cluster's objects of the kinds that show a namespace to be in use.
func NamespaceUsers(cluster model.Inventory) []*object.Object {
	others := cluster.List("PersistentVolumeClaim", "HelmRelease", "Service", "ConfigMap", "Secret")
	return append(others, cluster.Workloads()...)
}
