package locate

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// offering is a rule that reports a target which starts with "bad", and offers to set it to each of some values.
// A target that names a severity is another problem, with that severity.
func offering(values ...string) fakeRule {
	return func(_ fakeRevision, data object.Node) []model.Problem {
		target := data.Get("target")
		problem := model.Problem{At: model.Field(target), Severity: model.Warning}
		if severity := model.Severity(target.Str()); severity.Rank() > 0 {
			return []model.Problem{{At: problem.At, Key: "another", Severity: severity}}
		}
		if !strings.HasPrefix(target.Str(), "bad") {
			return nil
		}
		for _, value := range values {
			edit := model.Edit{Op: model.Set, At: problem.At, Value: value}
			problem.Fixes = append(problem.Fixes, model.FixBy("Set it.", edit)...)
		}
		return []model.Problem{problem}
	}
}

func TestOnlyAFixThatWorksIsOffered(t *testing.T) {
	for name, test := range map[string]struct {
		candidates []string
		want       string
	}{
		"it ends the problem":          {[]string{"good"}, "target: good"},
		"it leaves the problem":        {[]string{"bad too"}, "none"},
		"it brings a problem as grave": {[]string{"warning"}, "none"},
		"it brings a lesser problem":   {[]string{"note"}, "target: note"},
		"the second candidate works":   {[]string{"bad too", "good", "better"}, "target: good"},
		"the fifth is not tried":       {[]string{"bad1", "bad2", "bad3", "bad4", "good"}, "none"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &scenario{
				base: files{"a.yaml": configMap("a", "target: fine")},
				head: files{"a.yaml": configMap("a", "target: bad")},
				rule: offering(test.candidates...), trials: 30,
			}
			located := s.locate(t)
			expect(t, "the fixes", fixes(located.Findings(true)), test.want)
			expect(t, "the notes", located.Notes())
		})
	}
}

func TestAFixThatStopsItsUnitIsRefused(t *testing.T) {
	deleting := adjusted(func(p *model.Problem) {
		p.Fixes = model.FixBy("Delete it.", model.Edit{Op: model.Delete, At: p.At})
	})
	for neighbour, want := range map[string]string{"other: x": "", "needs: target": "none"} {
		s := &scenario{
			base: files{"a.yaml": configMap("a", neighbour, "target: fine")},
			head: files{"a.yaml": configMap("a", neighbour, "target: bad")},
			rule: deleting, trials: 30,
		}
		expect(t, "beside "+neighbour+", the fixes", fixes(s.locate(t).Findings(true)), want)
		s.expectTrials(t, 1)
	}
}

func TestFixesInDifferentUnitsShareATrial(t *testing.T) {
	s := twoFaults(offering("good"), 30)
	expect(t, "the fixes", fixes(s.locate(t).Findings(true)), "target: good", "target: good")
	s.expectTrials(t, 1)
}

func TestAFixThatWasNotTriedIsNotOffered(t *testing.T) {
	located := twoFaults(offering("good"), 0).locate(t)
	expect(t, "the fixes", fixes(located.Findings(true)), "none", "none")
	expect(t, "the notes", located.Notes(),
		"The trial reviews ran out (`limits.trials` is 0). Findings whose fix was not tried: 2.")
}
