package validity

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/embedded"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

const victoriaGroup = "operator.victoriametrics.com"

// ruleKinds lists, by group, the kinds whose `spec.groups` is a file of rules.
var ruleKinds = map[string][]string{
	prometheusGroup:             {"PrometheusRule"},
	victoriaGroup:               {"VMRule"},
	"monitoring.openshift.io":   {"AlertingRule"},
	"monitoring.googleapis.com": {"Rules", "ClusterRules", "GlobalRules"},
}

func checkRuleObject(pass *rules.Pass, o *object.Object) {
	if !slices.Contains(ruleKinds[o.Group], o.Kind) {
		return
	}
	for _, fault := range ruleFaults(pass, o, o.Get("spec", "groups")) {
		problem := model.Problem{
			At:      model.Field(fault.At),
			Message: fmt.Sprintf("None of the rules in `%s` will load: %s.", o.ID, fault.Text),
		}
		// Something that git does not show may fill in a template outside an alert's own texts.
		mayBeFilled := fault.At.Key() == "expr" && object.Unfilled(fault.At.Str())
		if fault.Refusal == embedded.BySomeReleases || mayBeFilled || o.Group == victoriaGroup {
			problem.Severity = model.Warning
			problem.Message = fmt.Sprintf("The rules in `%s` may all be refused: %s.", o.ID, fault.Text)
		}
		reportText(pass, o, problem)
	}
}

// checkRuleFile judges a file in a ConfigMap that has the form of Prometheus's rules. Its reader is not known.
func checkRuleFile(pass *rules.Pass, file object.Node) {
	o, text := file.Object, file.Str()
	if !strings.Contains(text, "groups:") || !strings.Contains(text, "expr:") {
		return
	}
	groups := object.FirstDocument([]byte(text)).Get("groups")
	queries := groups.Find("[].rules[].expr")
	isLogQL := func(query object.Node) bool { return embedded.IsLogQL(query.Str()) }
	_, forLoki := o.Labels()["loki_rule"]
	if len(queries) == 0 || forLoki || slices.ContainsFunc(queries, isLogQL) {
		return
	}
	for _, fault := range ruleFaults(pass, o, groups) {
		isAlertText := slices.ContainsFunc(fault.At.Path(), func(step object.Step) bool {
			return step.Key == "labels" || step.Key == "annotations"
		})
		if isAlertText || !embedded.IsTemplate(fault.At.Str()) {
			reportText(pass, o, model.Problem{
				Severity: model.Warning, At: model.Field(file), Key: fault.Text,
				Message: fmt.Sprintf("Prometheus will not load `%s` of `%s`: %s.", file.Key(), o.ID, fault.Text),
			})
		}
	}
}

// ruleFaults keeps the faults that the cluster's ruler refuses.
func ruleFaults(pass *rules.Pass, o *object.Object, groups object.Node) []embedded.RuleFault {
	return slices.DeleteFunc(embedded.CheckRuleGroups(groups), func(fault embedded.RuleFault) bool {
		switch {
		case fault.Incomplete && o.Origin.Fragment:
			return true
		case fault.Refusal == embedded.ByAll:
			return false
		case o.Group == victoriaGroup:
			return true
		case runsVictoriaMetrics(pass.Head.Cluster(o.Cluster)):
			pass.Note("`" + o.String() + "` has rules that Prometheus refuses. They were taken for MetricsQL, " +
				"since the cluster runs VictoriaMetrics.")
			return true
		}
		return false
	})
}

var victoriaName = regexp.MustCompile(`victoria-?metrics|vmalert`)

// runsVictoriaMetrics also goes by the owners, since their charts may be out of reach.
func runsVictoriaMetrics(cluster model.Inventory) bool {
	installsIt := func(u *unit.Unit) bool {
		return victoriaName.MatchString(u.ID) || u.Owner != nil && victoriaName.Match(u.Owner.JSON)
	}
	return slices.ContainsFunc(cluster.Units(), installsIt) || len(cluster.List("VMAlert", "VMRule")) > 0
}
