package kyverno

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

func FuzzWildcard(f *testing.F) {
	f.Add("a*b?*", "aXbbY")
	f.Add("*:*", "nginx")
	f.Add("?*", "")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		quoted := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
		same, err := regexp.Compile("(?s)^" + quoted + "$")
		if err == nil && utf8.ValidString(text) && same.MatchString(text) != wildcard(pattern, text) {
			t.Errorf("%q on %q gives %v", pattern, text, wildcard(pattern, text))
		}
	})
}

// A text with no variable stays as it is, and any text matches itself as a pattern.
func FuzzPolicyText(f *testing.F) {
	for _, seed := range []string{
		"{{ request.name }}-{{ a.\"{{ b }}\" }}", `\{{ a }}`, ">=1Gi & 1!-3 | !a*", "1e999999999",
	} {
		f.Add(seed)
	}
	o := admission.Rewritten(&object.Object{}, map[string]any{})
	f.Fuzz(func(t *testing.T, text string) {
		filled, err := newScope(&admission.Request{Object: o}, nil).fill(text)
		if !strings.Contains(text, "{{") && err == nil && filled != text {
			t.Errorf("%q became %q", text, filled)
		}
		matchScalar(text, int64(1))
		namesKind([]string{text}, o)
		if !matchScalar(text, text) {
			t.Errorf("%q does not match itself", text)
		}
	})
}
