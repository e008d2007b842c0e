package helm

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

var lineMark = regexp.MustCompile("\x1e([0-9]+)\x1f")

// Marked asks what one template of a release prints, and which of its lines prints what.
// SourceLines decodes the result.
type Marked struct {
	Release unit.Release
	// Template is named as in object.Origin.
	Template string
}

// Inputs implements unit.Spec.
func (s Marked) Inputs() []unit.Input { return Spec{Release: s.Release}.Inputs() }

// Render implements unit.Spec.
func (s Marked) Render(env unit.Env) *unit.Result {
	r := newRender(env, s.Release)
	if err := r.prepare(); err != nil {
		return &unit.Result{Stop: r.explain(err)}
	}
	if s.Release.Lenient {
		// This run finds the actions to leave out. If it fails, so does the marked one.
		_, _ = r.execute(firstStandIns)
	}
	return &unit.Result{Data: []byte(r.markedOutput(s.Template))}
}

// SourceLines reads the result of Marked: the text that was printed and, for each of its lines, the template's line.
func SourceLines(result *unit.Result) (text string, lines []int) {
	lastMark := func(text string, otherwise int) int {
		if marks := lineMark.FindAllStringSubmatch(text, -1); len(marks) > 0 {
			otherwise, _ = strconv.Atoi(marks[len(marks)-1][1])
		}
		return otherwise
	}
	var plain strings.Builder
	current, withContent := 0, 0
	for line := range strings.Lines(string(result.Data)) {
		unmarked := lineMark.ReplaceAllString(line, "")
		if strings.TrimSpace(unmarked) != "" {
			withContent = lastMark(leadingMarks.FindString(line), current)
		}
		plain.WriteString(unmarked)
		current, lines = lastMark(line, current), append(lines, withContent)
	}
	return plain.String(), lines
}

// sourceLine returns the line of a template that printed a line of its output, or 0.
func (r *render) sourceLine(name string, outputLine int) int {
	_, lines := SourceLines(&unit.Result{Data: []byte(r.markedOutput(name))})
	if outputLine < 1 || len(lines) == 0 {
		return 0
	}
	return lines[min(outputLine, len(lines))-1]
}

// markedOutput runs a copy of a template that prints a mark with the line's number before each text and action.
// It is empty if that fails.
func (r *render) markedOutput(name string) string {
	t, exists := r.templates[name]
	if !exists {
		return ""
	}
	file, err := syntax.Parse(t.text)
	if err != nil {
		return ""
	}
	syntax.Walk(file.Body, func(node parse.Node) {
		if list, isList := node.(*parse.ListNode); isList {
			list.Nodes = marked(file, list.Nodes)
		}
	})
	const suffix = ".marked"
	original := t.chart.Templates
	defer func() { t.chart.Templates = original }()
	t.chart.Templates = append(original, &common.File{Name: t.file.Name + suffix, Data: []byte(file.Body.String())})
	outputs, err := r.execute(firstStandIns)
	if err != nil {
		return ""
	}
	return outputs[name+suffix]
}

func marked(file *syntax.File, nodes []parse.Node) []parse.Node {
	var all []parse.Node
	for _, node := range nodes {
		line := file.Line(node.Position())
		text, isText := node.(*parse.TextNode)
		if !isText {
			all = append(all, &parse.TextNode{Text: fmt.Appendf(nil, "\x1e%d\x1f", line)}, node)
			continue
		}
		for part := range strings.Lines(string(text.Text)) {
			all = append(all, &parse.TextNode{Text: fmt.Appendf(nil, "\x1e%d\x1f%s", line, part)})
			line++
		}
	}
	return all
}

var leadingMarks = regexp.MustCompile(`^(?:\s|` + lineMark.String() + `)*`)
