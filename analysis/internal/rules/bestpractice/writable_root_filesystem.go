package bestpractice

import (
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "writable-root-filesystem",
	Severity: model.Warning,
	OptIn:    true,
	Summary:  "A container can write to its root file system.",
	Why:      "An intruder can then change its programs, and stray files fill the node.",
	Remedy:   "Set `readOnlyRootFilesystem: true`, and mount an `emptyDir` where it must write.",
	Example:  bareDeployment,
	Check: eachContainer(func(container object.Node, report reportFunc) {
		readOnly := container.Get("securityContext", "readOnlyRootFilesystem")
		if !readOnly.Bool() && readOnly.Known() {
			report(readOnly, "can write to its root file system")
		}
	}),
})
