package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

func (r Rule) traits() string {
	traits := string(r.Severity)
	if r.OptIn {
		traits += ", off by default"
	}
	if r.Fixes {
		traits += ", offers fixes"
	}
	return traits
}

// Explanation says in Markdown why the rule matters, with an example and the fix.
func (r Rule) Explanation() string {
	return fmt.Sprintf("### %s\n\n%s (%s)\n\n%s\n\nExample:\n\n%s\n\nFix: %s\n",
		r.ID, r.Summary, r.traits(), r.Why, r.Example, r.Remedy)
}

// WriteRulesText writes one line for each rule.
func WriteRulesText(w io.Writer, rules []Rule) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, rule := range rules {
		severity := string(rule.Severity)
		if rule.OptIn {
			severity = "off"
		}
		if _, err := fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, severity, rule.Summary); err != nil {
			return err
		}
	}
	return table.Flush()
}

const rulesIntroduction = `# Rules

<!-- Made by: go run ./cmd/leadline rules --format markdown > docs/rules.md -->

A rule reports only what the change brought in. An **error** blocks the merge, so it needs proof. A **warning**
is probably a mistake, and a **note** is worth a look. What git cannot show is unknown, and never an error.
The configuration sets a severity by a rule's id or by its family.
`

// WriteRulesMarkdown writes the rule reference.
func WriteRulesMarkdown(w io.Writer, rules []Rule) error {
	var index, body strings.Builder
	for i, rule := range rules {
		if i == 0 || rules[i-1].Family != rule.Family {
			fmt.Fprintf(&index, "\n- **%s**: ", rule.Family)
			fmt.Fprintf(&body, "\n## %s\n", rule.Family)
		} else {
			index.WriteString(", ")
		}
		fmt.Fprintf(&index, "[%s](#%[1]s)", rule.ID)
		body.WriteString("\n" + rule.Explanation())
	}
	_, err := io.WriteString(w, rulesIntroduction+index.String()+"\n"+body.String())
	return err
}
