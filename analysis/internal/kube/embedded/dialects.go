package embedded

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
)

// ParseFile is Parse for a file whose reader is not known. That may take a lenient dialect of JSON, and may fill in
// variables and templates first, so a fault is returned only if none of that could mend it.
func ParseFile(format Format, text string) error {
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.TrimSpace(text) == "" || Parse(format, text) == nil || HasLogic(text) {
		return nil
	}
	text, printsLines := filledIn(text)
	if format != JSON {
		return Parse(format, text)
	}
	if HasComments(text) {
		text = keepingStrings(trailingComma, keepingStrings(comment, text))
	}
	// Lines that are printed into JSON bring their own commas.
	if printsLines || isJSONStream(text) {
		return nil
	}
	return Parse(JSON, text)
}

// HasLogic reports whether a file is a template that decides which of its lines are printed.
func HasLogic(text string) bool { return templateLogic.MatchString(text) }

// IsTemplate reports whether a file has a part that its reader may fill in.
func IsTemplate(text string) bool {
	filled, _ := filledIn(text)
	return filled != text || HasLogic(text)
}

var (
	// templateLogic matches the actions that decide which text is printed.
	templateLogic = regexp.MustCompile(`(?m)^[^"'\n]*(\{\{|\[\[ |<< )-?\s*((if|range|with|end|define)\b|[#/])|` +
		`^\s*\{\{|\{%[\s+-]|<%|^\s*%\{|^\s*#(if|foreach)\s*\(|<#|<\?php`)
	// blank matches what stands for a value: an action, or a variable as shells, Spring, Python and others write it.
	blank = regexp.MustCompile(`\{\{\{[^{}]*\}\}\}|\$?\{\{(?:[^{}]|"[^"\n]*"|\x60[^\x60]*\x60)*?\}\}|` +
		`\[\[ [^\[\]\n]* \]\]|<< [^<>\n]* >>|[$#%]\{(?:[^{}\n]|\{[^{}\n]*\})*\}|` +
		`\$\([^()\n]*\)|\$[A-Za-z_]\w*|%[A-Za-z_][\w.:()?-]*%|@[A-Za-z_][\w.-]*@|__[A-Z]\w*__|` +
		`<path:[^<>\n]+>|<[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+>|\(random\)|\{[A-Za-z_]\w*\}`)
	// alertAction matches an action that Prometheus fills in only after it has parsed the file.
	alertAction = regexp.MustCompile(`^\{\{[^{]*\$(labels|value)\b[^}]*\}\}$`)
)

// filledIn puts a digit in place of each blank, which is valid both as a value and inside a string. It keeps the lines.
func filledIn(text string) (_ string, printsLines bool) {
	const mark = "\x00"
	var filled strings.Builder
	for line := range strings.Lines(blank.ReplaceAllStringFunc(text, func(match string) string {
		if alertAction.MatchString(match) {
			return match
		}
		return mark + strings.Repeat("\n", strings.Count(match, "\n"))
	})) {
		// A blank that has a line to itself can stand for any number of lines.
		if strings.Contains(line, mark) && strings.Trim(line, mark+" \t\r\n,") == "" {
			line, printsLines = "\n", true
		}
		filled.WriteString(strings.ReplaceAll(line, mark, "1"))
	}
	return filled.String(), printsLines
}

const jsonString = `"(?:[^"\\\n]|\\.)*"?`

var (
	comment       = regexp.MustCompile(jsonString + `|//.*|#.*|(?s:/\*.*?(?:\*/|\z))`)
	trailingComma = regexp.MustCompile(jsonString + `|,\s*[\]}]`)
)

// HasComments reports whether JSON has a comment, which shows that its reader takes more than JSON.
func HasComments(text string) bool { return keepingStrings(comment, text) != text }

// keepingStrings takes out what a pattern matches outside strings, but for line ends and a closing bracket.
func keepingStrings(pattern *regexp.Regexp, text string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		switch match[0] {
		case '"':
			return match
		case ',':
			return match[1:]
		}
		return strings.Repeat("\n", strings.Count(match, "\n"))
	})
}

// isJSONStream reports whether the text is values that follow each other, as in JSON lines.
func isJSONStream(text string) bool {
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}
