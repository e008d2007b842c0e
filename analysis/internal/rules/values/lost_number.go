package values

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// numberWithText leaves out words such as "auto", which a chart may read as 0 on purpose.
var numberWithText = regexp.MustCompile(`^[1-9]\d*[ a-zA-Z%]`)

// reportLostNumbers finds a number that became a text such as "30s", which the chart's `int` silently turns into 0.
func reportLostNumbers(pass *rules.Pass, pair whatif.Pair) {
	if pair.Before == nil || pair.After.Describe() == nil {
		return
	}
	for _, w := range valueSetsOf(pair.After) {
		w.values.Walk(func(given object.Node) bool {
			if !numberWithText.MatchString(given.Str()) || !given.Known() {
				return true
			}
			key := given.Path()
			former, err := strconv.ParseInt(pair.Before.Values().At(key).Scalar(), 10, 64)
			if err == nil && w.sets(key) && pair.After.Values().At(key).Str() == given.Str() &&
				countsAsZero(pair.After, key, max(former, 1)) {
				pass.Report(model.Problem{
					At: w.subject(key),
					Message: fmt.Sprintf("%s is a text, and chart %s takes a number there, so it counts as 0.",
						quoted(key), chartName(pair.After)),
				})
			}
			return true
		})
	}
}

// countsAsZero reports whether the release renders as it does with 0 for the key, and not as with another number.
func countsAsZero(release *whatif.Release, key object.Path, other int64) bool {
	if !release.SameWith(whatif.Setting{Key: key, Value: 0}) {
		return false
	}
	effects, _ := release.Vary(whatif.Setting{Key: key, Value: other})
	return len(effects) > 0
}
