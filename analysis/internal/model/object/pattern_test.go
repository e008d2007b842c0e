package object

import (
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	root := WrapJSON([]byte(`{"a": [{"x": 1}, {"x": null}], "b": [{"x": 2, "c": {"x": 3}}], "d.e/f": {"x": 4}}`))
	for pattern, want := range map[string]string{
		"a|b[].x": "1 2", "b[].**.x": "2 3", "**.x": "1 2 3 4", `d\.e/f.x`: "4", "*.x": "4", "*[].x": "1 2", `a\`: "",
	} {
		var got []string
		for _, n := range root.Find(pattern) {
			got = append(got, n.Scalar())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}
