package schema

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// syntax is a kind of text, with the words that describe it.
type syntax struct {
	wanted string
	valid  func(string) bool
}

func matching(pattern string) func(string) bool { return regexp.MustCompile(pattern).MatchString }

func passes(validate func(string) []string) func(string) bool {
	return func(text string) bool { return len(validate(text)) == 0 }
}

var (
	dnsLabel    = syntax{"at most 63 lower-case letters, digits and inner hyphens", passes(validation.IsDNS1123Label)}
	serviceName = syntax{dnsLabel.wanted + ", starting with a letter", passes(validation.IsDNS1035Label)}
	dnsName     = syntax{
		"at most 253 lower-case letters, digits, inner hyphens and dots",
		passes(validation.IsDNS1123Subdomain),
	}
	labelKey = syntax{
		"at most 63 letters, digits and inner `-`, `_` or `.`, after an optional domain and `/`",
		passes(validation.IsQualifiedName),
	}
	labelValue = syntax{"at most 63 letters, digits and inner `-`, `_` or `.`", passes(validation.IsValidLabelValue)}
	portName   = syntax{
		"at most 15 lower-case letters, digits and inner hyphens, with a letter among them",
		passes(validation.IsValidPortName),
	}
	dataKey      = syntax{"letters, digits, `-`, `_` and `.`", passes(validation.IsConfigMapKey)}
	envName      = syntax{"printable ASCII without `=`", passes(validation.IsRelaxedEnvVarName)}
	headerName   = syntax{"letters, digits and hyphens", passes(validation.IsHTTPHeaderName)}
	ipAddress    = syntax{"an IP address", func(text string) bool { return netutils.ParseIPSloppy(text) != nil }}
	absolutePath = syntax{"a path that starts with `/`", path.IsAbs}
	noBackstep   = syntax{"a path without `..`", func(text string) bool {
		return !slices.Contains(strings.Split(text, "/"), "..")
	}}
	relativePath = syntax{"a relative path without `..`", func(text string) bool {
		return !path.IsAbs(text) && noBackstep.valid(text)
	}}
	pathSegment = syntax{"a name without `/` or `%`", func(text string) bool {
		return text != "." && text != ".." && !strings.ContainsAny(text, "/%")
	}}
	addressRange = syntax{"a range such as `10.0.0.0/8`", func(text string) bool {
		_, _, err := netutils.ParseCIDRSloppy(strings.TrimSpace(text))
		return err == nil
	}}
	hostName = syntax{"a lower-case host name with no scheme, port or path", func(text string) bool {
		return dnsName.valid(strings.TrimPrefix(text, "*."))
	}}
)

// value checks a field's text.
func (s syntax) value(c *checker, n object.Node) {
	if !s.valid(n.Scalar()) {
		c.add(Fault{At: n, Code: "syntax", Text: "must be " + s.wanted + ", and " + Quote(n) + " is not"})
	}
}

// keys checks a map's keys.
func (s syntax) keys(c *checker, n object.Node) {
	for key, field := range n.Fields() {
		if !s.valid(key) && !object.HasPlaceholder(key) {
			text := "is no valid key: a key must be " + s.wanted
			c.faults = append(c.faults, Fault{At: field, Code: "key", Text: text})
		}
	}
}

func labels(c *checker, n object.Node) {
	labelKey.keys(c, n)
	for _, value := range n.Fields() {
		labelValue.value(c, value)
	}
}

// port checks a port's number or name.
func port(c *checker, n object.Node) {
	text, named := n.Value.(string)
	if number, err := strconv.ParseInt(text, 10, 32); err == nil {
		complaint := "is read as a port's name, since " + Quote(n) + " is in quotes"
		c.add(Fault{At: n, Code: "syntax", Text: complaint, Value: number})
	} else if named {
		portName.value(c, n)
	}
	portNumber(c, n)
}

var percentage = regexp.MustCompile(`^\d+%$`)

// countOrPercent checks a field that takes 2 or "25%".
func countOrPercent(c *checker, n object.Node) {
	notNegative(c, n)
	if text, is := n.Value.(string); is && !percentage.MatchString(text) {
		complaint := "must be a number or a percentage, and " + Quote(n) + " is a string"
		fault := Fault{At: n, Code: "syntax", Text: complaint}
		if number, err := strconv.ParseInt(text, 10, 32); err == nil {
			fault.Value = number
		}
		c.add(fault)
	}
}

// countOrShare is countOrPercent for a part of a whole.
func countOrShare(c *checker, n object.Node) {
	countOrPercent(c, n)
	percent, err := strconv.Atoi(strings.TrimSuffix(n.Str(), "%"))
	if err == nil && percent > 100 && percentage.MatchString(n.Str()) {
		c.fail(n, "must be at most 100%%, not %s", Quote(n))
	}
}
