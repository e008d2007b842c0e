package rules

import (
	"path"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Naming is the line of a unit's kustomizations or Chart.yaml that names a remote source, or else the unit.
func Naming(side Revision, u *unit.Rendered, source unit.Source) Subject {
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
		if read.Op != unit.ReadFile || !read.Source.Local() || !strings.HasPrefix(file, "kustomization") && file != "chart.yaml" {
			continue
		}
		content := side.Tree().Content(read.Path)
		for i, line := range strings.Split(string(content), "\n") {
			if strings.Contains(line, wanted[0]) && strings.Contains(line, wanted[len(wanted)-1]) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
				return Line(u.ID, read.Path, i+1)
			}
		}
	}
	return Unit(u.Unit)
}
