package values

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

var _ = Family.Add(&rules.Rule{
	ID:       "values-dotted-key",
	Severity: model.Warning,
	Summary:  "A path of Helm values is written as one key with dots in it.",
	Why: "`--set a.b=c` nests its keys, and a chart's README lists them that way, but in YAML `a.b: c` is one key " +
		"that no template reads. When the chart is out of reach, only keys at the top level are judged.",
	Remedy: "Write each part of the path as a key of its own.",
	Example: exampleChart + `
-- chart/values-prod.yaml --
 replicaCount: 3
+service.type: NodePort
`,
	Fixes:    true,
	Requires: []rules.Requirement{whatif.Charts, whatif.Values},
	Check:    checkDottedKeys,
})

func checkDottedKeys(pass *rules.Pass) {
	ignored := ignoredKeys{}
	for _, pair := range checkable(whatif.New(pass)) {
		keys := slices.DeleteFunc(newUnreadKeys(pair), func(s unreadKey) bool { return s.nested() == nil })
		if pair.After.Unit.Stop == nil {
			keys = ignored.confirmed(keys)
		}
		for _, s := range keys {
			pass.Report(s.dotted(s.nested()))
		}
		for _, s := range dottedAtTop(pair) {
			pass.Report(s.dotted(object.Keys(strings.Split(s.Key(), ".")...)))
		}
	}
}

var (
	valuesPath = regexp.MustCompile(`^[A-Za-z][\w-]*(\.[A-Za-z][\w-]*)+$`)
	// fileOrHost matches the endings that make a name with dots one name, as in grafana.ini.
	fileOrHost = regexp.MustCompile(`\.(ya?ml|json|toml|ini|conf|cfg|cnf|config|properties|xml|txt|` +
		`sh|py|js|lua|hcl|rules|tmpl|tpl|csv|html|pem|crt|key|env|io|com|org|net|dev)$`)
)

// dottedAtTop lists the new dotted keys at the top level, where the templates cannot say whether they are read.
func dottedAtTop(pair whatif.Pair) []unreadKey {
	chart := pair.After.Describe()
	if chart != nil && !chart.Root.Whole && !chart.Root.View().Child("").Read() {
		return nil
	}
	var found []unreadKey
	for _, w := range valueSetsOf(pair.After) {
		for name, field := range w.values.Fields() {
			switch {
			case !valuesPath.MatchString(name) || pair.Before.Has(field.Path()):
			case chart == nil && !fileOrHost.MatchString(name),
				chart != nil && !ignores(pair.After, field.Path()) && !chart.Root.View().Child(name).Named &&
					pair.After.Defaults().Get(strings.Split(name, ".")...).Written():
				found = append(found, unreadKey{w, field})
			}
		}
	}
	return found
}

func (s unreadKey) dotted(nested object.Path) model.Problem {
	chart := "the chart"
	if s.release.Chart != "" {
		chart = "chart " + chartName(s.release)
	}
	return model.Problem{
		At: s.subject(s.Path()),
		Message: fmt.Sprintf("Helm reads `%s` as one key with dots in it, so %s never sees it and keeps its default.",
			s.Key(), chart),
		Fixes: model.FixBy("Nest the key", s.move(s.Path(), nested)),
	}
}
