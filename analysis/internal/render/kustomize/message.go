package kustomize

import (
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

var (
	// wrapping matches the steps that lead to an error.
	wrapping = regexp.MustCompile(`(?s)^.*(?:recursed (?:accumulation of|merging from) path '[^']*'|` +
		`accumulating resources(?: from '[^']*')?|accumulation err=)[:']? *`)
	// quotedContent matches where the library quotes a patch, a generator or an object,
	// any of which can hold a secret.
	quotedContent = regexp.MustCompile("(?s)" + strings.Join([]string{
		"trouble configuring builtin \\w+ with config: `.*`: ",
		` in object .*`,
		` in(?:\n|\\n).*`,
		`(?: from)? ?\[patch: .*`,
		`loading KV pairs: `,
		`literal sources \[.*\]: `,
		`map\[string\]interface \{\}\(nil\): `,
		`merging from generator &?\{.*\}: `,
		`(?:\n|\\n)?node contents:.*`,
		`merging resources from '[^']*': `,
		`: no matches for Id .*`,
	}, "|"))
	quotedValue = regexp.MustCompile(`(?s)(invalid literal source|invalid utf8 bytes|` +
		`cannot unmarshal !!\w+|wrong node kind|testing value \S+ failed).*`)
	// servedName matches the suffix that view.serve gives a file's name.
	servedName = regexp.MustCompile(`#\d+\b`)
)

// rewordings are applied to the library's message, in order.
var rewordings = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	// These remove what could be secret.
	{quotedContent, ""},
	{quotedValue, "$1"},
	{regexp.MustCompile(`line \[[\d ]*\]`), "a line"},
	// These remove the library's second try at a path, the names that only the view has, and escapes.
	{regexp.MustCompile(`'?: must build at directory.*|: read \S+: file does not exist`), ""},
	{servedName, ""},
	{regexp.MustCompile(`(['" ])/\d+/`), "$1"},
	{regexp.MustCompile(`\\`), ""},
	// These write the id of an object as "Kind/name".
	{regexp.MustCompile(`(\w+)\.[\w\[\]]+\.[\w.\[\]-]+/([\w.:${}-]+)\.([\w-]+|\[noNs\])`), "$1/$2"},
	{regexp.MustCompile(`\.\[noVer\]\.\[noGrp\]`), ""},
	{regexp.MustCompile(`id resid\.ResId\{.*Kind:"(\w*)".*Name:"([^"]*)".*\}`), "$1/$2"},
}

// namingObjects puts a name where the library prints a whole object, as JSON.
func namingObjects(message string) string {
	before, _, found := strings.Cut(message, `{"`)
	if !found {
		return message
	}
	var printed json.RawMessage
	if json.NewDecoder(strings.NewReader(message[len(before):])).Decode(&printed) != nil {
		return before
	}
	content := object.WrapJSON(printed)
	name := path.Join(content.Get("kind").Str(), content.Get("metadata", "name").Scalar())
	return before + name + namingObjects(message[len(before)+len(printed):])
}

// plainStop words the library's error for a reader of the repository.
func (b *build) plainStop(err error) *unit.Stop {
	if stop, ok := errors.AsType[*unit.Stop](err); ok {
		return stop
	}
	message := namingObjects(wrapping.ReplaceAllString(err.Error(), ""))
	for _, rewording := range rewordings {
		message = rewording.pattern.ReplaceAllString(message, rewording.replacement)
	}
	if strings.Count(message, `"`)%2 == 1 {
		message = strings.TrimRight(message, `"`)
	}
	return unit.Failed("%s", strings.Join(strings.Fields(message), " "))
}
