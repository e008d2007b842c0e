package schema

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// withRemains checks an object, and then what a lenient applier would leave of it. A misspelt `image` is only
// dropped, but the container that remains is refused.
func withRemains(o *object.Object, check func(*object.Object) []Fault) []Fault {
	faults := check(o)
	var lost []*Fault
	for i, fault := range faults {
		if fault.Dropped || fault.Defect == unit.Overflow {
			lost = append(lost, &faults[i])
		}
	}
	if len(lost) == 0 {
		return faults
	}
	remains, err := o.Edited(func(content map[string]any) {
		for _, fault := range lost {
			path := fault.At.Path()
			holder := object.Wrap(content).At(path[:len(path)-1]).Map()
			if number, _ := fault.At.Int(); fault.Dropped {
				delete(holder, fault.At.Key())
			} else if holder != nil {
				holder[fault.At.Key()] = int64(int32(number))
			}
		}
	})
	if err != nil {
		return faults
	}
	for _, left := range check(remains) {
		isSame := func(f Fault) bool { return f.Code == left.Code && f.At.Path().String() == left.At.Path().String() }
		if left.Defect == unit.Invalid && left.Doubt == Certain && !slices.ContainsFunc(faults, isSame) {
			cause := max(0, slices.IndexFunc(lost, func(fault *Fault) bool { return fault.explains(left) }))
			if lost[cause].Leaves == nil {
				lost[cause].Leaves = &left
			}
		}
	}
	return faults
}
