package analysis_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/config"
)

func TestARunawayPolicyCostsOnlyItself(t *testing.T) {
	t.Parallel()
	small := config.Limits{WorkerMemory: 128 << 20}
	workers, err := analysis.NewWorkers(analysis.WorkerOptions{Count: 1, Limits: small})
	must(t, err)
	defer workers.Close()
	kyverno := func(name, key string) string {
		return "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: " + name + `}
spec: {rules: [{name: a, match: {resources: {kinds: [ConfigMap]}}, validate: {failureAction: Enforce,
  deny: {conditions: [{key: "{{ ` + key + ` }}", operator: Equals, value: green}]}}}]}`
	}
	settings := func(color string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata: {color: " + color + "}\n"
	}
	rego := func(body string) string { return "package main\ndeny contains input.kind if {\n" + body + "\n}\n" }
	for name, c := range map[string]struct {
		file, policy string
		time         time.Duration
	}{
		"endless Rego": {"policy/a.rego", rego("r := numbers.range(1, 2000)\nr[_] + r[_] + r[_] < 0"), 2 * time.Second},
		"huge Rego":    {"policy/a.rego", rego("r := numbers.range(1, 99999999)\nr[_] < 0"), time.Minute},
		"huge JMESPath": {
			"app/huge.yaml", kyverno("huge", "request.name"+strings.Repeat(" | join('', [@, @])", 40)), time.Minute,
		},
	} {
		t.Run(name, func(t *testing.T) {
			base := files{
				"app/a.yaml": settings("blue"), c.file: c.policy,
				"app/sound.yaml": kyverno("sound", "values(request.object.data)[0]"),
			}
			head := maps.Clone(base)
			head["app/a.yaml"] = settings("green")
			limits := config.Limits{ChartTime: c.time}
			options := analysis.Options{Workers: workers, Limits: limits, Sources: config.Sources{Offline: true}}
			before, after := folderWithLinks(t, base, limits), folderWithLinks(t, head, limits)
			result, err := analysis.Review(t.Context(), before, after, options)
			must(t, err)
			if notes := strings.Join(result.Notes, "\n"); strings.Count(notes, "past a limit of time or memory") != 1 {
				t.Errorf("got the notes %q", notes)
			}
			if len(result.Findings) != 1 || !strings.Contains(result.Findings[0].Message, "`sound` will refuse") {
				t.Errorf("got the findings %+v", result.Findings)
			}
		})
	}
}
