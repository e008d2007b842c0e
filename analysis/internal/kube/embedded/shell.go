package embedded

import (
	"errors"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// brokenStructure matches the faults on which every shell agrees. The parser is stricter than they are on others.
	brokenStructure = regexp.MustCompile(
		"^[`\"]?(if|elif|for|while|until|case) .*must be followed by|statement must end with|can only be used|" +
			"without closing quote|^reached EOF without matching")
	// beyondParser matches a blank that something fills in, and what the parser reads in another way than Bash.
	beyondParser = regexp.MustCompile(`\{\{|\{%|<[A-Za-z_][-\w:/#]*>|ENC\[|\(random\)|\(\(|\balias\b`)
)

// parseShell takes what Bash takes, which is all that the smaller shells do.
func parseShell(text string) error {
	if beyondParser.MatchString(text) {
		return nil
	}
	_, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if fault, found := errors.AsType[syntax.ParseError](err); found && brokenStructure.MatchString(fault.Text) {
		return &LineError{Line: int(fault.Pos.Line()), Reason: fault.Text}
	}
	return nil
}
