package usage

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// maxBranches bounds the branches that are kept.
const maxBranches = 2000

// Branch is a part of the templates, with the conditions that lead there, as far as they could be read.
type Branch struct {
	Needs []Need
	// Places lists the watched lines that lie in it or lead to it.
	Places []Place
}

// Need is one thing that a condition asks for.
type Need struct {
	Kind NeedKind
	Key  []string `json:",omitempty"`
	// Value is what Equal asks for, or the name of the API.
	Value any `json:",omitempty"`
}

// NeedKind says what a condition asks of a key.
type NeedKind string

// The kinds of need.
const (
	On      NeedKind = "on"
	Off     NeedKind = "off"
	Present NeedKind = "present"
	Equal   NeedKind = "equal"
	// API asks for an API version in the cluster, and has no key.
	API NeedKind = "api"
)

// watch collects the branches.
type watch struct {
	guards []*guard
	// includedBy is the watched line whose helpers are being run.
	includedBy *Place
	// hits counts how often a watched line was reached.
	hits      int
	solving   bool
	branches  []Branch
	positions map[string]int
}

// guard is a condition, and the side of it that is being run.
type guard struct {
	frame *frame
	node  *parse.BranchNode
	scope scope
	holds bool
	// solved holds its needs, once they were asked for.
	solved *[]Need
}

func (f *frame) isWatched(position parse.Pos) bool {
	return len(f.source.watched) > 0 && slices.Contains(f.source.watched, f.source.Line(position))
}

// enterAction records an action that is on a watched line.
// The branches of its helpers count as its own until done is called.
func (f *frame) enterAction(node parse.Node) (done func()) {
	if !f.isWatched(node.Position()) {
		return func() {}
	}
	outer, place := f.includedBy, f.source.place(node.Position())
	f.recordHit(place)
	f.includedBy = &place
	return func() { f.includedBy = outer }
}

func (f *frame) enterText(node *parse.TextNode) {
	if len(f.source.watched) == 0 {
		return
	}
	place := f.source.place(node.Pos)
	for line := range bytes.Lines(node.Text) {
		if len(bytes.TrimSpace(line)) > 0 && slices.Contains(f.source.watched, place.Line) {
			f.recordHit(place)
		}
		place.Line++
	}
}

func (f *frame) guarded(g guard, run func()) {
	f.guards = append(f.guards, &g)
	if f.isWatched(g.node.Pos) {
		f.recordHit(f.source.place(g.node.Pos))
	} else if f.includedBy != nil {
		f.recordHit(*f.includedBy)
	}
	run()
	f.guards = f.guards[:len(f.guards)-1]
}

// recordHit adds a place to the branch that is being run.
func (a *analysis) recordHit(place Place) {
	if a.hits++; a.solving || len(a.branches) >= maxBranches {
		return
	}
	a.solving = true
	var needs []Need
	for _, g := range slices.Clone(a.guards) {
		if g.solved == nil {
			solved := g.solve(g.node.Pipe, g.holds)
			g.solved = &solved
		}
		needs = append(needs, *g.solved...)
	}
	a.solving = false
	if len(needs) == 0 {
		return
	}
	identity := fmt.Sprint(needs)
	position, known := a.positions[identity]
	if !known {
		position, a.branches = len(a.branches), append(a.branches, Branch{Needs: needs})
		a.positions[identity] = position
	}
	if branch := &a.branches[position]; !slices.Contains(branch.Places, place) {
		branch.Places = append(branch.Places, place)
	}
}

// solve returns what makes an expression hold, or not hold. It leaves out the parts that it cannot read.
func (g guard) solve(node parse.Node, holds bool) []Need {
	pipe, isPipe := node.(*parse.PipeNode)
	if !isPipe {
		return g.needs(g.frame.operand(node, &g.scope), holds)
	}
	command := pipe.Cmds[0]
	function, operands := syntax.Function(command), command.Args[1:]
	switch {
	case len(pipe.Cmds) > 1 || len(operands) == 0:
	case function == "not" || function == "empty":
		return g.solve(operands[0], !holds)
	case function == "len":
		return g.solve(operands[0], holds)
	case function == "and" || function == "or":
		return g.solveJoined(operands, (function == "and") == holds, holds)
	case function == "" && holds && strings.HasSuffix(command.Args[0].String(), ".APIVersions.Has"):
		if names := g.frame.operand(operands[0], &g.scope).constants(); len(names) > 0 {
			return []Need{{Kind: API, Value: names[0]}}
		}
	case len(operands) >= 2:
		if needs := g.solveComparison(function, operands[0], operands[1], holds); needs != nil {
			return needs
		}
	}
	return g.needs(g.frame.commands(pipe, &g.scope), holds)
}

// solveJoined solves all the operands, or the last one that can be solved: earlier ones tend to guard it.
func (g guard) solveJoined(operands []parse.Node, all, holds bool) []Need {
	var needs []Need
	for _, operand := range operands {
		if more := g.solve(operand, holds); all {
			needs = append(needs, more...)
		} else if more != nil {
			needs = more
		}
	}
	return needs
}

func (g guard) solveComparison(function string, left, right parse.Node, holds bool) []Need {
	if literal(left) != nil && (function == "eq" || function == "ne") {
		left, right = right, left
	}
	value := literal(right)
	number, isNumber := value.(float64)
	flag, isFlag := value.(bool)
	equals := (function == "eq") == holds
	switch {
	case function == "hasKey" && holds:
		return needsOf(g.frame.lookUp(g.frame.operand(left, &g.scope), g.frame.operand(right, &g.scope)), Present, nil)
	case function == "gt" && isNumber && number == 0:
		return g.solve(left, holds)
	case function == "gt" && isNumber && holds:
		return needsOf(g.converted(left), Equal, number+1)
	case function != "eq" && function != "ne", value == nil:
	case isFlag:
		return needsOf(g.converted(left), Equal, flag == equals)
	case value == "":
		return g.needs(g.converted(left), !equals)
	case equals:
		return needsOf(g.converted(left), Equal, value)
	}
	return nil
}

// converted is an operand, seen through a conversion such as (int .Values.replicas).
func (g guard) converted(node parse.Node) set {
	isConversion := func(command *parse.CommandNode) bool {
		return slices.Contains([]string{"int", "int64", "float64", "toString", "lower"}, syntax.Function(command))
	}
	if pipe, isPipe := node.(*parse.PipeNode); isPipe {
		switch first := pipe.Cmds[0]; {
		case len(pipe.Cmds) == 1 && len(first.Args) == 2 && isConversion(first):
			node = first.Args[1]
		case len(pipe.Cmds) == 2 && len(first.Args) == 1 && isConversion(pipe.Cmds[1]):
			node = first.Args[0]
		}
	}
	return g.frame.operand(node, &g.scope)
}

func literal(node parse.Node) any {
	switch node := node.(type) {
	case *parse.StringNode:
		return node.Text
	case *parse.BoolNode:
		return node.True
	case *parse.NumberNode:
		return node.Float64
	}
	return nil
}

func (g guard) needs(value set, holds bool) []Need {
	if holds {
		return needsOf(value, On, nil)
	}
	return needsOf(value, Off, nil)
}

// needsOf returns a need for the key that a value is. It returns none if the value can be several keys.
func needsOf(value set, kind NeedKind, wanted any) []Need {
	if keys := value.keys(); len(keys) == 1 && len(keys[0].path) > 0 {
		return []Need{{Kind: kind, Key: keys[0].path, Value: wanted}}
	}
	return nil
}
