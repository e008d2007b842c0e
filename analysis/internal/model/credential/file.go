package credential

import (
	"encoding/base64"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	documentStart = regexp.MustCompile(`(?m)^---`)
	holdsSecret   = regexp.MustCompile(`(?m)^[\s-]*"?kind"?:\s*["']?` + secretKinds +
		`["']?,?\s*$|^secretGenerator:|stringData`)
	wholeSecret = regexp.MustCompile(`(?m)^kind:\s*["']?` + secretKinds + `["']?\s*(#.*)?$`)
	// secretInLine matches a line of JSON, or of YAML in flow style, that holds a Secret's values among other fields.
	secretInLine = regexp.MustCompile(`[{,]\s*["']?(stringData|data|literals)["']?\s*:`)
	kindInLine   = regexp.MustCompile(`["']?kind["']?\s*:\s*["']?` + secretKinds + `\b`)
	valuesStart  = regexp.MustCompile(`^[\s-]*"?(data|stringData|literals)"?:\s*(.*)`)
)

// SecretLines returns the numbers of the lines that hold a Secret's values. It goes by
// indentation, because the file that a finding points at may be one that does not parse.
func SecretLines(text string) map[int]bool {
	lines := map[int]bool{}
	for number, line := range secretLines(text) {
		if !strings.Contains(line, "{{") {
			lines[number] = true
		}
	}
	return lines
}

func secretLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 1
		for _, document := range documentStart.Split(text, -1) {
			if !mayHoldSecret(document) {
				number += strings.Count(document, "\n")
				continue
			}
			secret, named := holdsSecret.MatchString(document), kindInLine.MatchString(document)
			whole, cursor, margin := wholeSecret.MatchString(document), secretCursor{}, -1
			for line := range strings.Lines(document) {
				margin = marginAfter(margin, line)
				start := valuesStart.FindStringSubmatch(line)
				inValues := secret && (margin >= 0 || (start != nil && strings.TrimSpace(start[2]) != ""))
				inLine := (secret || named) && secretInLine.MatchString(line)
				inPrivateField := whole && cursor.holdsValue(line)
				if (inPrivateField || inValues || inLine) && !yield(number, line) {
					return
				}
				if start != nil && margin < 0 {
					margin = len(line) - len(strings.TrimLeft(line, " \t"))
				}
				number += strings.Count(line, "\n")
			}
		}
	}
}

var secretMarks = []string{"kind: se", "kind: Sec", "Secret", "secretGenerator", "stringData"}

// mayHoldSecret is a cheap test that keeps the regular expressions off most documents,
// above all off CustomResourceDefinitions, which only describe Secrets.
func mayHoldSecret(document string) bool {
	if strings.Contains(document, "\nkind: CustomResourceDefinition") {
		return false
	}
	return slices.ContainsFunc(secretMarks, func(mark string) bool { return strings.Contains(document, mark) })
}

// marginAfter returns the indent of the key whose values a line belongs to, or -1 once they have ended.
func marginAfter(margin int, line string) int {
	text := strings.TrimLeft(line, " \t")
	if indent := len(line) - len(text); indent > margin || (indent == margin && strings.HasPrefix(text, "- ")) {
		return margin
	}
	if text = strings.TrimSpace(text); text == "" || text[0] == '#' || strings.HasPrefix(text, "{{") {
		return margin
	}
	return -1
}

// InFile lists the distinctive secrets that a file spells out: the values of its Secrets,
// and those under the keys that take nothing else.
func InFile(text string) []string {
	var found []string
	for _, line := range secretLines(text) {
		found = append(found, InSecretLine(line)...)
	}
	for setting := range Settings(text, IsSure) {
		if value := text[setting.Start:setting.End]; Distinctive(value) && !strings.ContainsAny(value, " \n") {
			found = append(found, value)
		}
	}
	slices.Sort(found)
	return withoutDummies(slices.Compact(found))
}

// InSecretLine lists what is distinctive in a line of a Secret's values, or of a file that a Secret is made from.
func InSecretLine(line string) []string {
	line = strings.Trim(line, " \t\r\n-")
	var values []string
	for setting := range Settings(line, func(string) bool { return true }) {
		values = append(values, line[setting.Start:setting.End])
	}
	if key, value, isSet := strings.Cut(strings.Trim(line, `"'`), "="); isSet && !strings.ContainsAny(key, " :") {
		values = append(values, value)
	} else if len(values) == 0 && !strings.HasSuffix(line, ":") {
		values = append(values, line)
	}
	var found []string
	for _, value := range values {
		if plain, err := base64.StdEncoding.DecodeString(value); err == nil && utf8.Valid(plain) {
			found = append(found, Parts(string(plain))...)
		}
		found = append(found, Parts(value)...)
		// A value that YAML took for syntax, or that has a comment beside it, is still one of its words.
		for word := range strings.FieldsSeq(value) {
			word = strings.Trim(word, `*&:,"'[]{}`)
			if word != value && Distinctive(word) && !strings.ContainsAny(word, "=(") {
				found = append(found, word)
			}
		}
	}
	return found
}

// Parts lists what is distinctive in a secret value: the whole, and the credentials inside it.
func Parts(value string) (parts []string) {
	if value = strings.TrimSpace(value); Distinctive(value) {
		parts = append(parts, value)
	}
	for _, span := range Find(value) {
		if part := value[span.Start:span.End]; Distinctive(part) {
			parts = append(parts, part)
		}
	}
	return parts
}

var valueInAction = regexp.MustCompile(`\.(\w+)[\s|)}-]`)

// KeysForSecrets lists the last keys of the values that a template puts into a Secret.
func KeysForSecrets(template string) (keys []string) {
	for _, line := range secretLines(template) {
		if _, action, found := strings.Cut(line, "{{"); found {
			for _, match := range valueInAction.FindAllStringSubmatch(action, -1) {
				keys = append(keys, match[1])
			}
		}
	}
	return keys
}

// secretCursor follows a Secret's document down to the fields of its metadata.
type secretCursor struct {
	field, metadataField string
	metadataIndent       int
}

// holdsValue moves to the next line, and reports whether that has a value outside the public fields.
func (c *secretCursor) holdsValue(line string) bool {
	text := strings.TrimSpace(line)
	if text == "" || text[0] == '#' || strings.HasPrefix(text, "{{") {
		return false
	}
	key, value, isField := strings.Cut(text, ":")
	key = strings.Trim(key, `"'`)
	opensBlock := isField && strings.TrimSpace(value) == ""
	switch indent := len(line) - len(strings.TrimLeft(line, " \t")); {
	case indent == 0:
		*c = secretCursor{field: key}
		return !opensBlock && !slices.Contains(publicFields, key)
	case c.field != "metadata":
		return c.field != "sops"
	case text[0] != '-' && (c.metadataField == "" || indent <= c.metadataIndent):
		c.metadataField, c.metadataIndent = key, indent
		return !opensBlock && !slices.Contains(publicMetadata, key)
	}
	return !slices.Contains(publicMetadata, c.metadataField)
}
