package helm

import (
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// draw holds stand-ins for the functions whose two results could be alike by chance, or break the YAML by chance.
// With them, two draws always differ in the same places. No stand-in has a line break, so lines stay in place.
type draw map[string]string

var (
	firstDraw = draw{
		"now":         `(toDate "2006-01-02T15:04:05.999999999Z07:00" "2031-11-21T11:11:11.111111111Z")`,
		"randNumeric": `printf "%.[2]*[1]s" (repeat 256 "1")`,
		"randInt":     "min",
		"randAscii":   "randAlphaNum",
	}
	secondDraw = draw{
		"now":         `(toDate "2006-01-02T15:04:05.999999999Z07:00" "2042-12-22T22:22:22.222222222Z")`,
		"randNumeric": `printf "%.[2]*[1]s" (repeat 256 "2")`,
		"randInt":     "max",
		"randAscii":   "randAlphaNum",
	}
)

// chanceFunctions give another result on each call.
var chanceFunctions = []string{
	"now", "ago", "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randInt", "randBytes", "shuffle", "uuidv4",
	"htpasswd", "bcrypt", "encryptAES", "genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert",
	"genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

// call is the place where a template names a function.
type call struct {
	function string
	at       int
}

var chanceCalls contentMemo[[]call]

// callsOfChance lists, in order, a template's calls of chanceFunctions and of keys, whose order is random.
func callsOfChance(text string) []call {
	wanted := append([]string{"keys"}, chanceFunctions...)
	if !strings.Contains(text, "{{") || !slices.ContainsFunc(wanted, func(name string) bool { return strings.Contains(text, name) }) {
		return nil
	}
	// A template that does not parse is reported when it is run.
	calls, _ := chanceCalls.get([]byte(text), func([]byte) (calls []call, err error) {
		file, err := syntax.Parse(text)
		if err != nil {
			return nil, err
		}
		file.Walk(func(node parse.Node) {
			if name, is := node.(*parse.IdentifierNode); is && slices.Contains(wanted, name.Ident) {
				calls = append(calls, call{name.Ident, int(name.Pos)})
			}
		})
		slices.SortFunc(calls, func(a, b call) int { return a.at - b.at })
		return calls, nil
	})
	return calls
}

// pin returns a template with the draw's stand-ins, and with the result of keys sorted.
func (d draw) pin(text string) []byte {
	for _, c := range slices.Backward(callsOfChance(text)) {
		if standIn := d[c.function]; standIn != "" {
			text = text[:c.at] + standIn + text[c.at+len(c.function):]
		} else if c.function == "keys" {
			end := c.at + commandLength(text[c.at:])
			text = text[:end] + " | sortAlpha" + text[end:]
		}
	}
	return []byte(text)
}

var commandToken = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|[()|]|\\s-}}|}}")

// commandLength is the length of the command that code starts with.
func commandLength(code string) int {
	depth := 0
	for offset := 0; ; {
		span := commandToken.FindStringIndex(code[offset:])
		if span == nil {
			return len(code)
		}
		switch token := code[offset+span[0] : offset+span[1]]; {
		case token[0] == '"' || token[0] == '`':
		case token == "(":
			depth++
		case depth == 0:
			return offset + span[0]
		case token == ")":
			depth--
		}
		offset += span[1]
	}
}

var chanceInCode = regexp.MustCompile(`\{\{[^}]*\b(?:` + strings.Join(chanceFunctions, "|") + `)\b`)

// usesChance reports whether a template, or a value or file that tpl could run, calls one of chanceFunctions.
func (r *render) usesChance() bool {
	isChance := func(c call) bool { return c.function != "keys" }
	for _, t := range r.templates {
		if slices.ContainsFunc(callsOfChance(t.text), isChance) {
			return true
		}
	}
	for _, c := range charts(r.root) {
		for _, file := range c.Files {
			if !strings.HasSuffix(file.Name, ".md") && chanceInCode.Match(file.Data) {
				return true
			}
		}
	}
	return chanceInCode.MatchString(r.valuesCode)
}
