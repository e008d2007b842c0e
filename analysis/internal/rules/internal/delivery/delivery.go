// Package delivery says how objects reach the API server, and which of them a change sends in another way.
package delivery

import (
	"bytes"
	"path"
	"reflect"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// Way is all that decides what becomes of an object's faults.
type Way struct {
	unit.Delivery
	Applier  unit.Applier
	Handling unit.Handling
}

// Of is the way of an object of head.
func Of(pass *rules.Pass, o *object.Object) Way {
	applier, handling := pass.Applier(o)
	return Way{applier.Delivery(o, handling, schema.InClient(o)), applier, handling}
}

// AtBase is the way of an object of base.
func AtBase(pass *rules.Pass, o *object.Object) Way {
	applier, handling := pass.ApplierAtBase(o)
	return Way{applier.Delivery(o, handling, schema.InClient(o)), applier, handling}
}

// Differs reports whether an object that both sides have is sent in another way at head.
func Differs(pass *rules.Pass, change model.Change) bool {
	if change.Before == nil || change.After == nil {
		return false
	}
	// Most objects of a reached unit are as they were, and need not be decoded.
	before, after := pass.Base.Unit(change.Before.Unit), pass.Head.Unit(change.After.Unit)
	if before != nil && after != nil && before.ID == after.ID && bytes.Equal(change.Before.JSON, change.After.JSON) &&
		reflect.DeepEqual(before.Applier, after.Applier) {
		return false
	}
	was, now := AtBase(pass, change.Before), Of(pass, change.After)
	return was.Delivery != now.Delivery || was.Handling.Ignored != now.Handling.Ignored ||
		was.Handling.CreateOnly != now.Handling.CreateOnly || was.Handling.Partial != now.Handling.Partial
}

// Unchanged pairs the objects of the reached units that are not among the changes with those of base.
func Unchanged(pass *rules.Pass) []model.Change {
	type place struct {
		cluster string
		id      object.ID
	}
	changed, before := map[*object.Object]bool{}, map[place]*object.Object{}
	for _, change := range pass.Changes {
		changed[change.After] = true
	}
	for _, u := range pass.Units {
		for _, o := range objectsOf(u.Before) {
			before[place{o.Cluster, o.ID}] = o
		}
	}
	var pairs []model.Change
	for _, u := range pass.Units {
		for _, o := range objectsOf(u.After) {
			if old := before[place{o.Cluster, o.ID}]; old != nil && !changed[o] {
				pairs = append(pairs, model.Change{Before: old, After: o})
			}
		}
	}
	return pairs
}

func objectsOf(u *unit.Rendered) []*object.Object {
	if u == nil {
		return nil
	}
	return u.Objects
}

// Vendors reports whether an object's text is one that the repository's authors cannot edit.
func Vendors(o *object.Object) bool { return o.Origin.Remote || path.Ext(o.Origin.Path) == ".tgz" }

// Unsure is the sentence for an outcome that is Unsettled.
const Unsure = " Git does not show which of the two is used."
