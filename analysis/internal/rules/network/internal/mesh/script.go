package mesh

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxScript = 128 << 10
	// maxWork bounds the statements visited plus the bytes expanded, whatever a script loops over or calls.
	maxWork = 1 << 20
	// stepWork is what one statement costs.
	stepWork = 50
	// unknownWord stands for what only running the script would tell.
	unknownWord = "${UNKNOWN}"
)

// scriptReader follows a script's variables, loops and functions. It takes every branch, and runs nothing.
type scriptReader struct {
	variables map[string]expand.Variable
	functions map[string]*syntax.Stmt
	arguments []string
	work      int
	commands  [][]string
}

// commandsOf lists the commands that a shell script could run, each as its words.
func commandsOf(script string, env map[string]string, arguments ...string) [][]string {
	if len(script) > maxScript {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	r := &scriptReader{
		variables: map[string]expand.Variable{}, functions: map[string]*syntax.Stmt{},
		arguments: arguments,
	}
	for name, value := range env {
		r.variables[name] = text(value)
	}
	syntax.Walk(file, r.visit)
	return r.commands
}

func text(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func list(values []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: values}
}

func (r *scriptReader) visit(node syntax.Node) bool {
	if r.work++; r.work > maxWork {
		return false
	}
	switch node := node.(type) {
	case *syntax.Stmt:
		r.work += stepWork
		return !r.read(node, r.input(node))
	case *syntax.BinaryCmd:
		return node.Op != syntax.Pipe || !r.read(node.Y, r.output(node.X))
	case *syntax.FuncDecl:
		if node.Name != nil {
			r.functions[node.Name.Value] = node.Body
		}
		return false
	case *syntax.Assign:
		r.assign(node)
	case *syntax.CallExpr:
		r.call(r.fields(node.Args...))
	case *syntax.ForClause:
		if loop, overWords := node.Loop.(*syntax.WordIter); overWords {
			items := r.arguments
			if loop.InPos.IsValid() {
				items = r.fields(loop.Items...)
			}
			r.loop(loop.Name.Value, items, node.Do)
			return false
		}
	}
	return true
}

func (r *scriptReader) loop(name string, items []string, body []*syntax.Stmt) {
	for _, item := range items {
		r.variables[name] = text(item)
		for _, statement := range body {
			if r.work > maxWork {
				return
			}
			syntax.Walk(statement, r.visit)
		}
	}
}

func (r *scriptReader) assign(a *syntax.Assign) {
	if a.Name == nil || a.Naked || a.Index != nil {
		return
	}
	var old expand.Variable
	if a.Append {
		old = r.Get(a.Name.Value)
	}
	if a.Array == nil {
		r.variables[a.Name.Value] = text(old.Str + r.literal(a.Value))
		return
	}
	items := slices.Clone(old.List)
	for _, element := range a.Array.Elems {
		items = append(items, r.fields(element.Value)...)
	}
	r.variables[a.Name.Value] = list(items)
}

func (r *scriptReader) call(command []string) {
	if len(command) == 0 {
		return
	}
	body := r.functions[command[0]]
	if body == nil {
		r.commands = append(r.commands, command)
		return
	}
	outer := r.arguments
	r.arguments = command[1:]
	syntax.Walk(body, r.visit)
	r.arguments = outer
}

// Get implements expand.Environ.
func (r *scriptReader) Get(name string) expand.Variable {
	value := r.variables[name]
	switch position, err := strconv.Atoi(name); {
	case name == "@" || name == "*":
		value = list(r.arguments)
	case err == nil && position >= 1 && position <= len(r.arguments):
		value = text(r.arguments[position-1])
	case strings.HasPrefix(name, "HOME "):
		// Left unset, ~user would be looked up on this machine.
		value = text(unknownWord)
	}
	r.work += len(value.Str)
	for _, item := range value.List {
		r.work += 1 + len(item)
	}
	if r.work > maxWork {
		return text(unknownWord)
	}
	return value
}

// Each implements expand.Environ. Only `${!prefix*}` asks for it, which names no namespace.
func (r *scriptReader) Each(func(string, expand.Variable) bool) {}

func (r *scriptReader) config() *expand.Config {
	return &expand.Config{
		Env: r,
		CmdSubst: func(out io.Writer, inner *syntax.CmdSubst) error {
			printed := ""
			if len(inner.Stmts) == 1 {
				printed = r.output(inner.Stmts[0])
			}
			_, err := io.WriteString(out, cmp.Or(printed, unknownWord))
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknownWord, nil },
	}
}

func (r *scriptReader) fields(words ...*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		if !r.affordable(word) {
			fields = append(fields, unknownWord)
			continue
		}
		for field, err := range expand.FieldsSeq(r.config(), word) {
			if r.work += 1 + len(field); err != nil || r.work > maxWork {
				break
			}
			fields = append(fields, field)
		}
	}
	return fields
}

func (r *scriptReader) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	if r.affordable(word) {
		if value, err := expand.Literal(r.config(), word); err == nil {
			r.work += len(value)
			return value
		}
	}
	return unknownWord
}

// affordable reports whether a word is safe to expand. A replacement by longer text, a range in braces or
// several braces in a row could multiply its size.
func (r *scriptReader) affordable(word *syntax.Word) bool {
	if word == nil || r.work > maxWork {
		return false
	}
	cheap, braces := true, 0
	syntax.Walk(word, func(node syntax.Node) bool {
		if p, is := node.(*syntax.ParamExp); is && p.Repl != nil && p.Repl.With != nil && len(p.Repl.With.Lit()) != 1 {
			cheap = false
		}
		if literal, is := node.(*syntax.Lit); is && slices.Contains(word.Parts, syntax.WordPart(literal)) {
			braces += strings.Count(literal.Value, "{")
			cheap = cheap && braces <= 2 && (braces == 0 || !strings.Contains(literal.Value, ".."))
		}
		return cheap
	})
	return cheap
}
