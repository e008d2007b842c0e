package gate

import (
	"fmt"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

// Tolerate accepts, for a merge queue, all the findings with which a request passed: by an override, or under a gate
// for its author.
func (s Standing) Tolerate(number int, at time.Time) (acceptances []Acceptance) {
	decision := Decision{By: vcs.CheckName, At: at, Reason: fmt.Sprintf("request %d passed with it", number)}
	if s.Override != nil {
		decision = *s.Override
	}
	for _, f := range s.Result.Report.Findings {
		acceptances = append(acceptances, s.Accept(f, decision))
	}
	return acceptances
}
