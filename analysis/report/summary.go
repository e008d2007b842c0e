package report

import (
	"slices"
	"strconv"
	"strings"
)

// bySeverity returns the findings with the gravest first, and otherwise in their order.
func bySeverity(findings []Finding) []Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
}

// severityCounts gives "1 error, 2 notes", or "no findings".
func severityCounts(findings []Finding) string {
	counts := map[Severity]int{}
	for _, finding := range findings {
		counts[finding.Severity]++
	}
	var parts []string
	for _, severity := range []Severity{Error, Warning, Note} {
		if counts[severity] > 0 {
			parts = append(parts, count(counts[severity], string(severity)))
		}
	}
	if len(parts) == 0 {
		return "no findings"
	}
	return strings.Join(parts, ", ")
}

func shortRevision(revision string) string {
	if len(revision) >= 40 && strings.Trim(revision, "0123456789abcdef") == "" {
		return revision[:8]
	}
	return revision
}

func extent(r *Report) string {
	if len(r.Changes) == 0 {
		rendered := slices.DeleteFunc(slices.Clone(r.Units), func(u Unit) bool { return u.Status != StatusRendered })
		switch {
		case len(rendered) == 0 && len(r.Units) > 0:
			return count(len(r.Units), "unit") + " reached, and none rendered"
		case len(r.Gaps())+len(r.Failures) > 0:
			return count(len(rendered), "unit") + " rendered, of " + strconv.Itoa(len(r.Units)) + " reached"
		case len(rendered) == len(r.Units):
			return "No change to rendered objects in " + count(len(r.Units), "reached unit")
		}
		return "No change to objects in the " + count(len(rendered), "unit") + " that rendered, of " + strconv.Itoa(len(r.Units)) + " reached"
	}
	units := map[string]bool{}
	for _, change := range r.Changes {
		units[change.Unit] = true
	}
	if first := r.Changes[0].Action; !slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Action != first }) {
		return count(len(r.Changes), "object") + " " + string(first) + " in " + count(len(units), "unit")
	}
	return count(len(r.Changes), "object") + " changed in " + count(len(units), "unit") + " (" + actionCounts(r.Changes) + ")"
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// groupBy splits items by a key, and keeps the order in which the keys first appear.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	position := map[string]int{}
	for _, item := range items {
		name := key(item)
		if _, seen := position[name]; !seen {
			position[name], groups = len(groups), append(groups, nil)
		}
		groups[position[name]] = append(groups[position[name]], item)
	}
	return groups
}

// unrendered is the units that have no objects for one and the same reason.
type unrendered struct {
	Status        Status
	Words, Reason string
	Units         []string
}

// unrenderedUnits puts the gravest first.
func unrenderedUnits(r *Report) []unrendered {
	var all []unrendered
	for _, kind := range []unrendered{{Status: StatusError, Words: "Could not review"}, {Status: StatusFailed, Words: "Could not render"}, {Status: StatusSkipped, Words: "Skipped"}} {
		units := slices.DeleteFunc(slices.Clone(r.Units), func(u Unit) bool { return u.Status != kind.Status })
		for _, alike := range groupBy(units, func(u Unit) string { return u.Reason }) {
			kind.Reason, kind.Units = alike[0].Reason, each(alike, func(u Unit) string { return u.ID })
			all = append(all, kind)
		}
	}
	return all
}

// caveats says what else the review could not see, as plain text in which backticks mark names.
func caveats(r *Report) []string {
	lines := each(r.Failures, func(failure string) string { return "The review is not whole: " + failure + "." })
	if len(r.Unchecked) > 0 {
		lines = append(lines, "No schema was found for `"+strings.Join(r.Unchecked, "`, `")+"`.")
	}
	random := 0
	for _, unit := range r.Units {
		random += unit.NotComparable
	}
	if random > 0 {
		lines = append(lines, "Not compared, being different on every render: "+count(random, "field")+".")
	}
	return append(lines, r.Notes...)
}

// messageOnHead is a finding's message for a format that shows every location in head.
func messageOnHead(f Finding) string {
	if f.Location.Side == Base {
		return f.Message + " The cause is what this change removes from " + f.Location.Path + "; the line is counted as it was before."
	}
	return f.Message
}

// lineRange is a location's lines for a format that must have some.
func lineRange(at Location) (first, last int) {
	first = max(at.StartLine, 1)
	return first, max(at.EndLine, first)
}
