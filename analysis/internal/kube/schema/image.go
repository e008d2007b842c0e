package schema

import (
	// A digest parses only if its hash is linked in.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/distribution/reference"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// ImageFlaw is the likely origin of an image reference that does not parse.
type ImageFlaw int

// The flaws.
const (
	// Malformed is a slip in what was written.
	Malformed ImageFlaw = iota
	// Blank is a part that a template had no value for.
	Blank
	// Token is a word that looks as if a script replaces it.
	Token
)

var (
	// filledIn matches what is never meant as it stands: a variable, a template, or a package that ko builds.
	filledIn = regexp.MustCompile(`\$|\{\{|^ko://`)
	blank    = regexp.MustCompile(`<no value>|<nil>|%!|^\s*$|^[:/@]|[:/@]$|:@|/:`)
	token    = regexp.MustCompile(`(^|/)[A-Z][A-Z0-9_.-]*($|[:/@])|[:@][A-Z_]+$|<[^<>]+>|\{.+\}|\[\w+\]|` +
		`__\w+__|%\w+%|@\w+@|^_$|(?i:placeholder|replace|changeme)`)
)

// CheckImage says why the kubelet cannot parse an image reference, as a clause. That is empty if it can,
// or if the reference is unknown.
func CheckImage(n object.Node) (string, ImageFlaw) {
	text := n.Str()
	if text == "" || !n.Known() || filledIn.MatchString(text) {
		return "", Malformed
	}
	if _, err := reference.ParseNormalizedNamed(text); err == nil {
		return "", Malformed
	}
	switch reason := imageReason(text); {
	case blank.MatchString(text):
		return reason, Blank
	case token.MatchString(text):
		return reason, Token
	default:
		return reason, Malformed
	}
}

func imageReason(text string) string {
	name := object.ParseImage(text)
	_, nameErr := reference.ParseNormalizedNamed(name.Repository)
	tagged, _, pinned := strings.Cut(text, "@")
	switch _, tagErr := reference.ParseNormalizedNamed(tagged); {
	case strings.Contains(text, "<no value>"), strings.Contains(text, "<nil>"):
		return "a template had no value for a part of it"
	case strings.Contains(text, "%!"):
		return "a template printed a value of the wrong type into it"
	case strings.ContainsFunc(text, unicode.IsSpace):
		return "it has white space in it"
	case strings.Contains(text, "://"):
		return "it starts with a scheme"
	case nameErr != nil && name.Repository != strings.ToLower(name.Repository):
		return "its name must be in lower case"
	case nameErr != nil:
		return "its name is not of the form `registry/path`"
	case strings.Contains(path.Base(name.Repository), ":"):
		return "it has two tags"
	case strings.HasSuffix(tagged, ":"):
		return "its tag is empty"
	case tagErr == nil && pinned:
		return "its digest is not `sha256:` and 64 hexadecimal digits"
	}
	return "a tag has at most 128 letters, digits, dots, dashes and underscores, and starts with no dot or dash"
}
