package doctor

import (
	"fmt"
	"strings"
)

// Checklist gathers checks as text.
type Checklist struct {
	Broken bool
	text   strings.Builder
}

// Add lists checks under a heading.
func (l *Checklist) Add(heading string, checks ...Check) {
	fmt.Fprintln(&l.text, heading)
	for _, check := range checks {
		l.Broken = l.Broken || check.Outcome == Broken
		fmt.Fprintf(&l.text, "  %-8s %s: %s\n", check.Outcome, check.Subject, check.Found)
		if check.Remedy != "" {
			fmt.Fprintf(&l.text, "  %-8s %s\n", "", check.Remedy)
		}
	}
}

func (l *Checklist) String() string { return l.text.String() }
