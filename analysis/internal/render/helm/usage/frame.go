package usage

import (
	"bytes"
	"slices"
	"text/template/parse"

	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// frame is one run of a template or a define.
type frame struct {
	*analysis
	source *source
	id     int
	// printed holds the encoded cells that were printed, and printsText says whether anything else was.
	printed    set
	printsText bool
	// assigned is set when a variable got a new value.
	assigned bool
}

// scope is the dot and the variables, innermost first.
type scope struct {
	dot       set
	variables *variable
}

type variable struct {
	name  string
	value set
	outer *variable
}

func (s scope) find(name string) *variable {
	v := s.variables
	for v.name != name && v.outer != nil {
		v = v.outer
	}
	return v
}

// runBody returns what a body prints. Only a body that prints nothing but encoded values can be decoded again.
func (a *analysis) runBody(b body, dot set, id int) set {
	f := &frame{analysis: a, source: b.source, id: id}
	f.list(b.list, scope{dot, &variable{name: "$", value: dot}})
	if f.printsText {
		a.use(f.printed)
		return a.unknown
	}
	return f.printed
}

func (f *frame) list(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		if f.steps++; f.steps > maxSteps {
			return
		}
		f.statement(node, &s)
	}
}

func (f *frame) statement(node parse.Node, s *scope) {
	switch node := node.(type) {
	case *parse.TextNode:
		f.printsText = f.printsText || len(bytes.TrimSpace(node.Text)) > 0
		f.enterText(node)
	case *parse.ActionNode:
		defer f.enterAction(node)()
		if value := f.pipe(node.Pipe, s); len(node.Pipe.Decl) == 0 {
			f.print(value)
		}
	case *parse.TemplateNode:
		defer f.enterAction(node)()
		dot := f.unknown
		if node.Pipe != nil {
			dot = f.pipe(node.Pipe, s)
		}
		f.print(f.call(node.Name, dot))
	case *parse.IfNode, *parse.WithNode, *parse.RangeNode:
		f.branch(syntax.Branch(node), *s)
	}
}

func (f *frame) print(value set) {
	for _, c := range value {
		if c.encoded != nil {
			f.printed = union(f.printed, set{c})
		} else {
			f.use(set{c})
			f.printsText = true
		}
	}
}

func (f *frame) branch(node *parse.BranchNode, s scope) {
	outer := f.inCondition
	f.inCondition = true
	value := f.commands(node.Pipe, &s)
	f.inCondition = outer
	f.test(value)

	before, inner := s, s
	switch node.NodeType {
	case parse.NodeRange:
		inner.dot = f.orUnknown(f.elements(value))
		f.test(inner.dot)
		f.declare(node.Pipe, inner.dot, &inner)
	case parse.NodeWith:
		f.declare(node.Pipe, value, &s)
		inner = scope{value, s.variables}
	default:
		f.declare(node.Pipe, value, &s)
		inner = s
	}
	f.guarded(guard{frame: f, node: node, scope: before, holds: true}, func() {
		assigned := f.assigned
		f.assigned = false
		// What one turn of a loop assigns, the next can read.
		if f.list(node.List, inner); f.assigned && node.NodeType == parse.NodeRange {
			f.list(node.List, inner)
		}
		f.assigned = f.assigned || assigned
	})
	if node.ElseList != nil {
		f.guarded(guard{frame: f, node: node, scope: before}, func() { f.list(node.ElseList, s) })
	}
}

func (f *frame) pipe(pipe *parse.PipeNode, s *scope) set {
	value := f.commands(pipe, s)
	f.declare(pipe, value, s)
	return value
}

// declare gives a pipe's last variable the value. A variable before that one is the key of a range.
func (f *frame) declare(pipe *parse.PipeNode, value set, s *scope) {
	for _, declared := range slices.Backward(pipe.Decl) {
		if name := declared.Ident[0]; pipe.IsAssign {
			v := s.find(name)
			all := union(v.value, value)
			v.value, f.assigned = all, f.assigned || len(all) > len(v.value)
		} else {
			s.variables = &variable{name, value, s.variables}
		}
		value = f.unknown
	}
}

func (f *frame) commands(pipe *parse.PipeNode, s *scope) set {
	var value set
	for i, command := range pipe.Cmds {
		var arguments []set
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, f.operand(argument, s))
		}
		if i > 0 {
			arguments = append(arguments, value)
		}
		if function, is := command.Args[0].(*parse.IdentifierNode); is {
			value = f.apply(function, arguments)
		} else if value = f.operand(command.Args[0], s); len(arguments) > 0 {
			value = f.method(command.Args[0], arguments, s)
		}
	}
	return value
}

// method stands for a call such as .Files.Get. A method of the values could read any key of its receiver.
func (f *frame) method(receiver parse.Node, arguments []set, s *scope) set {
	for _, c := range f.operand(receiver, s).keys() {
		f.values.key.Add(c.path[:max(0, len(c.path)-1)]...).Whole = true
	}
	f.use(arguments...)
	return f.unknown
}

func (f *frame) operand(node parse.Node, s *scope) set {
	switch node := node.(type) {
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return f.referTo(node, f.chain(s.dot, node.Ident))
	case *parse.VariableNode:
		value := s.find(node.Ident[0]).value
		if len(node.Ident) == 1 {
			return value
		}
		return f.referTo(node, f.chain(value, node.Ident[1:]))
	case *parse.ChainNode:
		return f.referTo(node, f.chain(f.operand(node.Node, s), node.Field))
	case *parse.PipeNode:
		return f.pipe(node, s)
	case *parse.IdentifierNode:
		return f.apply(node, nil)
	case *parse.StringNode:
		return f.text(node.Text)
	case *parse.NumberNode:
		return f.text(node.Text)
	}
	return f.unknown
}

func (a *analysis) chain(value set, names []string) set {
	for _, name := range names {
		switch name {
		case "AsMap":
		case "YAML":
			a.use(value)
		default:
			value = a.field(value, name)
		}
	}
	return value
}

// referTo notes a place that always names the same key.
func (f *frame) referTo(node parse.Node, value set) set {
	if len(value) == 1 && f.source.path != "" && len(value[0].path) > 0 && !slices.Contains(value[0].path, Any) {
		if at := (site{f.source, node.Position()}); f.references[at] == nil {
			f.references[at] = value[0]
		}
	}
	return value
}
