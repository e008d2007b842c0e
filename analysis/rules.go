package analysis

import (
	"fmt"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/all"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config/spelling"
)

// Rules describes every rule, family by family.
func Rules() []report.Rule {
	var described []report.Rule
	for rule := range rules.Each(all.Families) {
		described = append(described, report.Rule{
			ID: rule.ID, Severity: report.Severity(rule.Severity), Family: rule.Family,
			Fixes: rule.Fixes, OptIn: rule.OptIn,
			Summary: rule.Summary, Why: rule.Why, Remedy: rule.Remedy,
			Example: "```diff\n" + strings.Trim(rule.Example, "\n") + "\n```",
		})
	}
	return described
}

// FindRule describes one rule. Its error names the nearest id.
func FindRule(id string) (report.Rule, error) {
	var ids []string
	for _, rule := range Rules() {
		if rule.ID == id {
			return rule, nil
		}
		ids = append(ids, rule.ID)
	}
	if near := spelling.Nearest(id, ids); near != "" {
		return report.Rule{}, fmt.Errorf("there is no rule %q, but there is %q", id, near)
	}
	return report.Rule{}, fmt.Errorf("there is no rule %q", id)
}
