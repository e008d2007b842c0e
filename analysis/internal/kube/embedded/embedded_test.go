package embedded

import (
	"errors"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var samples = map[Format]struct{ good, bad []string }{
	PromQL: {
		[]string{"1", `sum by (job) (rate(a{b!~"c.*"}[5m])) > 1 # why`, "holt_winters(a[1h], 0.5, 0.5)", "xrate(a[1m])",
			`sort_by_label(a, "b")`, `{"a.b"}`},
		[]string{"", "sum(a", `a{b~!"c"}`, "rate(a)", "rat(a[5m])", `a{b=~"*"}`, "a[5min]", "1 > 2", "a{b=c}"},
	},
	PrometheusDuration: {[]string{"0", "1d", "1h30m"}, []string{"", "5", "1.5h", "30m1h", "5min"}},
	PrometheusTemplate: {
		[]string{"plain", "{{ $labels.pod }} is at {{ $value | humanizePercentage }}"},
		[]string{"{{ $label.pod }}", "{{ $value | humanise }}", "{{ $labels.pod }", "{{ if $value }}"},
	},
	Duration: {[]string{"1.5h", "0"}, []string{"90d", "5"}},
	Regex:    {[]string{"", "(?i)a|b", `(?P<a>\d+)`}, []string{"*a", "(a", "(?!a)", `(a)\1`}},
	Cron: {
		[]string{"0 3 * * mon", "@daily", "CRON_TZ=Europe/Paris 0 3 * * *"},
		[]string{"", "TZ=UTC", "TZ=a TZ=b", "0 0 3 * * *", "60 * * * *"},
	},
	CronWithSeconds: {[]string{"0 0 3 * * *", "0 0 3 * *", "@every 1h"}, []string{"0 0 24 * * *", "0 3 * *"}},
	JSON:            {[]string{`{"a": [1]}`}, []string{"", `{"a": 1,}`, `{"a": 1} {}`}},
	YAML:            {[]string{"", "a: !secret b\n---\n- c"}, []string{"a: 1\nb\nc: 2", "a: *b", "a:\n\tb: 1"}},
	TOML:            {[]string{"", "[a]\nb = 'c'\n[[d]]\ne = [1]"}, []string{"a = b", "[a", "a = 1\na = 2"}},
	XML: {
		[]string{`<?xml version="1.1" encoding="latin1"?><a/>`, `<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>`, "<a/><b/>"},
		[]string{"<a>", "<a></b>", "<a>b & c</a>", `<?xml version="1.1"?><a b=c/>`},
	},
	GoTemplate: {[]string{"{{ .a | anything }}"}, []string{"{{ .a-b }}", "{{ end }}", "{{ $a }}"}},
	Shell:      {[]string{"a | b && c"}, []string{"if a; then b"}},
	CIDR:       {[]string{"10.0.0.1/8", "::/0"}, []string{"10.0.0.1", "10.0.0.0/33"}},
	Quantity:   {[]string{"1", "512Mi", "1e3"}, []string{"", "1GB", "1e99999999"}},
}

func TestParse(t *testing.T) {
	for _, format := range Formats() {
		if len(samples[format].bad) == 0 || format.Title() == "" {
			t.Errorf("%s lacks samples or a title", format)
		}
		for _, text := range samples[format].good {
			if err := Parse(format, text); err != nil {
				t.Errorf("%s refuses %q: %v", format, text, err)
			}
		}
		for _, text := range samples[format].bad {
			if Parse(format, text) == nil {
				t.Errorf("%s takes %q", format, text)
			}
		}
	}
	if Parse("cobol", "") == nil {
		t.Error("an unknown format takes text")
	}
}

func TestAFaultNamesItsLine(t *testing.T) {
	for format, text := range map[Format]string{
		JSON: "{\n\"a\": b\n}", YAML: "a: 1\nb: c: d", TOML: "a = 1\nb = c", XML: "<a>\n</b>",
		GoTemplate: "\n{{ end }}",
	} {
		if fault := new(LineError); !errors.As(Parse(format, text), &fault) || fault.Line != 2 {
			t.Errorf("%s: got %v, want line 2", format, fault)
		}
	}
}

func TestTextThatWouldTakeLongIsLeftUnread(t *testing.T) {
	for format, text := range map[Format]string{
		PromQL: strings.Repeat("(", 1<<20), TOML: "a = " + strings.Repeat("[\n", 1<<20),
	} {
		if err := Parse(format, text); err != nil {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.good[0])
		f.Add(sample.bad[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range Formats() {
			if err := Parse(format, text); err != nil && err.Error() == "" {
				t.Errorf("%s gives no reason", format)
			}
			if Parse(format, text) == nil && ParseFile(format, text) != nil && !strings.HasPrefix(text, "\ufeff") {
				t.Errorf("%s is stricter for a file", format)
			}
		}
		CheckRuleGroups(object.FirstDocument([]byte(withRule(text))).Get("groups"))
	})
}
