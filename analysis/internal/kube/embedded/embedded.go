// Package embedded parses text that a field holds in a language of its own, such as a query or a schedule.
package embedded

import (
	"fmt"
	"maps"
	"slices"
)

// Format is a language that a field's text is written in.
type Format string

// The formats.
const (
	// PromQL takes what any current Prometheus or Thanos can be set to take.
	PromQL             Format = "promql"
	PrometheusDuration Format = "prometheus-duration"
	// PrometheusTemplate is a label or an annotation of an alert.
	PrometheusTemplate Format = "prometheus-template"
	// Duration is Go's, which has no days.
	Duration Format = "duration"
	// Regex is RE2.
	Regex Format = "regex"
	// Cron has five fields, or a name such as @daily. A time zone may come first.
	Cron Format = "cron"
	// CronWithSeconds starts with the seconds, and may leave out the day of the week.
	CronWithSeconds Format = "cron-with-seconds"
	JSON            Format = "json"
	YAML            Format = "yaml"
	TOML            Format = "toml"
	XML             Format = "xml"
	// GoTemplate may call any function, since each program adds its own.
	GoTemplate Format = "go-template"
	CIDR       Format = "cidr"
	Quantity   Format = "quantity"
	Shell      Format = "shell"
)

// The longest texts that are parsed. Some parsers of expressions take time that grows with the square of the length.
const (
	longestExpression = 32 << 10
	longestScript     = 256 << 10
	longestFile       = 4 << 20
)

type language struct {
	title   string
	longest int
	parse   func(text string) error
}

var languages = map[Format]language{
	PromQL:             {"PromQL", longestExpression, parsePromQL},
	PrometheusDuration: {"a duration such as `1h30m`", longestExpression, parsePrometheusDuration},
	PrometheusTemplate: {"an alert's template", longestExpression, parsePrometheusTemplate},
	Duration:           {"a duration such as `1h30m`", longestExpression, parseDuration},
	Regex:              {"a regular expression", longestExpression, parseRegex},
	Cron:               {"a cron schedule", longestExpression, parseCron},
	CronWithSeconds:    {"a cron schedule with seconds", longestExpression, parseCronWithSeconds},
	JSON:               {"JSON", longestFile, parseJSON},
	YAML:               {"YAML", longestFile, parseYAML},
	TOML:               {"TOML", longestFile, parseTOML},
	XML:                {"XML", longestFile, parseXML},
	GoTemplate:         {"a Go template", longestFile, parseGoTemplate},
	CIDR:               {"an address range such as `10.0.0.0/24`", longestExpression, parseCIDR},
	Quantity:           {"a quantity such as `512Mi`", longestExpression, parseQuantity},
	Shell:              {"a shell script", longestScript, parseShell},
}

// Formats lists the formats in order of name.
func Formats() []Format { return slices.Sorted(maps.Keys(languages)) }

// Title names the format in a sentence such as "it does not parse as …".
func (f Format) Title() string { return languages[f].title }

// TooLong reports whether Parse leaves the text unread.
func TooLong(format Format, text string) bool { return len(text) > languages[format].longest }

// Parse returns why the text is not in the format, or nil if it is or is TooLong. The error may quote the text.
// It knows nothing of placeholders, so ask object.Node.Known first.
func Parse(format Format, text string) error {
	language, known := languages[format]
	if !known {
		return fmt.Errorf("there is no format %q", format)
	}
	if TooLong(format, text) {
		return nil
	}
	return language.parse(text)
}

// LineError is a fault whose line is known. The line can be shown where the text is secret.
type LineError struct {
	Line   int
	Reason string
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }
