package validity

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/kube/embedded"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/delivery"
)

// fileChecker parses the files, and the other JSON and YAML, that the changed fields of objects hold.
type fileChecker struct {
	pass *rules.Pass
	// oldTexts holds the texts of the changed objects at base, so that one which only moves is not new.
	oldTexts func() map[string]bool
}

func newFileChecker(pass *rules.Pass) fileChecker {
	return fileChecker{pass, sync.OnceValue(func() map[string]bool {
		texts := map[string]bool{}
		for _, change := range pass.Changes {
			change.Before.Root().Walk(func(field object.Node) bool {
				texts[textOf(field)] = true
				return true
			})
		}
		return texts
	})}
}

func (c fileChecker) check(change model.Change) {
	if change.After.Encrypted() {
		return
	}
	fields := change.Fields
	if change.Before == nil {
		fields = []object.Path{nil}
	}
	for _, changed := range fields {
		change.After.Root().At(changed).Walk(func(field object.Node) bool {
			if text := textOf(field); strings.ContainsAny(text, "\n{[") || text != "" && isDataKey(field) {
				c.checkText(field, textOf(change.Before.Root().At(field.Path())), text)
			}
			return true
		})
	}
}

func isDataKey(field object.Node) bool {
	o := field.Object
	if !o.Is("", "ConfigMap") && !o.Is("", "Secret") {
		return false
	}
	path := field.Path()
	return len(path) == 2 && (path[0].Key == "data" || path[0].Key == "stringData")
}

func textOf(field object.Node) string {
	if field.Str() == "" || !field.Object.Is("", "Secret") || !isDataKey(field) || field.Path()[0].Key != "data" {
		return field.Str()
	}
	plain, err := base64.StdEncoding.DecodeString(field.Str())
	if err != nil {
		// The rule schema-invalid reports that.
		return ""
	}
	return string(plain)
}

// prose matches the keys of text for people, whose lines can look like YAML.
var prose = regexp.MustCompile(`(?i)(description|summary|message|notes?|comment)$`)

// formatOf is the format that a field's name or its old text shows, or "".
func formatOf(field object.Node, old, text string) embedded.Format {
	name, path := field.Key(), field.Path()
	if format := embedded.ByName(name); format != "" {
		// Such a key can also hold a fragment, or the path of the file.
		isWhole := embedded.Resembles(format, text) || format == embedded.YAML && isDataKey(field)
		if isWhole || old != "" && embedded.Resembles(format, old) && strings.Contains(text, "\n") {
			return format
		}
		return ""
	}
	if format := embedded.ByText(name, old); format != "" && !prose.MatchString(name) {
		if embedded.Resembles(format, text) {
			return format
		}
		return ""
	}
	if name == "value" {
		name = field.Object.Root().At(path[:len(path)-1]).Get("name").Str()
	}
	isAnnotation := len(path) > 1 && path[len(path)-2].Key == "annotations"
	if (isAnnotation || strings.HasSuffix(strings.ToLower(name), "json")) && embedded.StartsAsJSON(text) {
		return embedded.JSON
	}
	return ""
}

func (c fileChecker) checkText(field object.Node, old, text string) {
	o, format := field.Object, formatOf(field, old, text)
	if slices.ContainsFunc(o.Random, field.Path().HasPrefix) {
		return
	}
	if o.Kind == "ConfigMap" && isDataKey(field) {
		checkRuleFile(c.pass, field)
	}
	if format == "" || embedded.HasLenientReader(field.Key()) {
		return
	}
	if embedded.TooLong(format, text) {
		c.pass.Note(fmt.Sprintf("%s in `%s` is too long to parse.", schema.Name(field.Path()), o.ID))
	}
	err := embedded.ParseFile(format, text)
	if err == nil || embedded.ParseFile(format, old) != nil || c.oldTexts()[text] {
		return
	}
	isNew := strings.TrimSpace(old) == ""
	// Comments show a dialect, and only the old text could show that it is one that we read.
	if isNew && (format == embedded.JSON && embedded.HasComments(text) || delivery.Vendors(o) && !c.wrote(text, err)) {
		return
	}
	name, fails := schema.Name(field.Path()), "no longer parses"
	if isDataKey(field) {
		name = "`" + field.Key() + "`"
	}
	if isNew {
		fails = "does not parse"
	}
	problem := model.Problem{
		Severity: model.Warning, At: model.Field(field),
		Message: fmt.Sprintf("%s in `%s` %s as %s, so what reads it will fail%s.",
			name, o.ID, fails, format.Title(), reasonOf(field, err)),
	}
	// Many readers of JSON allow more, and inline text can be meant for a further tool.
	if !isNew && embedded.ByName(field.Key()) == embedded.YAML && !embedded.IsTemplate(text) && c.isChangedFile(text) {
		problem.Severity = model.Error
	}
	reportText(c.pass, o, problem)
}

// quotedWord matches what a parser quotes of the text, which could be a password.
var quotedWord = regexp.MustCompile(`'\S{4,}'|"\S{4,}"`)

func reasonOf(field object.Node, err error) string {
	if !credential.InField(field) {
		return ": " + quotedWord.ReplaceAllString(err.Error(), "…")
	}
	if fault := new(embedded.LineError); errors.As(err, &fault) {
		return fmt.Sprintf(" at line %d", fault.Line)
	}
	return ""
}

// wrote reports whether a changed file has one of the lines around a fault. If not, the file is a vendor's own,
// which its program is known to read.
func (c fileChecker) wrote(text string, err error) bool {
	const shortestDistinctLine = 6
	lines := strings.Split(text, "\n")
	if fault := new(embedded.LineError); errors.As(err, &fault) {
		lines = lines[min(max(fault.Line-2, 0), len(lines)):min(fault.Line+1, len(lines))]
	}
	return c.anyChangedFile(func(content []byte) bool {
		return slices.ContainsFunc(lines[:min(len(lines), 3)], func(line string) bool {
			line = strings.TrimSpace(line)
			return len(line) >= shortestDistinctLine && bytes.Contains(content, []byte(line))
		})
	})
}

func (c fileChecker) isChangedFile(text string) bool {
	text = strings.TrimSpace(text)
	return c.anyChangedFile(func(content []byte) bool { return string(bytes.TrimSpace(content)) == text })
}

func (c fileChecker) anyChangedFile(matches func(content []byte) bool) bool {
	return slices.ContainsFunc(c.pass.Files, func(file string) bool {
		return matches(c.pass.Head.Tree().Content(file))
	})
}
