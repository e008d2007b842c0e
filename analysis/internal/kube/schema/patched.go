package schema

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// AsUpdate marks the repeated items that client-side apply merges into one when it patches a running object.
// Validation then never sees the two.
func AsUpdate(before, after *object.Object, release Release, faults []Fault) []Fault {
	isRepeat := func(fault Fault) bool { return fault.Code == mustBeUnique }
	hasRepeat := func(o *object.Object) bool {
		found, _ := CheckBuiltIn(o, release)
		return slices.ContainsFunc(found, isRepeat)
	}
	if !slices.ContainsFunc(faults, isRepeat) || !InClient(after) || hasRepeat(before) {
		return faults
	}
	merged, err := patched(before, after)
	if err != nil {
		return faults
	}
	left, _ := CheckBuiltIn(merged, release)
	isNew := func(f Fault) bool {
		return isRepeat(f) || !slices.ContainsFunc(faults, func(known Fault) bool { return known.Code == f.Code })
	}
	if slices.ContainsFunc(left, isNew) {
		return faults
	}
	for i, fault := range faults {
		if isRepeat(fault) {
			faults[i].Defect = unit.MergedItem
		}
	}
	return faults
}

// patched is what client-side apply makes of before.
func patched(before, after *object.Object) (*object.Object, error) {
	keys := strategicpatch.PatchMetaFromStruct{T: builtInType(after.APIVersion, after.Kind)}
	patch, err := strategicpatch.CreateThreeWayMergePatch(before.JSON, after.JSON, before.JSON, keys, true)
	if err != nil {
		return nil, err
	}
	merged, err := strategicpatch.StrategicMergePatchUsingLookupPatchMeta(before.JSON, patch, keys)
	if err != nil {
		return nil, err
	}
	return object.New(object.WrapJSON(merged).Map(), after.Origin)
}
