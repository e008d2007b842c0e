package syntax

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// Flow follows what some functions or fields give through the templates of a chart.
type Flow struct {
	sources []string
	defines map[string][]*parse.ListNode
	// uses says, by named template, whether it comes to a source.
	uses map[string]bool
}

// Step is an action, or the head of an if, with or range.
type Step struct {
	pipe *parse.PipeNode
	// guarded is set when a source decides whether it runs, and carriers lists the variables that hold
	// something of a source. The dot counts as one.
	guarded  bool
	carriers []string
}

// NewFlow returns the flow from the functions or fields that have those names.
func NewFlow(sources ...string) *Flow {
	return &Flow{sources: sources, defines: map[string][]*parse.ListNode{}, uses: map[string]bool{}}
}

// Add makes a file's named templates known.
func (f *Flow) Add(file *File) {
	for name, body := range file.Defines {
		f.defines[name] = append(f.defines[name], body)
	}
}

// On lists the steps on a line of a file, or all of them for line 0.
func (f *Flow) On(file *File, line int) (found []Step) {
	for _, body := range append(slices.Collect(maps.Values(file.Defines)), file.Body) {
		for _, step := range f.steps(body, false) {
			last := step.pipe.Position()
			Walk(step.pipe, func(node parse.Node) { last = max(last, node.Position()) })
			if line == 0 || (file.Line(step.pipe.Position()) <= line && line <= file.Line(last)) {
				found = append(found, step)
			}
		}
	}
	return found
}

// Reaches reports whether a source has a part in a step, or in a template that the step includes.
func (f *Flow) Reaches(step Step) bool {
	return f.Passes(step) || slices.ContainsFunc(included(step.pipe), f.usesSource)
}

// Passes reports whether a source has a part in a step itself.
func (f *Flow) Passes(step Step) bool {
	return step.guarded || slices.ContainsFunc(names(step.pipe), func(name string) bool {
		return slices.Contains(f.sources, name) || slices.Contains(step.carriers, name)
	})
}

// Stops reports whether a step, or one that it includes, can stop with a message because of a source.
func (f *Flow) Stops(step Step, message string) bool {
	return f.stops(step, message, map[call]bool{})
}

// call is a named template, and whether a source has a part in its being called.
type call struct {
	name    string
	guarded bool
}

func (f *Flow) stops(step Step, message string, seen map[call]bool) bool {
	if canStopWith(step.pipe, message) && f.Reaches(step) {
		return true
	}
	for _, name := range included(step.pipe) {
		inner := call{name, f.Passes(step)}
		if seen[inner] {
			continue
		}
		seen[inner] = true
		for _, body := range f.defines[name] {
			steps := f.steps(body, inner.guarded)
			if slices.ContainsFunc(steps, func(s Step) bool { return f.stops(s, message, seen) }) {
				return true
			}
		}
	}
	return false
}

// canStopWith reports whether a pipeline calls fail or required, and names no other message.
// So can tpl, which runs any text.
func canStopWith(pipe *parse.PipeNode, message string) (can bool) {
	Walk(pipe, func(node parse.Node) {
		command, isCommand := node.(*parse.CommandNode)
		if !isCommand || !slices.Contains([]string{"fail", "required", "tpl"}, Function(command)) {
			return
		}
		text, isText := firstText(command)
		can = can || !isText || Function(command) == "tpl" || strings.TrimSpace(text) == message
	})
	return can
}

// steps lists those of a template in order.
func (f *Flow) steps(body *parse.ListNode, guarded bool) (all []Step) {
	var carriers []string
	var follow func(list *parse.ListNode, guarded bool)
	follow = func(list *parse.ListNode, guarded bool) {
		for _, node := range list.Nodes {
			step := Step{pipe: pipeOf(node), guarded: guarded, carriers: carriers}
			if step.pipe == nil {
				continue
			}
			all = append(all, step)
			reached := f.Reaches(step)
			if reached {
				carriers = slices.Concat(carriers, written(step.pipe))
			}
			if branch := Branch(node); branch != nil {
				follow(branch.List, reached)
				if branch.ElseList != nil {
					follow(branch.ElseList, reached)
				}
			}
		}
	}
	follow(body, guarded)
	return all
}

// pipeOf returns the pipeline of a step, in which the action "template" is written as a call of include.
func pipeOf(node parse.Node) *parse.PipeNode {
	switch node := node.(type) {
	case *parse.ActionNode:
		return node.Pipe
	case *parse.TemplateNode:
		command := &parse.CommandNode{Pos: node.Pos, Args: []parse.Node{
			parse.NewIdentifier("include"), &parse.StringNode{Text: node.Name},
		}}
		if node.Pipe != nil {
			command.Args = append(command.Args, node.Pipe)
		}
		return &parse.PipeNode{Pos: node.Pos, Cmds: []*parse.CommandNode{command}}
	}
	if branch := Branch(node); branch != nil {
		return branch.Pipe
	}
	return nil
}

func (f *Flow) usesSource(name string) bool {
	if _, known := f.uses[name]; !known {
		// This ends a template that includes itself.
		f.uses[name] = false
		f.uses[name] = slices.ContainsFunc(f.defines[name], func(body *parse.ListNode) bool {
			return slices.ContainsFunc(f.steps(body, false), f.Reaches)
		})
	}
	return f.uses[name]
}

// names lists the functions, variables and fields under a node, with "." for a use of the dot.
func names(under parse.Node) (found []string) {
	Walk(under, func(node parse.Node) {
		switch node := node.(type) {
		case *parse.IdentifierNode:
			found = append(found, node.Ident)
		case *parse.VariableNode:
			found = append(found, node.Ident...)
		case *parse.FieldNode:
			found = append(append(found, "."), node.Ident...)
		case *parse.DotNode:
			found = append(found, ".")
		}
	})
	return found
}

var changesMap = []string{"set", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"}

// written lists the variables that a pipeline assigns, and those whose map it changes.
func written(pipe *parse.PipeNode) (found []string) {
	for _, variable := range pipe.Decl {
		found = append(found, variable.Ident[0])
	}
	Walk(pipe, func(node parse.Node) {
		command, isCommand := node.(*parse.CommandNode)
		if !isCommand || len(command.Args) < 2 || !slices.Contains(changesMap, Function(command)) {
			return
		}
		if changed := names(command.Args[1]); len(changed) > 0 {
			found = append(found, changed[0])
		}
	})
	return found
}

// included lists the named templates that a pipeline includes.
func included(pipe *parse.PipeNode) (found []string) {
	Walk(pipe, func(node parse.Node) {
		if command, isCommand := node.(*parse.CommandNode); isCommand && Function(command) == "include" {
			if name, isText := firstText(command); isText {
				found = append(found, name)
			}
		}
	})
	return found
}

// firstText returns a command's first argument, if that is written as a text.
func firstText(command *parse.CommandNode) (string, bool) {
	if len(command.Args) > 1 {
		if text, isText := command.Args[1].(*parse.StringNode); isText {
			return text.Text, true
		}
	}
	return "", false
}
