package model

import "github.com/leadline-bot/leadline/analysis/internal/model/unit"

// CoverageStatus says how much of a changed file was looked at.
type CoverageStatus string

// The statuses of a changed file.
const (
	// CoverageChecked means that a unit reads it, and that every unit that does was rendered and judged.
	CoverageChecked CoverageStatus = "checked"
	// CoveragePartial means that only some of them were, or that the file was judged alone.
	CoveragePartial CoverageStatus = "partial"
	// CoverageUnchecked means that it is deployed, or looks it, and nothing beyond its syntax could be judged.
	CoverageUnchecked CoverageStatus = "unchecked"
	// CoverageUnrelated means that nothing deploys it.
	CoverageUnrelated CoverageStatus = "unrelated"
)

// Gap reports whether a file with this status is deployed, or looks it, and was not checked in full.
func (s CoverageStatus) Gap() bool { return s == CoveragePartial || s == CoverageUnchecked }

// CoveredFile is a changed path with what came of looking at it.
type CoveredFile struct {
	Path   string
	Status CoverageStatus
	// Reason says why it was not checked in full, and how to mend that.
	Reason string
	// Stopped lists the units that would read it and did not render, as head has them.
	Stopped []UnitChange
	// Faults lists what the change broke that shows with no render: syntax, and names of what does not exist.
	Faults []*unit.Stop
}
