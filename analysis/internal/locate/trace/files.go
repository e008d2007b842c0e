package trace

import (
	"path"

	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// File returns a parsed file of the revision, or nil if it cannot be read.
func (t *Tracer) File(name string) *yamledit.File {
	name = t.resolve(name)
	file, known := t.files[name]
	if known {
		return file
	}
	if content, err := t.revision.Tree().ReadFile(name); err == nil {
		if text := string(tree.Text(content)); t.IsTemplate(name) || isHelmfileTemplate(name, text) {
			file = yamledit.ParseTemplate(text)
		} else {
			file = yamledit.Parse(text)
		}
	}
	t.files[name] = file
	return file
}

// At returns the innermost field that starts on a line, also inside a block string, or else only the line.
func (t *Tracer) At(name string, line int) Spot {
	spot := Spot{Path: name, Line: line}
	if file := t.File(name); file != nil {
		if node := file.Innermost(line); node != nil && node.Line() == line {
			spot.Node = node
		}
	}
	return spot
}

// IsTemplate reports whether a file is among the templates of a chart.
func (t *Tracer) IsTemplate(name string) bool { return t.chartOf(name) != "" }

// chartOf returns the folder of the chart that a template belongs to, or "".
func (t *Tracer) chartOf(name string) string {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		chart := path.Dir(dir)
		if path.Base(dir) == "templates" && t.revision.Tree().Stat(path.Join(chart, "Chart.yaml")) == tree.File {
			return chart
		}
	}
	return ""
}

// resolve follows links, since a forge shows the lines of the file that a link leads to.
func (t *Tracer) resolve(name string) string {
	if resolved, err := t.revision.Tree().Resolve(name); err == nil {
		return resolved
	}
	return name
}

// documents returns a spot for each document of a file.
func (t *Tracer) documents(name string) (spots []Spot) {
	if file := t.File(name); file != nil {
		for _, document := range file.Documents {
			spots = append(spots, Spot{Path: t.resolve(name)}.at(document))
		}
	}
	return spots
}
