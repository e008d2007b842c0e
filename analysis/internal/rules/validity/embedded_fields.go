package validity

import (
	"fmt"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/embedded"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

const prometheusGroup = "monitoring.coreos.com"

// formattedFields says which fields of the Prometheus operator's kinds hold which format.
var formattedFields = []struct {
	kind   string
	format embedded.Format
	fields string
}{
	{"ServiceMonitor", embedded.PrometheusDuration, "spec.endpoints[].interval spec.endpoints[].scrapeTimeout"},
	{"ServiceMonitor", embedded.Regex, `spec.endpoints[].relabelings[].regex
		spec.endpoints[].metricRelabelings[].regex`},
	{"PodMonitor", embedded.PrometheusDuration, `spec.podMetricsEndpoints[].interval
		spec.podMetricsEndpoints[].scrapeTimeout`},
	{"PodMonitor", embedded.Regex, `spec.podMetricsEndpoints[].relabelings[].regex
		spec.podMetricsEndpoints[].metricRelabelings[].regex`},
	{"Probe", embedded.PrometheusDuration, "spec.interval spec.scrapeTimeout"},
	{"Probe", embedded.Regex, "spec.metricRelabelings[].regex spec.targets.*.relabelingConfigs[].regex"},
	{"ScrapeConfig", embedded.PrometheusDuration, "spec.scrapeInterval spec.scrapeTimeout"},
	{"ScrapeConfig", embedded.Regex, "spec.relabelings[].regex spec.metricRelabelings[].regex"},
}

func checkFormattedFields(pass *rules.Pass, o *object.Object) {
	for _, row := range formattedFields {
		if !o.Is(prometheusGroup, row.kind) {
			continue
		}
		for pattern := range strings.FieldsSeq(row.fields) {
			for _, field := range o.Root().Find(pattern) {
				checkFormattedField(pass, field, row.format)
			}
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
