package helmfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

const secretMark = "SECRET_"

var secretsStandIn = unit.StandIn{
	Reason: "its secrets are neither decrypted nor fetched, so their values are unknown",
	Remedy: "To have all of it checked, let the chart name a Secret that is made elsewhere.",
}

// secretFor is a placeholder that changes when a reference or a ciphertext does. Neither is a secret itself.
func secretFor(source string) string {
	sum := sha256.Sum256([]byte(source))
	return fmt.Sprintf("<%s%X>", secretMark, sum[:4])
}

var placeholder = regexp.MustCompile(secretMark + `([0-9A-F]{8}|VALUE)(>|\\+u003e)`)

// holdsSecret reports whether JSON has such a placeholder, as it is or in base64.
func holdsSecret(encoded []byte) bool {
	start := base64.StdEncoding.EncodeToString([]byte("<" + secretMark)[:6])
	return placeholder.Match(encoded) || bytes.Contains(encoded, []byte(start))
}

// reference is how the library vals names a value in a secret store.
var reference = regexp.MustCompile(`\b(secret)?ref\+[a-z0-9]+://[^\s"'+,\]}\\]*\+?`)

// hideReferences puts placeholders in place of the references that are not in comments.
func hideReferences(content string) string {
	if !strings.Contains(content, "ref+") {
		return content
	}
	var hidden strings.Builder
	for line := range strings.Lines(content) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			line = reference.ReplaceAllStringFunc(line, secretFor)
		}
		hidden.WriteString(line)
	}
	return hidden.String()
}

// secretValues returns the keys of a file under secrets, with placeholders for all that is or may be a secret.
func (s *scope) secretValues(file string) (map[string]any, error) {
	content, err := s.read(file)
	if err != nil {
		return nil, err
	}
	values, err := wholeFile(file, content).values(s.legacy)
	if err != nil && isTemplate(file) {
		return nil, notInGit{unit.Skipped("the secrets in `%s` are a template, which is not read", file)}
	}
	_, encrypted := values["sops"]
	delete(values, "sops")
	return withStrings(values, func(value string) string {
		switch {
		case strings.HasPrefix(value, "ENC["), reference.MatchString(value):
			return secretFor(value)
		case encrypted:
			return value
		}
		return "<" + secretMark + "VALUE>"
	}).(map[string]any), err
}

// withStrings returns a copy of a value in which each string has been replaced.
func withStrings(value any, replace func(string) string) any {
	switch value := value.(type) {
	case string:
		return replace(value)
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = withStrings(field, replace)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withStrings(item, replace)
		}
		return items
	}
	return value
}
