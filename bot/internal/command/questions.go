package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/analysis/report/markdown"
)

func help(_ context.Context, c invocation) (string, error) {
	var rows strings.Builder
	for _, row := range c.table() {
		usage := strings.TrimSpace(row.verb + " " + row.arguments)
		fmt.Fprintf(&rows, "| `/leadline %s` | %s | %s |\n", usage, row.role.name, row.help)
	}
	return "| Command | Who | Effect |\n|---|---|---|\n" + rows.String() +
		"\nIn a finding's thread, a command without a name means that finding.", nil
}

func explain(_ context.Context, c invocation) (string, error) {
	name, err := c.onlyName()
	if err != nil {
		return "", err
	}
	wanted := []string{name}
	if !slices.Contains(ruleIDs(), name) {
		findings, err := c.findings(name)
		if err != nil {
			return "", refusal(err.Error() + " `/leadline explain RULE` explains any rule.")
		}
		for _, f := range findings {
			wanted = append(wanted, f.Rule)
		}
	}
	var text strings.Builder
	for _, rule := range analysis.Rules() {
		if !slices.Contains(wanted, rule.ID) {
			continue
		}
		if one := rule.Explanation() + "\n"; text.Len()+len(one) <= c.maxAnswer {
			text.WriteString(one)
		} else {
			text.WriteString("See also `/leadline explain " + rule.ID + "`.\n\n")
		}
	}
	return text.String(), nil
}

func diff(_ context.Context, c invocation) (string, error) {
	if c.standing.Result == nil {
		return "", errNoReview
	}
	changes, nothing := slices.Clone(c.standing.Result.Report.Changes), "The last review has no changed object"
	if name, _ := c.split(); name != "" {
		nothing += " or unit named like " + markdown.Code(name)
		changes = slices.DeleteFunc(changes, func(change report.Change) bool {
			names := change.Unit + " " + change.Object.String() + " " + change.Object.Kind + "/" + change.Object.Name
			return !strings.Contains(strings.ToLower(names), strings.ToLower(name))
		})
	} else if c.threadFindings != nil {
		findings, err := c.findings("")
		if err != nil {
			return "", err
		}
		nothing += " for this finding"
		changes = changesBehind(findings[0], changes)
	}
	if len(changes) == 0 {
		return "", refusal(nothing + ".")
	}
	m := c.Publisher.Markdown(c.standing)
	m.Limit, m.Unfolded = c.maxAnswer, true
	return m.Changes(changes), nil
}

// changesBehind returns the changes to a finding's object or, if that did not change, to its units.
func changesBehind(f report.Finding, changes []report.Change) []report.Change {
	changes = slices.DeleteFunc(changes, func(change report.Change) bool {
		return !slices.Contains(f.Units, change.Unit)
	})
	other := func(change report.Change) bool { return f.Object == nil || change.Object != *f.Object }
	if own := slices.DeleteFunc(slices.Clone(changes), other); len(own) > 0 {
		return own
	}
	return changes
}
