package syntax

import (
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

// Statement is the pipeline of one action, with what stands around it.
type Statement struct {
	// Node is the action, or the if, with, range or template that the pipeline belongs to.
	Node parse.Node
	Pipe *parse.PipeNode
	// Guard is the pipeline of the innermost if around it, or nil.
	Guard  *parse.PipeNode
	InLoop bool
}

// Statements lists those of the body and of the named templates, in the order of the text.
func (f *File) Statements() []Statement {
	all := statementsIn(f.Body, Statement{})
	for _, body := range f.Defines {
		all = append(all, statementsIn(body, Statement{})...)
	}
	slices.SortFunc(all, func(a, b Statement) int { return int(a.Pipe.Pos - b.Pipe.Pos) })
	return all
}

func statementsIn(list *parse.ListNode, around Statement) (all []Statement) {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		own, below := around, children(node)
		if own.Node = node; len(below) > 0 {
			own.Pipe = below[0].(*parse.PipeNode)
			all = append(all, own)
		}
		if branch := Branch(node); branch != nil {
			if node.Type() == parse.NodeIf {
				own.Guard = branch.Pipe
			}
			all = append(all, statementsIn(branch.ElseList, own)...)
			own.InLoop = own.InLoop || node.Type() == parse.NodeRange
			all = append(all, statementsIn(branch.List, own)...)
		}
	}
	return all
}

// pipeline matches from the start of a pipeline to the end of its action.
var pipeline = regexp.MustCompile(
	`(?s)^((?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`|[^\"'`])*?)" + `(?:\s-)?\}\}`)

// Replace puts other code in place of a statement's pipeline. All that follows stays on its line.
func (s Statement) Replace(text, code string) string {
	start := int(s.Pipe.Pos)
	match := pipeline.FindStringSubmatch(text[start:])
	if match == nil {
		return text
	}
	lost := max(strings.Count(match[1], "\n")-strings.Count(code, "\n"), 0)
	return text[:start] + code + strings.Repeat("\n", lost) + text[start+len(match[1]):]
}
