package scan

import (
	"slices"
	"testing"
)

func TestKeysOfYAML(t *testing.T) {
	text := "\ufeff---\r\nx-base: &base\r\n  a: 1\r\n\"image\":\r\n    tag: [1\r\n" +
		"      deep: 1\r\n    pull-policy: a\r\n" +
		"env:\r\n  - name: a\r\n    value: b\r\n# note: c\r\n"
	want := []string{"env", "image", "image.pull-policy", "image.tag"}
	if got := keysOfYAML([]byte(text)).Names; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzKeysOfYAML(f *testing.F) {
	f.Add("a:\n  b: 1\n- c\n")
	f.Fuzz(func(t *testing.T, text string) {
		keys := Keys(keysOfYAML([]byte(text)).Names)
		if known, all := keys.Known(keys); known != all || all != len(keys) {
			t.Errorf("of its own %d keys, it knows %d of %d", len(keys), known, all)
		}
	})
}
