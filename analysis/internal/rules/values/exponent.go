package values

import (
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// firstWithExponent is the smallest float that a template prints with an exponent.
const firstWithExponent = 1_000_000

// reportExponents finds a whole number that the chart gets as a float, and prints into a text as 1.024e+06.
func reportExponents(pass *rules.Pass, pair whatif.Pair) {
	for _, w := range valueSetsOf(pair.After) {
		w.values.Walk(func(given object.Node) bool {
			number, _ := given.Int()
			if number < firstWithExponent {
				return true
			}
			key, printed := given.Path(), fmt.Sprint(float64(number))
			if !w.sets(key) || !sameJSON(pair.After.Values().At(key), given) || !printsText(pair.After.Unit, printed) ||
				(pair.Before != nil && printsText(pair.Before.Unit, printed)) {
				return true
			}
			effects, _ := pair.After.Vary(whatif.Setting{Key: key, Value: given.Scalar()})
			i := slices.IndexFunc(effects, func(e whatif.Effect) bool { return holdsAsText(e.Was, printed) })
			if i >= 0 {
				pass.Report(model.Problem{
					At: w.subject(key),
					Message: fmt.Sprintf("Helm reads %s as a float, so chart %s writes `%s` into %s. "+
						"A program that wants a whole number refuses that.",
						quoted(key), chartName(pair.After), printed, effects[i].Was.Object.Title()),
					Fixes: model.FixBy("Quote the value",
						model.Edit{Op: model.Set, At: w.subject(key), Value: given.Scalar()}),
				})
			}
			return true
		})
	}
}

func printsText(u *unit.Rendered, number string) bool {
	return slices.ContainsFunc(u.Objects, func(o *object.Object) bool {
		return o.Root().Any(func(field object.Node) bool { return holdsAsText(field, number) })
	})
}

// holdsAsText leaves out what reads an exponent well: quantities, PromQL, and the parsers of YAML.
func holdsAsText(field object.Node, number string) bool {
	text := field.Str()
	if text == "" {
		return false
	}
	if field.Object.Is("", "Secret") && field.Path().HasPrefix(object.Keys("data")) {
		decoded, _ := base64.StdEncoding.DecodeString(text)
		text = string(decoded)
	}
	return strings.Contains(text, number) && !slices.ContainsFunc(field.Path(), func(step object.Step) bool {
		return slices.Contains([]string{"resources", "hard", "sizeLimit", "expr", "query"}, step.Key) ||
			slices.Contains([]string{".yaml", ".yml", ".rules"}, path.Ext(step.Key))
	})
}
