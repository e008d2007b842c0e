package rules

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

var nameForm = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// Validate reports what is wrong with a set of rules: a name used twice, a part that is missing, or a YieldsTo
// that names no rule or leads back to its own. Rules in such a circle would hide each other's problems.
func Validate(families []*Family) error {
	var faults []error
	taken := map[string]bool{}
	for _, name := range Names(families) {
		if taken[name] || !nameForm.MatchString(name) {
			faults = append(faults, fmt.Errorf("%q is used twice, or is not lower-case words with dashes", name))
		}
		taken[name] = true
	}
	byID := map[string]*Rule{}
	for rule := range Each(families) {
		byID[rule.ID] = rule
	}
	for rule := range Each(families) {
		texts := []string{rule.Summary, rule.Why, rule.Remedy, rule.Example}
		if rule.Severity.Rank() == 0 || rule.Check == nil || slices.Contains(texts, "") {
			faults = append(faults, fmt.Errorf("%s lacks a Severity, Summary, Why, Remedy, Example or Check", rule.ID))
		}
		for _, id := range rule.YieldsTo {
			if byID[id] == nil {
				faults = append(faults, fmt.Errorf("%s yields to %q, which is no rule", rule.ID, id))
			} else if leadsTo(id, rule.ID, byID, map[string]bool{}) {
				faults = append(faults, fmt.Errorf("%s yields to %s, which leads back to it", rule.ID, id))
			}
		}
	}
	return errors.Join(faults...)
}

// leadsTo reports whether following YieldsTo from one rule comes to another.
func leadsTo(from, to string, byID map[string]*Rule, seen map[string]bool) bool {
	if from == to || seen[from] || byID[from] == nil {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(byID[from].YieldsTo, func(next string) bool { return leadsTo(next, to, byID, seen) })
}
