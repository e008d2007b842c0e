package values

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

var _ = Family.Add(&rules.Rule{
	ID:       "values-type",
	Severity: model.Warning,
	Summary:  "A single value replaces a map or list of the chart's defaults, or the reverse.",
	Why: "Helm lets any value replace any other. The chart then prints a map as the text `map[…]`, or a single value " +
		"where the defaults had a whole block. A chart that asks for the value's type, or checks it in its schema, " +
		"is trusted. A number that becomes a text such as `30s` is reported too, if the chart then renders as it " +
		"does with 0. So is a version such as `1.10` without quotes, which the chart gets as `1.1`, and a " +
		"number of a million or more that the chart prints into a text as `1.024e+06`.",
	Remedy: "Give the value the shape of the chart's default. To drop a default, set it to `null`.",
	Example: exampleChart + `
-- chart/values-prod.yaml --
-replicaCount: 3
+replicaCount:
+  web: 3
`,
	Fixes:    true,
	YieldsTo: []string{"schema-invalid", "render-failed"},
	Requires: []rules.Requirement{whatif.Charts, whatif.Values},
	Check:    checkTypes,
})

// mismatch is a value of another shape than the chart's default.
type mismatch struct {
	valueSet
	given, byDefault object.Node
}

func checkTypes(pass *rules.Pass) {
	for _, pair := range checkable(whatif.New(pass)) {
		reportLostNumbers(pass, pair)
		reportLostZeros(pass, pair)
		reportExponents(pass, pair)
		for _, m := range mismatches(pair.After) {
			key := m.given.Path()
			if pair.Before != nil && pair.Before.Describe() == nil &&
				reflect.DeepEqual(pair.Before.Values().At(key).Value, pair.After.Values().At(key).Value) {
				continue
			}
			problem := model.Problem{At: m.subject(key), Message: m.message()}
			if value := m.reshaped(); value != nil {
				problem.Fixes = model.FixBy("Make it "+shapeOf(m.byDefault), model.Edit{
					Op: model.Set, At: problem.At, Value: value,
				})
			}
			pass.Report(problem)
		}
	}
}

func mismatches(release *whatif.Release) []mismatch {
	chart := release.Describe()
	if chart == nil {
		return nil
	}
	var found []mismatch
	for _, w := range valueSetsOf(release) {
		defaults := chart.Defaults
		if w.areDefaults() {
			defaults = chart.Inherited
		}
		var walk func(given, byDefault object.Node, view usage.View)
		walk = func(given, byDefault object.Node, view usage.View) {
			switch {
			case given.IsMap() && byDefault.IsMap():
				for name, field := range given.Fields() {
					walk(field, byDefault.Get(name), view.Child(name))
				}
			case isMisshapen(given, byDefault, view) && shapeOf(release.Values().At(given.Path())) == shapeOf(given):
				found = append(found, mismatch{w, given, byDefault})
			}
		}
		walk(w.values, object.Wrap(defaults), chart.Root.View())
	}
	return found
}

func isMisshapen(given, byDefault object.Node, view usage.View) bool {
	switch {
	case !given.Exists(), isBlank(byDefault), isScalar(given) == isScalar(byDefault), !view.Read(), view.Typed():
		return false
	case !given.Known(), strings.Contains(given.Str(), "{{"), strings.Contains(byDefault.Str(), "{{") && view.Inside:
		return false
	case !isTrue(given):
		// An empty value is a way to switch a block off.
		return !view.Tested() && !view.Inside && isScalar(given) && given.Value != ""
	}
	// A chart that reads keys under a single value takes a map there too.
	return !namesAny(view, given.Keys())
}

func shapeOf(node object.Node) string {
	switch {
	case node.IsMap():
		return "a map"
	case node.IsList():
		return "a list"
	case node.Exists():
		return "a single value"
	}
	return "null"
}

func (m mismatch) message() string {
	outcome := "so the whole default is lost and the templates get a value that they do not expect"
	if isScalar(m.byDefault) {
		outcome = "so the templates do not read what is in it as settings"
	}
	return fmt.Sprintf("%s is %s, and chart %s takes %s there, %s.",
		quoted(m.given.Path()), shapeOf(m.given), chartName(m.release), shapeOf(m.byDefault), outcome)
}

// reshaped returns the value in the shape of the default, or nil unless there is just one way to convert it.
func (m mismatch) reshaped() any {
	_, isFlag := m.given.Value.(bool)
	switch inner := append(m.given.Find("*"), m.given.Items()...); {
	case m.isParameter():
	case m.byDefault.IsList() && isScalar(m.byDefault.Items()[0]):
		return []any{m.given.Value}
	case isFlag && m.byDefault.Get("enabled").Written():
		return map[string]any{"enabled": m.given.Value}
	case len(m.byDefault.Map()) == 1 && isScalar(m.byDefault.Get(m.byDefault.Keys()[0])):
		return map[string]any{m.byDefault.Keys()[0]: m.given.Value}
	case len(inner) == 1 && isScalar(inner[0]):
		return inner[0].Value
	}
	return nil
}
