package rules

import (
	"path"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// SourceLine is the line of a unit's kustomizations or Chart.yaml that names a remote source, or else the unit.
func SourceLine(side model.Revision, u *unit.Rendered, source unit.Source) model.Subject {
	// An address is written in many ways, and its last part is in all of them.
	name := strings.TrimSuffix(path.Base(source.URL), ".git")
	wanted := []string{name, source.Ref}
	switch source.Kind {
	case unit.Download:
		wanted = []string{source.URL}
	case unit.Chart:
		wanted = []string{"name: " + source.Name}
	}
	for _, read := range u.Reads {
		file := strings.ToLower(path.Base(read.Path))
		namesSources := strings.HasPrefix(file, "kustomization") || file == "chart.yaml"
		if read.Op != unit.ReadFile || !read.Source.Local() || !namesSources {
			continue
		}
		for i, line := range strings.Split(string(side.Tree().Content(read.Path)), "\n") {
			isComment := strings.HasPrefix(strings.TrimSpace(line), "#")
			if !isComment && strings.Contains(line, wanted[0]) && strings.Contains(line, wanted[len(wanted)-1]) {
				return model.Line(u.ID, read.Path, i+1)
			}
		}
	}
	return model.Unit(u.Unit)
}
