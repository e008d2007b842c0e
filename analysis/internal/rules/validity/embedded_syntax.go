package validity

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/delivery"
)

var _ = Family.Add(&rules.Rule{
	ID:       "embedded-syntax",
	Severity: model.Error,
	Summary:  "Text inside a field does not parse: a schedule, a secret's template, or a ConfigMap's JSON or YAML.",
	Why: "To YAML these are plain strings, so nothing complains before the cluster does. The API server refuses a " +
		"bad schedule. An ExternalSecret with a bad template applies and never writes its Secret. A file in a " +
		"ConfigMap that parsed before and no longer does fails when a pod next reads it. That is an error for a YAML " +
		"file of the repository, and otherwise a warning.",
	Remedy: "Correct the text. In a template, reach a key with a hyphen as `{{ index . \"db-password\" }}`.",
	Example: `-- shop/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: shop
 data:
-  settings.json: '{"currency": "EUR"}'
+  settings.json: '{"currency": "EUR",}'
`,
	Alone: true,
	Check: checkEmbeddedText,
})

func checkEmbeddedText(pass *rules.Pass) {
	for _, change := range pass.Changes {
		switch o := change.After; {
		case o == nil:
		case o.Is("batch", "CronJob"):
			if fault, found := schema.CheckSchedule(o); found {
				pass.Report(problemOf(pass, candidate{model.Change{After: o}, delivery.Of(pass, o)}, fault))
			}
		case o.Group == "external-secrets.io":
			checkSecretTemplates(pass, o)
		case (o.Is("", "ConfigMap") || o.Is("", "Secret")) && change.Before != nil:
			checkFiles(pass, change.Before, o)
		}
	}
}

var fileParsers = map[string]func(string) error{".json": parseJSON, ".yaml": parseYAML, ".yml": parseYAML}

func checkFiles(pass *rules.Pass, before, after *object.Object) {
	for name, file := range after.Get("data").Fields() {
		parse, old, text := fileParsers[path.Ext(name)], textOf(before, name), textOf(after, name)
		// A file with variables or template actions may be filled in before it is parsed.
		if parse == nil || old == "" || old == text || !file.Known() || templateAction.MatchString(text) {
			continue
		}
		err := parse(text)
		if err == nil || parse(old) != nil {
			continue
		}
		problem := model.Problem{Severity: model.Warning, At: model.Field(file)}
		problem.Message = fmt.Sprintf("`%s` in `%s` no longer parses, so what reads it will fail", name, after.ID)
		if after.Kind != "Secret" {
			problem.Message += ": " + err.Error()
		}
		problem.Message += "."
		// Many readers of JSON allow comments, and inline text can be meant for a further tool.
		if path.Ext(name) != ".json" && isChangedFile(pass, text) {
			problem.Severity = model.Error
		}
		pass.Report(problem)
	}
}

func textOf(o *object.Object, key string) string {
	text := o.Get("data", key).Str()
	if o.Kind != "Secret" {
		return text
	}
	// The rule schema-invalid reports bad base64.
	plain, _ := base64.StdEncoding.DecodeString(text)
	return string(plain)
}

func isChangedFile(pass *rules.Pass, text string) bool {
	return slices.ContainsFunc(pass.Files, func(file string) bool {
		return strings.TrimSpace(string(pass.Head.Tree().Content(file))) == strings.TrimSpace(text)
	})
}

// templateAction matches an action that starts a value or a line, outside quotes.
var templateAction = regexp.MustCompile(`(?m)(^|[:,-])\s*\{[{%]`)

func parseJSON(text string) error {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		return fmt.Errorf("line %d: %w", strings.Count(text[:syntax.Offset], "\n")+1, err)
	}
	return err
}

func parseYAML(text string) error {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		if err := decoder.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
	}
}
