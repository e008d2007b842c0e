package mesh

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// read follows a statement that takes a list of names from known input, and reports whether it is one.
func (r *scriptReader) read(statement *syntax.Stmt, input string) bool {
	if input == "" {
		return false
	}
	names := strings.FieldsFunc(input, func(c rune) bool { return strings.ContainsRune(", \t\n", c) })
	switch command := statement.Cmd.(type) {
	case *syntax.WhileClause:
		if len(command.Cond) > 0 && variableRead(command.Cond[0]) != "" {
			r.loop(variableRead(command.Cond[0]), names, command.Do)
			return true
		}
	case *syntax.CallExpr:
		if name := variableRead(statement); name != "" {
			r.variables[name] = list(names)
			return true
		}
		if words := r.fields(command.Args...); len(words) > 0 && words[0] == "xargs" {
			r.callForEach(words[1:], names)
			return true
		}
	}
	return false
}

var readCommands = []string{"read", "mapfile", "readarray"}

// variableRead returns the variable that a call of `read` or `mapfile` fills, or "".
func variableRead(statement *syntax.Stmt) string {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) < 2 || !slices.Contains(readCommands, call.Args[0].Lit()) {
		return ""
	}
	return call.Args[len(call.Args)-1].Lit()
}

// callForEach puts each name in the place of xargs' usual marker.
func (r *scriptReader) callForEach(command, names []string) {
	for _, name := range names {
		if r.work += len(command); r.work > maxWork {
			return
		}
		words := slices.Clone(command)
		for i, word := range words {
			if kind, marked := strings.CutSuffix(word, "{}"); marked {
				words[i] = kind + name
			}
		}
		r.call(words)
	}
}

// input returns the here-document or here-string of a statement.
func (r *scriptReader) input(statement *syntax.Stmt) string {
	for _, redirect := range statement.Redirs {
		if redirect.Hdoc != nil {
			return r.literal(redirect.Hdoc)
		} else if redirect.Op == syntax.WordHdoc {
			return r.literal(redirect.Word)
		}
	}
	return ""
}

// separators are what `tr` can turn a list's commas into, so that the shell splits it into words.
var separators = []string{" ", "\n", `\n`}

// output returns the words that an echo or a printf writes, also through a `tr` that swaps separators.
// It returns "" when they are unknown.
func (r *scriptReader) output(statement *syntax.Stmt) string {
	r.work += stepWork
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		filter, isCall := command.Y.Cmd.(*syntax.CallExpr)
		if isCall && command.Op == syntax.Pipe && r.work <= maxWork {
			words := r.fields(filter.Args...)
			if len(words) == 3 && words[0] == "tr" && words[1] != "" && slices.Contains(separators, words[2]) {
				return strings.ReplaceAll(r.output(command.X), words[1], " ")
			}
		}
	case *syntax.CallExpr:
		switch words := r.fields(command.Args...); {
		case len(words) > 1 && words[0] == "echo":
			return strings.Join(words[1:], " ")
		case len(words) > 2 && words[0] == "printf":
			return strings.Join(words[2:], " ")
		}
	}
	return ""
}
