package schema

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// AsUpdate marks the faults that validation may never see, since the object is merged into a running one.
func AsUpdate(before, after *object.Object, release Release, faults []Fault) []Fault {
	for i := range faults {
		fault := cmp.Or(faults[i].Leaves, &faults[i])
		path := fault.At.Path()
		isLeftOut := len(path) == 2 && (path[0].Key == "data" || path[0].Key == "stringData") && !fault.At.Exists()
		if after.Is("", "Secret") && isLeftOut && before.Get("stringData", fault.At.Key()).Exists() {
			fault.Defect = unit.KeptKey
		}
		lacksPorts := fault.Missing() && (path.String() == "spec" || path.String() == "spec.ports")
		if lacksPorts && staysHeadless(before, after) {
			fault.Defect = unit.KeptAddress
		}
	}
	return withMergedItems(before, after, release, faults)
}

// staysHeadless reports whether an update of a headless Service leaves its address out, which then stays as it is.
func staysHeadless(before, after *object.Object) bool {
	return after.Is("", "Service") && before.Get("spec", "clusterIP").Str() == "None" &&
		after.Get("spec", "clusterIP").Str() == ""
}

// withMergedItems marks the repeated items of which a client-side patch makes one.
func withMergedItems(before, after *object.Object, release Release, faults []Fault) []Fault {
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
