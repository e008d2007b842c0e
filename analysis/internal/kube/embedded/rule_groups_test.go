package embedded

import (
	"log/slog"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/rulefmt"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func withRule(fields string) string { return "groups: [{name: g, rules: [{" + fields + "}]}]" }

func checkGroups(file string) []RuleFault {
	return CheckRuleGroups(object.FirstDocument([]byte(file)).Get("groups"))
}

func TestRuleGroupsAgreeWithPrometheus(t *testing.T) {
	const fine = Refusal(-1)
	for file, want := range map[string]Refusal{
		withRule(`alert: A, expr: up == 0, for: 5m, labels: {a: "{{ $labels.b }}"}`): fine,
		withRule(`record: "a:b", expr: 1, labels: {a: "{{"}`):                        fine,
		withRule(`alert: A, expr: "sum(up"`):                                         ByAll,
		withRule(`alert: A, expr: "up{a~!'b'}"`):                                     ByAll,
		withRule(`alert: A, expr: "up{a=~'(b|c'}"`):                                  ByAll,
		withRule(`alert: A, expr: "rate(up)"`):                                       ByPrometheus,
		withRule(`alert: A, expr: "up default 0"`):                                   ByPrometheus,
		withRule(`alert: A, expr: "range_median(up)"`):                               BySomeReleases,
		withRule(`alert: A, expr: up, for: 1.5h`):                                    ByPrometheus,
		withRule(`alert: A, expr: up, annotations: {a: "{{ $value }"}`):              ByAll,
		withRule(`alert: A, expr: up, annotations: {a: "{{ $activeAt }}"}`):          ByPrometheus,
		withRule(`alert: A, expr: up, annotations: {runbook-url: a}`):                BySomeReleases,
		withRule(`alert: A, expr: up, labels: {__name__: a}`):                        ByPrometheus,
		withRule(`alert: A`):                                                         ByAll,
		withRule(`expr: up`):                                                         ByAll,
		withRule(`alert: A, record: b, expr: up`):                                    ByAll,
		withRule(`record: a-b, expr: up`):                                            BySomeReleases,
		withRule(`record: "a{b}", expr: up`):                                         ByPrometheus,
		withRule(`record: a, expr: up, for: 1m`):                                     ByPrometheus,
		"groups: [{name: g}, {name: g}]":                                             ByAll,
		"groups: [{rules: []}]":                                                      ByAll,
		"groups: [{name: g, interval: 30}]":                                          ByPrometheus,
	} {
		faults := checkGroups(file)
		if want == fine && len(faults) > 0 || want != fine && (len(faults) != 1 || faults[0].Refusal != want) {
			t.Errorf("%s: got %+v, want refusal %d", file, faults, want)
		}
		quiet := slog.New(slog.DiscardHandler)
		_, refused := rulefmt.Parse([]byte(file), false, model.LegacyValidation, promQLParser(), quiet)
		if (len(refused) == 0) != (want == fine) {
			t.Errorf("%s: Prometheus says %v", file, refused)
		}
	}
}

func TestOtherLanguagesAndUnknownValuesAreNoFaults(t *testing.T) {
	for _, file := range []string{
		withRule(`alert: A, expr: "rate({a='b'} |= 'c' [1m]) > 0"`),
		withRule(`alert: A, expr: "count_over_time({a='b'} != 'c' [1m])"`),
		withRule(`alert: A, expr: "count_over_time({a='b'}[1m] | json)"`),
		withRule(`record: "${NAME}", expr: "up > ${LIMIT}", labels: {"${KEY}": a}`),
		"groups: [{name: g, type: vlogs, rules: [{alert: A, expr: 'error | stats count()'}]}]",
	} {
		if faults := checkGroups(file); len(faults) > 0 {
			t.Errorf("%s: got %+v", file, faults)
		}
	}
}
