package helm

import (
	"cmp"

	"go.yaml.in/yaml/v3"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

func (f folder) dependenciesFile() string {
	return f.ifThere("requirements.yaml", chartutil.ChartfileName)
}

func (f folder) lockFile() string { return f.ifThere("requirements.lock", "Chart.lock") }

func (f folder) ifThere(name, otherwise string) string {
	if f.files.Stat(f.path(name)) == tree.File {
		return name
	}
	return otherwise
}

// metadataLines holds the fields of a chart's metadata whose lines are asked for.
type metadataLines struct {
	APIVersion   yaml.Node `yaml:"apiVersion"`
	Dependencies []struct{ Name, Version yaml.Node }
}

func (f folder) linesIn(name string) (lines metadataLines) {
	text, err := f.read(name)
	if err != nil || yaml.Unmarshal(tree.Text(text), &lines) != nil {
		return metadataLines{}
	}
	return lines
}

// placeOf returns where a chart of the tree under review gives a dependency's version.
// The line is 0 unless just one dependency has that name.
func (f folder) placeOf(dependency string) (file string, line int) {
	if !f.local {
		return "", 0
	}
	name, count := f.dependenciesFile(), 0
	for _, written := range f.linesIn(name).Dependencies {
		if written.Name.Value == dependency {
			line, count = cmp.Or(written.Version.Line, written.Name.Line), count+1
		}
	}
	if count > 1 {
		line = 0
	}
	return f.path(name), line
}
