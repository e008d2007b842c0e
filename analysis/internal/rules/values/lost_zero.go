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

var (
	versionKey   = regexp.MustCompile(`(?i)(tag|version)$`)
	endingInZero = regexp.MustCompile(`([\w-]+): +(\d+\.\d*0)[\s,}]`)
)

// reportLostZeros finds a version such as 1.10 that was written without quotes, and so is the number 1.1.
func reportLostZeros(pass *rules.Pass, pair whatif.Pair) {
	for _, w := range valueSetsOf(pair.After) {
		w.values.Walk(func(given object.Node) bool {
			if given.Str() != "" || given.Scalar() == "" || !versionKey.MatchString(given.Key()) {
				return true
			}
			key, meant := given.Path(), w.spelling(given)
			gets := func(release *whatif.Release) bool {
				return release != nil && sameJSON(release.Values().At(key), given)
			}
			if meant == "" || !w.sets(key) || gets(pair.Before) || !gets(pair.After) {
				return true
			}
			if effects, _ := pair.After.Vary(whatif.Setting{Key: key, Value: meant}); len(effects) > 0 {
				pass.Report(model.Problem{
					At: w.subject(key),
					Message: fmt.Sprintf("Without quotes `%s` is a number, so chart %s gets `%s` for %s.",
						meant, chartName(pair.After), given.Scalar(), quoted(key)),
					Fixes: model.FixBy("Quote the value", model.Edit{Op: model.Set, At: w.subject(key), Value: meant}),
				})
			}
			return true
		})
	}
}

// spelling returns a number as its file has it, if that ends in a zero that decoding drops.
func (w valueSet) spelling(number object.Node) string {
	file := w.file()
	if owner := w.release.Unit.Owner; file == "" && owner != nil {
		file = owner.Origin.Path
	}
	content := w.release.Revision.Tree().Content(file)
	for _, match := range endingInZero.FindAllStringSubmatch(string(content)+"\n", -1) {
		value, _ := strconv.ParseFloat(match[2], 64)
		if match[1] == number.Key() && object.Wrap(value).Scalar() == number.Scalar() {
			return match[2]
		}
	}
	return ""
}
