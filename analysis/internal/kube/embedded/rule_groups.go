package embedded

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/rulefmt"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Refusal says which programs refuse a fault in a group of rules.
type Refusal int

// The refusals.
const (
	// ByAll holds for VictoriaMetrics too.
	ByAll Refusal = iota
	// ByPrometheus is for what MetricsQL, or the templates of VictoriaMetrics, may have.
	ByPrometheus
	// BySomeReleases is for what a newer Prometheus may have, or one that is set to take it.
	BySomeReleases
)

// RuleFault is a reason why Prometheus does not load a file of rules.
type RuleFault struct {
	At object.Node
	// Text is a clause that names the rule or the group.
	Text    string
	Refusal Refusal
	// Incomplete is set for something that is missing, which a patch need not have.
	Incomplete bool
}

// CheckRuleGroups judges a list of rule groups as rulefmt judges a file, but says which field is at fault.
// It leaves out unknown fields, since each ruler adds its own, and the expressions of Loki and other stores.
func CheckRuleGroups(groups object.Node) (faults []RuleFault) {
	named := map[string]bool{}
	for _, group := range groups.Items() {
		name := group.Get("name")
		switch {
		case name.Scalar() == "":
			faults = append(faults, RuleFault{At: group, Text: "a group has no name", Incomplete: true})
		case named[name.Scalar()] && name.Known():
			faults = append(faults, RuleFault{At: name, Text: "two groups are named `" + name.Scalar() + "`"})
		}
		named[name.Scalar()] = true
		title := "the group `" + name.Scalar() + "`"
		interval, offset := group.Get("interval"), group.Get("query_offset")
		faults = append(faults, textFaults(title, PrometheusDuration, interval, offset)...)
		faults = append(faults, nameFaults(title, group.Get("labels"))...)
		if store := group.Get("type").Str(); store != "" && store != "prometheus" {
			continue
		}
		for _, rule := range group.Get("rules").Items() {
			faults = append(faults, ruleFaults(rule)...)
		}
	}
	return faults
}

func ruleFaults(rule object.Node) (faults []RuleFault) {
	alert, record, expr := rule.Get("alert"), rule.Get("record"), rule.Get("expr")
	title := "a rule"
	if name := alert.Scalar() + record.Scalar(); name != "" {
		title = "`" + name + "`"
	}
	faults = textFaults(title, PrometheusDuration, rule.Get("for"), rule.Get("keep_firing_for"))
	if !IsLogQL(expr.Scalar()) {
		faults = append(faults, textFaults(title, PromQL, expr)...)
	}
	if alert.Scalar() != "" {
		texts := append(rule.Find("labels.*"), rule.Find("annotations.*")...)
		faults = append(faults, textFaults(title, PrometheusTemplate, texts...)...)
	}
	faults = append(faults, nameFaults(title, rule.Get("labels"))...)
	faults = append(faults, nameFaults(title, rule.Get("annotations"))...)
	if name := record.Scalar(); name != "" && record.Known() && !strings.ContainsAny(name, "{}") &&
		!model.LegacyValidation.IsValidMetricName(name) {
		faults = append(faults, RuleFault{At: record, Text: title + needsUTF8, Refusal: BySomeReleases})
	}
	return append(faults, formFaults(title, rule)...)
}

// formFaults asks rulefmt which fields may go together, with plain values in place of those that are judged already.
func formFaults(title string, rule object.Node) (faults []RuleFault) {
	form := rulefmt.Rule{Alert: rule.Get("alert").Scalar(), Record: rule.Get("record").Scalar()}
	if form.Record != "" && !rule.Get("record").Known() {
		form.Record = "unknown"
	}
	if rule.Get("expr").Scalar() != "" {
		form.Expr = "1"
	}
	if len(rule.Get("annotations").Map()) > 0 {
		form.Annotations = map[string]string{"any": ""}
	}
	form.For, _ = model.ParseDuration(rule.Get("for").Scalar())
	form.KeepFiringFor, _ = model.ParseDuration(rule.Get("keep_firing_for").Scalar())
	for _, fault := range form.Validate(rulefmt.RuleNode{}, model.UTF8Validation, promQLParser()) {
		reason := fault.Unwrap().Error()
		found := RuleFault{At: rule, Text: fmt.Sprintf("%s is no valid rule (%s)", title, reason)}
		if found.Incomplete = form.Expr == "" || form.Alert+form.Record == ""; !found.Incomplete && form.Alert == "" {
			found.Refusal = ByPrometheus
		}
		faults = append(faults, found)
	}
	return faults
}

const needsUTF8 = " is a name that only Prometheus 3 can take, and the operator's webhook only if it is set to"

func nameFaults(title string, labels object.Node) (faults []RuleFault) {
	for name, field := range labels.Fields() {
		switch {
		case name == model.MetricNameLabel && labels.Key() == "labels":
			faults = append(faults, RuleFault{At: field, Text: title + " sets `" + name + "`", Refusal: ByPrometheus})
		case !model.LegacyValidation.IsValidLabelName(name) && !object.HasPlaceholder(name):
			text := "`" + name + "` in " + title + needsUTF8
			faults = append(faults, RuleFault{At: field, Text: text, Refusal: BySomeReleases})
		}
	}
	return faults
}

var (
	// brokenInMetricsQL matches the faults of PromQL that its superset has too.
	brokenInMetricsQL = regexp.MustCompile(`^(unclosed left|unexpected right|unterminated|unexpected end of input|` +
		`error parsing regexp|unexpected character inside braces: '~')`)
	unknownFunction = regexp.MustCompile(`unknown function|function "\w+" not defined`)
)

func textFaults(title string, format Format, fields ...object.Node) (faults []RuleFault) {
	for _, field := range fields {
		if field.Scalar() == "" || !field.Known() {
			continue
		}
		err := Parse(format, field.Scalar())
		if err == nil {
			continue
		}
		reason := strings.TrimPrefix(err.Error(), "line 1: ")
		fault := RuleFault{
			At: field, Refusal: ByPrometheus,
			Text: fmt.Sprintf("`%s` of %s does not parse as %s (%s)", field.Key(), title, format.Title(), reason),
		}
		switch {
		case unknownFunction.MatchString(reason):
			fault.Refusal = BySomeReleases
		case format == PromQL && brokenInMetricsQL.MatchString(reason),
			format == PrometheusTemplate && !strings.Contains(reason, "undefined variable"):
			fault.Refusal = ByAll
		}
		faults = append(faults, fault)
	}
	return faults
}

var (
	queryString = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)*'|`[^`]*`|#.*")
	logPipeline = regexp.MustCompile(`[}\]]\s*(\|[^|]|![=~>]\s*"")|\bbytes_(rate|over_time)\b`)
)

// IsLogQL reports whether a query has a filter or a function that only Loki has.
func IsLogQL(query string) bool {
	return !TooLong(PromQL, query) && logPipeline.MatchString(queryString.ReplaceAllString(query, `""`))
}
