package embedded

import (
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/template"
)

// otherFunctions names functions of Prometheus 2 and of Thanos, each with one of today that takes the same arguments.
var otherFunctions = map[string]string{
	"holt_winters": "double_exponential_smoothing", "xrate": "rate", "xincrease": "increase", "xdelta": "delta",
}

var promQLParser = sync.OnceValue(func() parser.Parser {
	functions := maps.Clone(parser.Functions)
	for name, like := range otherFunctions {
		functions[name] = functions[like]
	}
	return parser.NewParser(parser.Options{
		EnableExperimentalFunctions: true, EnableBinopFillModifiers: true, Functions: functions,
	})
})

func parsePromQL(text string) error {
	_, err := promQLParser().ParseExpr(text)
	if faults := (parser.ParseErrors{}); errors.As(err, &faults) && len(faults) > 0 {
		return faults[0].Err
	}
	return err
}

func parsePrometheusDuration(text string) error {
	_, err := model.ParseDuration(text)
	return err
}

// alertVariables declares the variables that Prometheus gives an alert's templates.
const alertVariables = "{{$labels := 0}}{{$externalLabels := 0}}{{$externalURL := 0}}{{$value := 0}}"

func parsePrometheusTemplate(text string) error {
	expander := template.NewTemplateExpander(context.Background(), alertVariables+text, "", nil, 0, nil, nil, nil)
	return withLine(expander.ParseTest(), "template: :")
}
