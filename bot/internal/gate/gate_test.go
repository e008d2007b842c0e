package gate

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

func finding(rule, fingerprint string, members ...string) report.Finding {
	return report.Finding{
		Rule: rule, Fingerprint: fingerprint, Members: members, Severity: report.Error, Blocking: true,
	}
}

// standingOf is a review with these findings.
func standingOf(findings ...report.Finding) Standing {
	r := &report.Report{Findings: findings}
	for _, f := range findings {
		for _, member := range f.Members {
			r.Problems = append(r.Problems,
				report.Problem{Rule: f.Rule, Member: member, Severity: f.Severity, Blocking: f.Blocking})
		}
	}
	return Standing{Result: &review.Result{Report: r}}
}

func accepting(findings ...report.Finding) (acceptances []Acceptance) {
	for _, f := range findings {
		acceptances = append(acceptances, standingOf(f).Accept(f, Decision{}))
	}
	return acceptances
}

func TestAnAcceptanceCoversTheMembersItSaw(t *testing.T) {
	warning := finding("rule", "w", "dev")
	warning.Severity, warning.Blocking = report.Warning, false
	acceptances := accepting(finding("rule", "a", "staging", "test"), finding("rule", "b", "edge"), warning)
	for name, test := range map[string]struct {
		finding report.Finding
		want    bool
	}{
		"the same":                  {finding("rule", "a", "staging", "test"), true},
		"fewer members":             {finding("rule", "a", "test"), true},
		"two that became one":       {finding("rule", "c", "staging", "edge"), true},
		"the warning as it was":     {warning, true},
		"the warning, now an error": {finding("rule", "w", "dev"), false},
		"it reaches production":     {finding("rule", "a", "staging", "prod"), false},
		"another of that rule":      {finding("rule", "d", "prod"), false},
		"another rule, as wide":     {finding("other", "e", "staging"), false},
	} {
		s := standingOf(test.finding)
		s.Acceptances = acceptances
		_, accepted := s.Accepted()[test.finding.Fingerprint]
		if state, _ := s.StateAndReason(); accepted != test.want || (state == vcs.StateSuccess) != test.want {
			t.Errorf("%s: accepted is %t, and the state %s", name, accepted, state)
		}
	}
}

func TestAnAcceptanceOpensNoGateThatIsShutForAnotherReason(t *testing.T) {
	f := finding("rule", "a", "member")
	for _, test := range []struct {
		unit             report.Unit
		failures         []string
		failureOfNextOne string
		want             vcs.State
	}{
		{unit: report.Unit{Status: report.StatusSkipped}, want: vcs.StateSuccess},
		{unit: report.Unit{Status: report.StatusError, Unreached: true}, want: vcs.StateSuccess},
		{unit: report.Unit{Status: report.StatusSkipped, Blocking: true}, want: vcs.StateFailure},
		{unit: report.Unit{Status: report.StatusError}, want: vcs.StateError},
		{failures: []string{"a rule crashed"}, want: vcs.StateError},
		{failureOfNextOne: "it took too long", want: vcs.StateError},
	} {
		s := standingOf(f)
		s.Result.Report.Units, s.Result.Report.Failures = []report.Unit{test.unit}, test.failures
		s.Acceptances, s.Failure = accepting(f), test.failureOfNextOne
		if got, why := s.StateAndReason(); got != test.want {
			t.Errorf("%+v: %s, %s", test, got, why)
		}
	}
}
