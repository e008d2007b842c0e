package judge

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

func TestSeverity(t *testing.T) {
	const err, warning, note = model.Error, model.Warning, model.Note
	for _, test := range []struct {
		setting                string
		level                  config.Level
		byDefault, found, want model.Severity
	}{
		{"rule", config.Error, err, warning, warning},
		{"rule", config.Warning, err, err, warning},
		{"rule", config.Note, err, warning, note},
		{"rule", config.Error, warning, warning, err},
		{"rule", config.Error, warning, note, note},
		{"rule", config.Warning, warning, err, err},
		{"family", config.Warning, warning, err, warning},
		{"family", config.Error, err, warning, warning},
	} {
		policy := Policy{Config: config.Repo{Rules: map[string]config.Level{test.setting: test.level}}}
		rule, found := &rules.Rule{ID: "rule", Family: "family", Severity: test.byDefault}, model.Found{}
		found.Severity = test.found
		if got := policy.Severity(found, rule); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

// TestNoOtherProblemOpensTheGate crowds problems of rules that yield to each other onto two lines.
func TestNoOtherProblemOpensTheGate(t *testing.T) {
	all := []*rules.Rule{{ID: "a", YieldsTo: []string{"b", "c"}}, {ID: "b", YieldsTo: []string{"c"}}, {ID: "c"}}
	clusters, severities := []string{"dev", "prod"}, []model.Severity{model.Error, model.Warning, model.Note}
	policy := Policy{Config: config.Repo{
		Silence: []config.Silence{{Rule: "b", Object: "*/dev/*"}, {Rule: "c", Object: "*/dev/*"}},
	}}
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var problems []*model.Found
		shut := false
		for i := range 1 + random.IntN(5) {
			line, cluster, rule := 1+random.IntN(2), clusters[random.IntN(2)], all[random.IntN(3)]
			f := &model.Found{
				Rule: rule.ID, YieldsTo: rule.YieldsTo, Cluster: cluster, Member: fmt.Sprint(i),
				Cause: model.Place{First: line, Last: line},
				On:    &object.Ref{Kind: "Pod", Namespace: cluster, Name: "shop"},
			}
			f.Severity = severities[random.IntN(3)]
			problems, shut = append(problems, f), shut || cluster == "prod" && f.Severity == model.Error
		}
		result := &report.Report{Problems: policy.Apply(problems, false)}
		// Whatever is accepted for dev says nothing of production.
		var acceptances []report.Acceptance
		for _, f := range problems {
			if f.Cluster == "dev" {
				acceptances = append(acceptances,
					report.Acceptance{Rule: f.Rule, Members: []string{model.Fingerprint(f.Member)}})
			}
		}
		if verdict := Decide(result, acceptances).Verdict; (verdict == report.Fail) != shut {
			t.Fatalf("the verdict is %s for %+v", verdict, result.Problems)
		}
	}
}
