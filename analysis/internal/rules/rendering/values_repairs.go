package rendering

import (
	"fmt"
	"path"
	"regexp"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config/spelling"
)

// chartDefaults returns the values.yaml of a release's chart, or a node that does not exist.
func chartDefaults(revision model.Revision, release *unit.Release) object.Node {
	files, err := revision.Open(release.Source)
	if err != nil {
		return object.Node{}
	}
	// Defaults that cannot be read are the same as none here.
	content, _ := files.ReadFile(path.Join(release.Dir, "values.yaml"))
	return object.FirstDocument(content)
}

var allowedValue = regexp.MustCompile(`'([^']+)'`)

// valuesRepairs proposes fixes for a values key that stops a chart: a near key, a near value, or another type.
func valuesRepairs(pass *rules.Pass, at model.Subject, reason string) []model.Fix {
	defaults := chartDefaults(pass.Head, at.Release)
	value := defaults.At(at.Field)
	if at.Layer != nil {
		value = object.WrapJSON(at.Layer.Values).At(at.Field)
	}
	var fixes []model.Fix
	parent := at.Field[:len(at.Field)-1]
	nearKey := spelling.Nearest(value.Key(), defaults.At(parent).Keys())
	if nearKey != "" && !defaults.At(at.Field).Written() {
		fixes = model.FixBy(fmt.Sprintf("Rename the key to `%s`", nearKey),
			model.Edit{Op: model.Move, At: at, To: parent.Child(nearKey)})
	}
	set := func(title string, wanted any) {
		fixes = append(fixes, model.FixBy(title, model.Edit{Op: model.Set, At: at, Value: wanted})...)
	}
	var allowed []string
	for _, match := range allowedValue.FindAllStringSubmatch(reason, -1) {
		allowed = append(allowed, match[1])
	}
	switch meant, unquoted := spelling.Nearest(value.Str(), allowed), object.WrapJSON([]byte(value.Str())); {
	case meant != "":
		set(fmt.Sprintf("Write `%s`", meant), meant)
	case unquoted.Scalar() != "" && unquoted.Str() == "":
		set("Take away the quotes", unquoted.Value)
	case value.Str() == "" && value.Scalar() != "":
		set("Quote the value", value.Scalar())
	}
	return fixes
}
