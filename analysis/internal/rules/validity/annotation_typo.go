package validity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config/spelling"
)

var _ = Family.Add(&rules.Rule{
	ID:       "annotation-typo",
	Severity: model.Warning,
	Summary: "An annotation or label is a slip away from a well-known one, " +
		"or has a value that its controller does not take.",
	Why: "The API server takes any key, and a controller ignores the ones that it does not know. The volume is not " +
		"protected, the certificate is not issued or the load balancer is public, and nothing says so.",
	Remedy: "Use the key or value that the message names.",
	Example: `-- shop/account.yaml --
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: shop
+  annotations:
+    argocd.argoproj.io/sync-option: Prune=false
`,
	Fixes:    true,
	YieldsTo: []string{"schema-invalid"},
	Alone:    true,
	Check:    checkAnnotations,
})

func checkAnnotations(pass *rules.Pass) {
	for o := range pass.Changed() {
		for _, metadata := range metadataOf(o) {
			for _, section := range []object.Node{metadata.Get("annotations"), metadata.Get("labels")} {
				for key, field := range section.Fields() {
					if _, known := wellKnown()[key]; known {
						checkValue(pass, field)
					} else if meant := meantKey(key); meant != "" && !section.Get(meant).Written() {
						pass.Report(misspeltKey(field, section.Path().Child(meant), meant))
					}
				}
			}
		}
	}
}

func misspeltKey(field object.Node, to object.Path, meant string) model.Problem {
	return model.Problem{
		At: model.Field(field),
		Message: fmt.Sprintf("%s will ignore `%s` on `%s`. Did you mean `%s`?",
			wellKnown()[meant].reader, field.Key(), field.Object.ID, meant),
		Fixes: model.FixBy("Rename it to `"+meant+"`", model.Edit{Op: model.Move, At: model.Field(field), To: to}),
	}
}

// meantKey returns the well-known key that differs by a typo in the name, in the prefix or in the slash, or "".
func meantKey(key string) string {
	prefix, name, _ := strings.Cut(key, "/")
	if names, known := namesByPrefix()[prefix]; known {
		// A number at the end is how people add a second port or path for their own scrape configuration.
		if near := spelling.Nearest(name, names); near != "" && strings.TrimRight(name, "-_0123456789") != near {
			return prefix + "/" + near
		}
		return ""
	}
	var prefixes []string
	for known, names := range namesByPrefix() {
		if rest, starts := strings.CutPrefix(key, known+"."); starts && slices.Contains(names, rest) {
			return known + "/" + rest
		}
		if slices.Contains(names, name) {
			prefixes = append(prefixes, known)
		}
	}
	if near := spelling.Nearest(prefix, prefixes); near != "" {
		return near + "/" + name
	}
	return ""
}

func checkValue(pass *rules.Pass, field object.Node) {
	wanted, limited := acceptedValues()[field.Key()]
	if !limited || !field.Known() || field.Str() == "" || strings.Contains(field.Str(), "{{") {
		return
	}
	parts := []string{field.Str()}
	if wanted.list {
		parts = strings.Split(field.Str(), ",")
	}
	for _, part := range parts {
		if part = strings.TrimSpace(part); part == "" || wanted.accepts(part) {
			continue
		}
		written := field
		written.Value = part
		problem := model.Problem{At: model.Field(field), Key: "value"}
		problem.Message = fmt.Sprintf("%s does not take %s for `%s` on `%s`.",
			wellKnown()[field.Key()].reader, schema.Quote(written), field.Key(), field.Object.ID)
		if near := spelling.Nearest(part, wanted.words); near != "" {
			problem.Message += " Did you mean `" + near + "`?"
			edit := model.Edit{Op: model.Replace, At: problem.At, Old: part, New: near}
			problem.Fixes = model.FixBy("Write `"+near+"`", edit)
		} else if wanted.open {
			continue
		} else {
			problem.Message += " It takes " + wanted.String() + "."
		}
		pass.Report(problem)
		return
	}
}
