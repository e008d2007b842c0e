package command

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/analysis/report/markdown"
	"github.com/leadline-bot/leadline/config/spelling"
)

const errNoReview = refusal("There is no review to go by just now. Ask again when the check has a verdict.")

var fingerprintLike = regexp.MustCompile(`^[0-9a-f]{8,}$`)

func ruleIDs() (ids []string) {
	for _, rule := range analysis.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// name splits a command's arguments into the rule or fingerprint that they start with, if any, and the rest.
// A mistyped rule is refused. If it were taken for the first word of a reason, another finding could be accepted.
func (c invocation) name() (name, rest string, err error) {
	first, rest := c.split()
	first = strings.ToLower(strings.Trim(first, "`:,"))
	const typo = 2
	switch nearest := spelling.Closest(first, ruleIDs()); {
	case first == nearest, fingerprintLike.MatchString(first):
		return first, rest, nil
	case len(first) <= len(nearest)+typo && spelling.Distance(first, nearest) <= typo:
		return "", "", unknownRule(first)
	case ruleLike(first):
		return "", "", unknownRule(first) + " If the word starts a reason, put the rule before it."
	}
	return "", c.Arguments, nil
}

var hyphenated = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)+$`)

// ruleLike tells a rule's name from memory, such as "resource-limits", from a word such as "false-positive".
func ruleLike(word string) bool {
	parts, known := strings.Split(word, "-"), strings.Split(strings.Join(ruleIDs(), "-"), "-")
	ofARule := func(part string) bool { return len(part) > len("not") && slices.Contains(known, part) }
	return hyphenated.MatchString(word) && (len(parts) > 2 || slices.ContainsFunc(parts, ofARule))
}

// onlyName is name for the commands that take nothing else.
func (c invocation) onlyName() (string, error) {
	name, rest, err := c.name()
	if first, _ := c.split(); err == nil && name == "" && rest != "" && c.threadFindings == nil {
		return "", unknownRule(first)
	}
	return name, err
}

func unknownRule(word string) refusal {
	return refusal(fmt.Sprintf("There is no rule %s. Did you mean `%s`?",
		markdown.Code(word), spelling.Closest(word, ruleIDs())))
}

// findings returns those that a name means. Without a name that is the thread's finding, or else all.
func (c invocation) findings(name string) ([]report.Finding, error) {
	if c.standing.Result == nil {
		return nil, errNoReview
	}
	all := c.standing.Result.Report.Findings
	elsewhere := func(f report.Finding) bool { return !slices.Contains(c.threadFindings, f.Fingerprint) }
	meant := slices.DeleteFunc(slices.Clone(all), func(f report.Finding) bool {
		if name == "" {
			return c.threadFindings != nil && elsewhere(f)
		}
		return f.Rule != name && f.Fingerprint != name
	})
	// In the thread of a finding, the name of its rule means that finding alone.
	switch here := slices.DeleteFunc(slices.Clone(meant), elsewhere); {
	case len(here) > 0:
		return here, nil
	case len(meant) > 0:
		return meant, nil
	case len(all) == 0:
		return nil, refusal("The last review has no findings.")
	case name == "":
		return nil, refusal("The last review no longer has this finding.")
	}
	return nil, refusal("The last review has no finding " + markdown.Code(name) + ". It has " + findingNames(all) + ".")
}

func findingNames(findings []report.Finding) string {
	const most = 10
	var names []string
	for _, f := range findings[:min(len(findings), most)] {
		names = append(names, markdown.Code(f.Rule)+" ("+markdown.Code(f.Fingerprint)+")")
	}
	if len(findings) > most {
		names = append(names, fmt.Sprintf("and %d more", len(findings)-most))
	}
	return strings.Join(names, ", ")
}
