package locate

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/report"
)

func TestProblemsWithOneCauseAreOneFinding(t *testing.T) {
	findings := manyFiles(300, "a", "b").locate(t).Findings(false)
	if len(findings) != 1 {
		t.Fatalf("got %d findings, want 1", len(findings))
	}
	f := findings[0]
	expect(t, "the messages", []string{f.Message}, "It is wrong. It also affects `ConfigMap/b`.")
	expect(t, "the units", f.Units, "a.yaml", "b.yaml")
	expect(t, "the source lines", f.Location.Source, "  mode: strict")
	expect(t, "the steps of the trail", f.Trail, "switch.yaml:5", "a.yaml:5", "ConfigMap/a")
	expect(t, "the related files", paths(f.Related), "a.yaml", "b.yaml")
}

func paths(locations []report.Location) (names []string) {
	for _, location := range locations {
		names = append(names, location.Path)
	}
	return names
}

// twoFaults makes the same mistake in two files.
func twoFaults(rule fakeRule, trials int) *scenario {
	return &scenario{
		base: files{"a.yaml": configMap("a", "target: fine"), "b.yaml": configMap("b", "target: fine")},
		head: files{"a.yaml": configMap("a", "target: bad"), "b.yaml": configMap("b", "target: bad")},
		rule: rule, trials: trials,
	}
}

// adjusted is badTarget with a change to each problem.
func adjusted(adjust func(*model.Problem)) fakeRule {
	return func(revision fakeRevision, data object.Node) []model.Problem {
		problems := badTarget(revision, data)
		for i := range problems {
			adjust(&problems[i])
		}
		return problems
	}
}

func TestProblemsWithTwoCauses(t *testing.T) {
	for name, test := range map[string]struct {
		adjust func(*model.Problem)
		want   []string
	}{
		"are two findings":          {func(*model.Problem) {}, []string{"a.yaml", "b.yaml"}},
		"are one if their Group is": {func(p *model.Problem) { p.Group = "all" }, []string{"a.yaml"}},
		"come gravest first": {
			func(p *model.Problem) {
				if p.At.Unit == "a.yaml" {
					p.Severity = model.Warning
				}
			},
			[]string{"b.yaml", "a.yaml"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, f := range twoFaults(adjusted(test.adjust), 0).locate(t).Findings(false) {
				got = append(got, f.Location.Path)
			}
			expect(t, "the findings' files", got, test.want...)
		})
	}
}

func TestSilencedAndYieldingProblemsAreNoFindings(t *testing.T) {
	located := twoFaults(badTarget, 0).locate(t)
	for _, p := range located.Problems {
		if p.At.Unit == "a.yaml" {
			p.Silenced, p.Silence = true, "It is known."
		} else {
			p.Yields = true
		}
	}
	expect(t, "the findings", located.Findings(false), []report.Finding{}...)
	want := report.Silenced{Rule: "fake", Message: "It is wrong.", Path: "a.yaml", Reason: "It is known."}
	expect(t, "the silenced findings", located.Silenced(), want)
}

// Fingerprints are stored, so what goes into one must not change.
func TestAFingerprintNamesTheFieldAndNoLine(t *testing.T) {
	for _, above := range []string{"", "# Two lines\n# from the target branch.\n"} {
		s := &scenario{
			base: files{"a.yaml": above + configMap("a", "target: fine")},
			head: files{"a.yaml": above + configMap("a", "target: bad")},
			rule: badTarget,
		}
		got := s.locate(t).Findings(false)[0].Fingerprint
		if want := model.Fingerprint("fake", "target data ConfigMap a  a.yaml"); got != want {
			t.Errorf("below %q: got %s, want %s", above, got, want)
		}
	}
}
