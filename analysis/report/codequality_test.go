package report

import (
	"strings"
	"testing"
)

func TestCodeQuality(t *testing.T) {
	for name, c := range map[string]struct {
		report *Report
		want   string
	}{
		"no findings are an empty list": {&Report{}, `[]`},
		"a whole file is its first line": {
			&Report{Findings: []Finding{{
				Rule: "a", Severity: Note, Fingerprint: "1", Message: "m",
				Location: Location{Path: "a b.yaml", Side: Head},
			}}},
			`[{"check_name": "a", "severity": "info", "fingerprint": "1", "description": "m",
			  "location": {"path": "a b.yaml", "lines": {"begin": 1, "end": 1}}}]`,
		},
		"both sides": {shopReport(), `[
			{"check_name": "dangling-reference", "severity": "minor", "fingerprint": "0a0a0a0a",
			 "description": "\u0060Secret/login\u0060 is gone. ` + removedLogin + `",
			 "location": {"path": "apps/shop/login.yaml", "lines": {"begin": 1, "end": 4}}},
			{"check_name": "schema-invalid", "severity": "critical", "fingerprint": "1b1b1b1b",
			 "description": "The API server will refuse \u0060always\u0060.",
			 "location": {"path": "values.yaml", "lines": {"begin": 5, "end": 5}}}]`},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			must(t, WriteCodeQuality(&out, c.report))
			wantJSON(t, out.String(), c.want)
		})
	}
}
