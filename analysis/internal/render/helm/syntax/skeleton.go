package syntax

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// Action matches one action of a template, from its opening braces to its closing ones.
	Action = regexp.MustCompile(`(?s)\{\{-?\s*/\*.*?\*/\s*-?\}\}|` +
		`\{\{(?:"(?:[^"\\\n]|\\.)*"|` + "`[^`]*`" + `|.)*?\}\}`)
	// SilentAction matches an action that writes nothing itself.
	SilentAction = regexp.MustCompile(`^\{\{-?\s*(?:/\*|(?:if|else|end|range|with|define|break|continue)\b|` +
		`\$\w*\s*:?=)`)
	blockAction = regexp.MustCompile(`^\{\{-?\s*(if|range|with|define|block|else|end)\b`)
	// printsLines matches an action that can print lines of its own.
	printsLines = regexp.MustCompile(`indent|[tT]oYaml|[tT]oJson|include|template|tpl`)
)

// Skeleton returns the YAML that a Go template holds literally, line for line: of each choice its first branch,
// of each loop one turn, and a word in place of each value.
func Skeleton(text string) string {
	var skeleton strings.Builder
	keepLines := func(part string) { skeleton.WriteString(strings.Repeat("\n", strings.Count(part, "\n"))) }
	// mutedAt is the depth of the block whose text is being left out, or 0.
	depth, mutedAt, done := 0, 0, 0
	for _, span := range Action.FindAllStringIndex(text, -1) {
		literal, code := text[done:span[0]], text[span[0]:span[1]]
		if mutedAt == 0 {
			skeleton.WriteString(literal)
		} else {
			keepLines(literal)
		}
		done = span[1]
		keyword := ""
		if match := blockAction.FindStringSubmatch(code); match != nil {
			keyword = match[1]
		}
		switch keyword {
		case "if", "range", "with", "block":
			depth++
		case "define":
			depth++
			mutedAt = cmp.Or(mutedAt, depth)
		case "else":
			mutedAt = cmp.Or(mutedAt, depth)
		case "end":
			if mutedAt == depth {
				mutedAt = 0
			}
			depth = max(depth-1, 0)
		default:
			if mutedAt == 0 && isWord(code, skeleton.String(), text[done:]) {
				skeleton.WriteString("x")
			}
		}
		keepLines(code)
	}
	return skeleton.String() + text[done:]
}

// isWord reports whether an action prints a part of its line, and not nothing or whole lines.
func isWord(code, before, after string) bool {
	before, after = strings.TrimRight(before, " \t"), strings.TrimLeft(after, " \t\r")
	startsLine := before == "" || strings.HasSuffix(before, "\n")
	endsLine := after == "" || strings.HasPrefix(after, "\n") || strings.HasPrefix(after, "{{")
	wholeLines := endsLine && (startsLine || printsLines.MatchString(code))
	return !wholeLines && !SilentAction.MatchString(code)
}

// PrintsLines reports whether a line of a template has an action that can print lines of its own.
func PrintsLines(line string) bool {
	return slices.ContainsFunc(Action.FindAllString(line, -1), printsLines.MatchString)
}
