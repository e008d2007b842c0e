package helmfile

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// maxNesting bounds include and tpl inside one another, and maxOutput what one template prints.
const (
	maxNesting = 100
	maxOutput  = 16 << 20
)

// engine runs the templates of one folder.
type engine struct {
	*scope
	// dir is where paths start from, and where the _*.tpl files lie that every template can include.
	dir string
	// rough lets a key be missing.
	rough   bool
	nesting int
}

// render runs a template. Where the environment lacks values, the keys that it misses get stand-ins.
func (s *scope) render(source text, dir string, data *templateData) (text, error) {
	if !strings.Contains(source.content, "{{") {
		return source, nil
	}
	parsed, err := (&engine{scope: s, dir: dir}).parse(source)
	if err != nil {
		return text{}, templateStop(err, source)
	}
	printed, err := execute(parsed, source, data)
	if err != nil && s.lacksValues {
		printed, err = s.executeWithStandIns(parsed, source, data, err)
	}
	if err != nil {
		return text{}, templateStop(err, source)
	}
	return printed, nil
}

// renderRoughly returns what a template prints up to its first fault.
func (s *scope) renderRoughly(source text, dir string, data *templateData) (printed text, complete bool) {
	parsed, err := (&engine{scope: s, dir: dir, rough: true}).parse(source)
	if err == nil {
		printed, err = execute(parsed, source, data)
	}
	return printed, err == nil
}

// padded starts a template with a comment, so that its errors have the lines of its file.
func padded(source text) string {
	return "{{/*" + strings.Repeat("\n", max(source.start.line-1, 0)) + "*/}}" + source.content
}

func (e *engine) parse(source text) (*template.Template, error) {
	root := template.New(source.start.file).Option("missingkey=error")
	if e.rough {
		root.Option("missingkey=zero")
	}
	content := padded(source)
	texts := map[string]string{}
	if strings.Contains(content, "include") || strings.Contains(content, "template") {
		for _, helper := range glob(e.files, path.Join(e.dir, "_*.tpl")) {
			var err error
			if texts[helper], err = e.read(helper); err != nil {
				return nil, err
			}
			content += texts[helper]
		}
	}
	root.Funcs(e.functions(root, content))
	for _, helper := range sortedKeys(texts) {
		if _, err := root.New(helper).Parse(texts[helper]); err != nil {
			return nil, err
		}
	}
	if _, err := root.Parse(padded(source)); err != nil {
		return nil, err
	}
	for _, t := range root.Templates() {
		syntax.Walk(t.Root, sortOutVariables)
	}
	return root, nil
}

// nested runs include or tpl.
func (e *engine) nested(run func(*output) error) (string, error) {
	if e.nesting++; e.nesting > maxNesting {
		return "", unit.Failed("`include` or `tpl` is nested more than %d deep", maxNesting)
	}
	defer func() { e.nesting-- }()
	var out output
	err := run(&out)
	return out.content.String(), err
}

func execute(parsed *template.Template, source text, data *templateData) (text, error) {
	out := output{literals: map[*byte]int{}, line: source.start.line}
	whole, line, position := padded(source), 1, 0
	syntax.Walk(parsed.Root, func(node parse.Node) {
		if literal, is := node.(*parse.TextNode); is && len(literal.Text) > 0 && int(literal.Pos) >= position {
			line, position = line+strings.Count(whole[position:literal.Pos], "\n"), int(literal.Pos)
			out.literals[&literal.Text[0]] = line
		}
	})
	err := parsed.Execute(&out, data)
	return text{content: out.content.String(), start: source.start, lines: append(out.lines, out.line)}, err
}

// output is what a template prints. It tells the template's own text from a value by where that lies in memory.
type output struct {
	content strings.Builder
	// literals gives the line on which each piece of the template's text starts.
	literals map[*byte]int
	// line is the template's line that is printing, and lines has that for each finished line.
	line  int
	lines []int
}

func (o *output) Write(piece []byte) (int, error) {
	if o.content.Len()+len(piece) > maxOutput {
		return 0, unit.Errored("a template prints more than the limit of %d MiB", maxOutput>>20)
	}
	if len(piece) == 0 {
		return 0, nil
	}
	start, isLiteral := o.literals[&piece[0]]
	for i := range bytes.Count(piece, []byte("\n")) {
		// The line that a piece finishes was begun by what came before it.
		if o.lines = append(o.lines, o.line); isLiteral {
			o.line = start + i + 1
		}
	}
	return o.content.Write(piece)
}

var (
	frame = regexp.MustCompile(`template: ([^:\n]+):(\d+)(?::\d+)?: (?:executing "[^"]*" at <(.*?)>: )?`)
	// lacksValue matches the faults that another environment's values could mend.
	lacksValue = regexp.MustCompile(`no entry for key|nil pointer|error calling (required|fail|get)\b`)
)

// templateStop puts an error at the innermost line of a file that it names.
func templateStop(err error, source text) *unit.Stop {
	at, message, code := source.start, err.Error(), ""
	for _, span := range frame.FindAllStringSubmatchIndex(err.Error(), -1) {
		group := func(i int) string { return err.Error()[max(span[2*i], 0):max(span[2*i+1], 0)] }
		if message = err.Error()[span[1]:]; group(1) != tplName {
			at.file, code = group(1), group(3)
			at.line, _ = strconv.Atoi(group(2))
		}
	}
	if cause, is := errors.AsType[*unit.Stop](err); is {
		stop := *cause
		return at.blame(&stop)
	}
	if code != "" && !slices.Contains([]string{"required", "fail"}, strings.Fields(code + " .")[0]) {
		message = "at `" + code + "`: " + message
	}
	stop := at.failed("%s", message)
	stop.NeedsValues = lacksValue.MatchString(message)
	return stop
}
