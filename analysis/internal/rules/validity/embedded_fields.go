package validity

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/kube/embedded"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

const prometheusGroup = "monitoring.coreos.com"

// checkFormattedFields parses the fields whose language the catalog knows.
func checkFormattedFields(pass *rules.Pass, o *object.Object) {
	for pattern, format := range o.Entry().Formats {
		for _, field := range o.Root().Find(pattern) {
			checkFormattedField(pass, field, embedded.Format(format))
		}
	}
}

func checkFormattedField(pass *rules.Pass, field object.Node, format embedded.Format) {
	if field.Scalar() == "" || !field.Known() {
		return
	}
	if err := embedded.Parse(format, field.Scalar()); err != nil {
		reportText(pass, field.Object, model.Problem{
			At: model.Field(field),
			Message: fmt.Sprintf("`%s` will be refused or passed over: %s does not parse as %s (%v).",
				field.Object.ID, schema.Name(field.Path()), format.Title(), err),
		})
	}
}
