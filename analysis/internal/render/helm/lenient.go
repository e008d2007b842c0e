package helm

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// maxOmissions bounds the actions that a lenient render leaves out, since each costs a run.
const maxOmissions = 60

// UnknownValue is the placeholder for a value that git does not hold.
const UnknownValue = "<UNKNOWN_VALUE>"

// unknownValue is that as a template writes it.
var unknownValue = strconv.Quote(UnknownValue)

// aboutNothing matches the faults of an action that got no value where it needs one.
// Sprig's get gives an empty string for a map that is not there.
var aboutNothing = regexp.MustCompile(`\bnil\b|invalid value; expected|zero Value|invalid type for comparison|` +
	`expected map\[string\]interface \{\}; got string`)

// executeLeniently runs the templates of a release that lacks some values. It leaves out each action that fails
// for want of a value, since the cluster gets that value and the action would run there.
func (r *render) executeLeniently(run func() (map[string]string, error)) (map[string]string, error) {
	outputs, err := run()
	for range maxOmissions {
		failure, ran := errors.AsType[*runFailure](err)
		if !r.release.Lenient || !ran || !r.omit(failure) {
			break
		}
		r.omitted = append(r.omitted, failure.Reason)
		outputs, err = run()
	}
	return outputs, err
}

// omissionNote says what a lenient render has left out.
func (r *render) omissionNote() string {
	const longest = 200
	first := r.omitted[0]
	if len(first) > longest {
		first = first[:max(strings.LastIndexByte(first[:longest], ' '), 0)] + " …"
	}
	return fmt.Sprintf("Chart %s needs values that git does not hold, and is rendered without the actions "+
		"that do (%d). The first is at %s.", r.release.Chart, len(r.omitted), strings.TrimRight(first, "."))
}

// omit rewrites the templates so that they get past a failure, and reports whether it could.
func (r *render) omit(failure *runFailure) bool {
	if failure.NeedsValues {
		// Helm does not say which template stopped on purpose, so the message has to show it.
		return r.omitRefusals(func(message parse.Node) bool {
			literal, is := message.(*parse.StringNode)
			return is && strings.TrimSpace(literal.Text) == failure.message
		}) || r.omitRefusals(func(message parse.Node) bool { return message.Type() != parse.NodeString })
	}
	at := failure.frames[len(failure.frames)-1]
	return aboutNothing.MatchString(failure.message) &&
		r.rewrite(at.template, func(file *syntax.File, s syntax.Statement) (code string) {
			syntax.Walk(s.Pipe, func(node parse.Node) {
				if node.String() == at.code && file.Line(node.Position()) == at.line {
					code = withoutPipeline(s)
				}
			})
			return code
		})
}

// blockPrinter matches the pipelines that print lines of YAML, where a placeholder would not fit.
var blockPrinter = regexp.MustCompile(`\b(include|tpl|toYaml|n?indent)\b`)

// withoutPipeline is the code that takes the place of a statement's.
func withoutPipeline(s syntax.Statement) string {
	var names []string
	for _, variable := range s.Pipe.Decl {
		names = append(names, variable.String())
	}
	declaration := strings.Join(names, ", ")
	if s.Pipe.IsAssign {
		declaration += " = "
	} else if declaration != "" {
		declaration += " := "
	}
	switch isAction := s.Node.Type() == parse.NodeAction; {
	case isAction && declaration != "" && s.InLoop:
		// The rest of the turn is about what could not be had.
		return declaration + "dict }}{{ continue"
	case !isAction || declaration != "":
		return declaration + "dict"
	case blockPrinter.MatchString(s.Pipe.String()):
		return `""`
	}
	return unknownValue
}

// omitRefusals disarms the calls of fail and required with certain messages. A refusal of values that the
// repository itself gives stays.
func (r *render) omitRefusals(chosen func(message parse.Node) bool) (changed bool) {
	given := object.Wrap(Merge(r.release.Layers))
	disarm := func(_ *syntax.File, s syntax.Statement) (code string) {
		syntax.Walk(s.Pipe, func(node parse.Node) {
			pipe, isPipe := node.(*parse.PipeNode)
			for i := 0; isPipe && i < len(pipe.Cmds); i++ {
				command := pipe.Cmds[i]
				message := pipe.Cmds[0].Args[0]
				if len(command.Args) > 1 {
					message = command.Args[1]
				}
				switch function := syntax.Function(command); {
				case function == "fail" && chosen(message) && !testsOnly(s.Guard, given):
					command.Args[0] = parse.NewIdentifier("trunc 0")
				case function == "required" && len(command.Args) > 1 && chosen(message):
					command.Args[0], command.Args[1] = parse.NewIdentifier("default"), parse.NewIdentifier(unknownValue)
				default:
					continue
				}
				code = s.Pipe.String()
			}
		})
		return code
	}
	for _, name := range slices.Sorted(maps.Keys(r.templates)) {
		if text := r.templates[name].text; strings.Contains(text, "fail") || strings.Contains(text, "required") {
			changed = r.rewrite(name, disarm) || changed
		}
	}
	return changed
}

// testsOnly reports whether a condition names values, and no others than those that are given.
func testsOnly(condition *parse.PipeNode, given object.Node) bool {
	if condition == nil {
		return false
	}
	keys := valuesPath.FindAllStringSubmatch(condition.String(), -1)
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key []string) bool {
		value := given.Get(strings.Split(key[1][1:], ".")...)
		return value.Scalar() == "" || !value.Known()
	})
}

// rewrite gives new code to each statement of a template for which edit has some.
func (r *render) rewrite(name string, edit func(*syntax.File, syntax.Statement) string) bool {
	t := r.templates[name]
	file, err := syntax.Parse(t.text)
	if err != nil {
		return false
	}
	for _, s := range slices.Backward(file.Statements()) {
		if code := edit(file, s); code != "" {
			t.text = s.Replace(t.text, code)
		}
	}
	r.templates[name] = t
	return t.text != file.Text
}
