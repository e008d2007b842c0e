package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/analysis/report/markdown"
)

func (v *visit) help(context.Context, call) (string, error) {
	fixers := "write access"
	if !v.Settings.AllowFix {
		fixers = "switched off on this server"
	}
	rows := [][3]string{
		{"help", "anyone", "This list"},
		{"explain [RULE]", "anyone", "Why a rule matters, with an example and the remedy"},
		{"diff [NAME]", "anyone", "The rendered diff of the objects or units with NAME in their name"},
		{"review", "the author, or write access", "Review again"},
		{"accept [RULE or FINGERPRINT] REASON", "write access", "These findings stop blocking this request"},
		{"unaccept [RULE or FINGERPRINT]", "write access", "Take that back"},
		{"override REASON", "maintainers", "Pass this commit whatever the verdict"},
		{"fix [RULE or FINGERPRINT]", fixers, "Commit the verified fixes to the branch"},
	}
	var table strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&table, "| `/leadline %s` | %s | %s |\n", row[0], row[1], row[2])
	}
	return "| Command | Who | Effect |\n|---|---|---|\n" + table.String() + "\nIn a finding's thread, a command without a name means that finding.", nil
}

func (v *visit) explain(_ context.Context, c call) (string, error) {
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
		if one := rule.Explanation() + "\n"; text.Len()+len(one) <= c.room {
			text.WriteString(one)
		} else {
			text.WriteString("See also `/leadline explain " + rule.ID + "`.\n\n")
		}
	}
	return text.String(), nil
}

func (v *visit) diff(_ context.Context, c call) (string, error) {
	if c.standing.Result == nil {
		return "", errNoReview
	}
	changes, nothing := slices.Clone(c.standing.Result.Report.Changes), "The last review has no changed object"
	if name, _ := c.Split(); name != "" {
		nothing += " or unit named like " + markdown.Code(name)
		changes = slices.DeleteFunc(changes, func(change report.Change) bool {
			names := change.Unit + " " + change.Object.String() + " " + change.Object.Kind + "/" + change.Object.Name
			return !strings.Contains(strings.ToLower(names), strings.ToLower(name))
		})
	} else if c.finding != "" {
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
	m := v.publisher().Markdown(c.standing)
	m.Limit, m.Unfolded = c.room, true
	return m.Changes(changes), nil
}

// changesBehind returns the changes to a finding's object or, if that did not change, to its units.
func changesBehind(f report.Finding, changes []report.Change) []report.Change {
	changes = slices.DeleteFunc(changes, func(change report.Change) bool { return !slices.Contains(f.Units, change.Unit) })
	other := func(change report.Change) bool { return f.Object == nil || change.Object != *f.Object }
	if own := slices.DeleteFunc(slices.Clone(changes), other); len(own) > 0 {
		return own
	}
	return changes
}
