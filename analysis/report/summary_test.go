package report

import "testing"

func TestNoChangeIsClaimedOnlyForUnitsThatRendered(t *testing.T) {
	for want, statuses := range map[string][]Status{
		"No change to rendered objects in 2 reached units":               {StatusRendered, StatusRendered},
		"No change to objects in the 1 unit that rendered, of 2 reached": {StatusRendered, StatusSkipped},
		"2 units reached, and none rendered":                             {StatusFailed, StatusError},
	} {
		if got := extent(&Report{Units: each(statuses, func(s Status) Unit { return Unit{Status: s} })}); got != want {
			t.Errorf("%v: got %q, want %q", statuses, got, want)
		}
	}
}

func TestTheExtentCountsActionsOnlyWhenTheyDiffer(t *testing.T) {
	r := &Report{Changes: []Change{configMapChange("web", "a", "1"), configMapChange("db", "b", "2")}}
	if got := extent(r); got != "2 objects modified in 2 units" {
		t.Error(got)
	}
	r.Changes[1].Action = Added
	if got := extent(r); got != "2 objects changed in 2 units (1 added, 1 modified)" {
		t.Error(got)
	}
}
