package object

import (
	"errors"
	"strings"
	"testing"
)

func TestAliasesAndNestingAreBounded(t *testing.T) {
	long := "a: &long " + strings.Repeat("x", 1<<16) + "\n"
	copies := func(n int) string { return "b: [" + strings.Repeat("*long,", n) + "]\n" }
	for name, c := range map[string]struct {
		text string
		want string
		line int
	}{
		"ordinary":            {text: "a: &labels {app: shop}\nb: {<<: *labels, tier: web}\nc: 'x && ls *labels'\n"},
		"under the limit":     {text: long + copies(20)},
		"one long string":     {long + copies(300), "aliasGrowth limit of 16 MiB", 2},
		"over many documents": {strings.Repeat("---\n"+long+copies(100), 3), "aliasGrowth limit of 16 MiB", 9},
		"deep":                {text: strings.Repeat("[", 256) + `"\"[["` + strings.Repeat("]", 256)},
		"too deep": {
			strings.Repeat("[", 257) + strings.Repeat("]", 257), "256, which is the nesting limit", 1,
		},
		"in itself": {"x: 1\n---\na: &a [*a]\n", "contains itself", 3},
	} {
		_, err := Documents([]byte(c.text))
		fault, _ := errors.AsType[*DecodeError](err)
		wrongFault := err != nil && (fault.Line != c.line || !strings.Contains(err.Error(), c.want))
		if wrongFault || (err == nil) != (c.want == "") {
			t.Errorf("%s: got %v, want %v at line %d", name, err, c.want, c.line)
		}
	}
}
