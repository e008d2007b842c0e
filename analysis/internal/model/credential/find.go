package credential

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Span is the place of a credential in a text, from Start up to End.
type Span struct {
	Start, End int
	// Sure is set when nothing but a credential stands there, so that a copy of it is one too.
	Sure bool
}

// Find lists, in order and without overlap, the credentials that a text shows by their key or their shape.
// The text can be YAML, JSON, a settings file, a command line or a message, and need not parse.
func Find(text string) []Span {
	spans := slices.Concat(byKey(text), byFlag(text), byPattern(text), byShape(text))
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var apart []Span
	for _, span := range spans {
		if last := len(apart) - 1; last >= 0 && span.Start < apart[last].End {
			apart[last].End = max(apart[last].End, span.End)
		} else {
			apart = append(apart, span)
		}
	}
	return apart
}

func byKey(text string) (spans []Span) {
	for setting := range Settings(text, func(key string) bool { return strengthOf(key) != unrelated }) {
		value := text[setting.Start:setting.End]
		if Under(setting.Key, value) {
			spans = append(spans, Span{setting.Start, setting.End, strengthOf(setting.Key) == strong})
		} else if strings.ContainsAny(value, ":=") && !isReference(value) {
			// A connection string or a block of settings can hold one further in.
			spans = append(spans, within(value, setting.Start)...)
		}
	}
	return spans
}

// within looks one level into a value, which is as far as settings nest in practice.
func within(value string, offset int) (spans []Span) {
	for setting := range Settings(value, IsSure) {
		if Under(setting.Key, value[setting.Start:setting.End]) {
			spans = append(spans, Span{offset + setting.Start, offset + setting.End, true})
		}
	}
	return spans
}

var flagWithValue = regexp.MustCompile(`(--[\w-]+)["',]*(?: +|\s+- )["']?([^\s"'-][^\s"']*)`)

// byFlag finds the value that follows a flag, on a command line or in a list of arguments.
func byFlag(text string) (spans []Span) {
	if !strings.Contains(text, "--") {
		return nil
	}
	for _, match := range flagWithValue.FindAllStringSubmatchIndex(text, -1) {
		if Surely(text[match[2]:match[3]], text[match[4]:match[5]]) {
			spans = append(spans, Span{match[4], match[5], true})
		}
	}
	return spans
}

// InArguments lists the credentials that only the whole of a command shows, when its words are a list's items.
func InArguments(words []string) (found []string) {
	command := strings.Join(words, " ")
	for _, span := range byPattern(command) {
		found = append(found, command[span.Start:span.End])
	}
	return found
}

// mysqlPassword matches the password that the clients of MySQL take with no space after the flag.
var mysqlPassword = regexp.MustCompile(`(?s)(?:mysql|mariadb)[\w-]*["',]*\s.{0,200}?[\s"']-p["']?([^\s"',\]]{4,})`)

// patterns find a credential as their last group. To save time, each runs only on text that holds its mark.
var patterns = []struct {
	mark    string
	pattern *regexp.Regexp
}{
	{"://", regexp.MustCompile(`://[^/:@\s]*:([^\s"'/]+|[^\s"'@/]*[^\s"'@/\d][^\s"'@/]*/[^\s"'@]*)@`)},
	{"://", tokenInAddress},
	{"https://", regexp.MustCompile(`https://([A-Za-z_]*\d\w*\d\w*)@`)},
	{"jdbc:oracle:", regexp.MustCompile(`jdbc:oracle:\w+:\w+/([^\s"'@]+)@`)},
	{"requirepass ", regexp.MustCompile(`(?m)^\s*requirepass +["']?([^\s"']+)`)},
	{"mysql", mysqlPassword},
	{"mariadb", mysqlPassword},
	{"redis-cli", regexp.MustCompile(`redis-cli\b[^\n;|&]{0,200}? -a +["']?([^\s"']+)`)},
	{"curl ", regexp.MustCompile(`curl [^\n;|&]{0,200}?(?:-u|--user) +["']?[^\s"':]+:([^\s"']+)`)},
	{"@tcp(", regexp.MustCompile(`\w:([^\s"':]+)@tcp\(`)},
	{"PRIVATE KEY", regexp.MustCompile(`PRIVATE KEY(?: BLOCK)?-----\s*((?:[^-]|-[^-])*[^-\s])`)},
	{"Bearer ", regexp.MustCompile(`Bearer ([\w.~+/=-]{12,})`)},
	{"Basic ", regexp.MustCompile(`Basic ([A-Za-z0-9+/]{12,}=*)(?:["'\s]|$)`)},
	{"gh", regexp.MustCompile(`\b(gh[pousr]_\w{20,})`)},
	{"github_pat_", regexp.MustCompile(`(github_pat_\w{20,})`)},
	{"glpat-", regexp.MustCompile(`(glpat-[\w-]{16,})`)},
	{"xox", regexp.MustCompile(`\b(xox[abpr]-[\w-]{16,})`)},
	{"AGE-SECRET-KEY-", regexp.MustCompile(`(AGE-SECRET-KEY-\w+)`)},
}

func byPattern(text string) (spans []Span) {
	for _, p := range patterns {
		if !strings.Contains(text, p.mark) {
			continue
		}
		for _, match := range p.pattern.FindAllStringSubmatchIndex(text, -1) {
			group := len(match) - 2
			for match[group] < 0 {
				group -= 2
			}
			if start, end := match[group], match[group+1]; !isReference(text[start:end]) {
				spans = append(spans, Span{start, end, true})
			}
		}
	}
	return spans
}

// byShape finds the words that only a generator makes. A hash or a tag has one case, and
// a certificate or a packed file is far longer than a token.
func byShape(text string) (spans []Span) {
	const shortest, shortestInside, longest = 12, 16, 200
	certificate := false
	for start, end := 0, 0; start < len(text); start = end + 1 {
		for end = start; end < len(text) && (isAlphanumeric(text[end]) || strings.IndexByte("+/_-", text[end]) >= 0); {
			end++
		}
		run := text[start:end]
		if run == "-----BEGIN" || run == "-----END" {
			certificate = run == "-----BEGIN"
		}
		if certificate || len(run) < shortest || len(run) > longest || !isMixed(run) {
			continue
		}
		for _, word := range randomWords(run) {
			if at := start + strings.Index(run, word); (word == run || len(word) >= shortestInside) && isMixed(word) {
				spans = append(spans, Span{Start: at, End: at + len(word)})
			}
		}
	}
	return spans
}

func isMixed(word string) bool { return word != strings.ToLower(word) && word != strings.ToUpper(word) }
