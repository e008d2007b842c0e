package helmfile

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// This file holds the stand-ins for variables and values that only the machine which deploys has.

// unknownValue is a placeholder, as is all that stands in here, so that no rule judges a field which holds it.
const unknownValue = helm.UnknownValue

// unknownVersion is for a template that compares versions. It is new enough for what is current.
const unknownVersion = "1.99.0+unknown"

// maxStandIns bounds the keys that one template gets stand-ins for.
const maxStandIns = 50

func valuesStandIn(unheld notInGit) unit.StandIn {
	// The words are the same wherever the line moves to.
	_, reason, placed := strings.Cut(unheld.Reason, ": ")
	if !placed {
		reason = unheld.Reason
	}
	return unit.StandIn{
		Reason: reason, LacksValues: true, Texts: []string{unknownVersion},
		Remedy: "Commit the values that are no secret, and name them by a relative path.",
	}
}

// lack gives the last reason why a chart gets other values than in the cluster, or "".
func (s *scope) lack() string {
	for _, standIn := range slices.Backward(s.standIns) {
		if standIn.LacksValues {
			return standIn.Reason
		}
	}
	return ""
}

// defaultedVariable is the name that env gets where a default follows it.
const defaultedVariable = "envWithDefault"

// sortOutVariables renames the calls of env by their use. A variable that is simply printed is meant to be set,
// while one that is tested, or has a default, may well not be.
func sortOutVariables(node parse.Node) {
	rename := func(pipe *parse.PipeNode, name string) {
		if syntax.Function(pipe.Cmds[0]) == "env" {
			pipe.Cmds[0].Args[0].(*parse.IdentifierNode).Ident = name
		}
	}
	doesMore := func(command *parse.CommandNode) bool {
		return !slices.Contains([]string{"quote", "squote", "toJson", "trim"}, syntax.Function(command))
	}
	switch node := node.(type) {
	case *parse.ActionNode:
		if len(node.Pipe.Decl) == 0 && !slices.ContainsFunc(node.Pipe.Cmds[1:], doesMore) {
			rename(node.Pipe, "requiredEnv")
		}
	case *parse.PipeNode:
		if len(node.Cmds) > 1 && syntax.Function(node.Cmds[1]) == "default" {
			rename(node, defaultedVariable)
		}
	}
}

const setInValues unit.Remedy = "Set it among the environment's values instead."

func (s *scope) unsetVariable(name string) string {
	s.assume(unit.StandIn{
		Reason: "the variable `" + name + "` is taken to be unset", Remedy: setInValues, LacksValues: true,
	})
	return ""
}

func (s *scope) defaultedVariable(name string) string {
	s.assume(unit.StandIn{Reason: "the variable `" + name + "` is taken to have its default", Remedy: setInValues})
	return ""
}

var word = regexp.MustCompile(`[A-Z0-9]+`)

func (s *scope) unknownVariable(name string) string {
	s.assume(unit.StandIn{Reason: "git does not show the variable `" + name + "`", Remedy: setInValues})
	if words := word.FindAllString(strings.ToUpper(name), -1); len(words) > 0 {
		return "<ENV_" + strings.Join(words, "_") + ">"
	}
	return unknownValue
}

func (s *scope) expandVariables(content string) string { return os.Expand(content, s.unknownVariable) }

var missedKey = regexp.MustCompile(`at <\$?(?:\.Environment)?\.(?:State)?Values((?:\.\w+)+)>: map has no entry for key`)

// executeWithStandIns gives each key that a template misses the first kind of value that gets it past that line.
func (s *scope) executeWithStandIns(
	parsed *template.Template, source text, given *templateData, fault error,
) (printed text, _ error) {
	data := *given
	for range maxStandIns {
		match := missedKey.FindStringSubmatch(fault.Error())
		if match == nil {
			break
		}
		key, line, before := object.Keys(strings.Split(match[1][1:], ".")...), templateStop(fault, source).Line, data
		s.supply.missed[key[0].Key] = true
		for _, value := range []any{unknownValue, map[string]any{}, unknownVersion, 1} {
			data.Values = object.Wrap(object.With(before.Values, key, value)).Map()
			data.Environment.Values = object.Wrap(object.With(before.Environment.Values, key, value)).Map()
			data.StateValues = data.Values
			if printed, fault = execute(parsed, source, &data); fault == nil {
				return printed, nil
			}
			if missedKey.MatchString(fault.Error()) || templateStop(fault, source).Line != line {
				break
			}
		}
	}
	return printed, fault
}
