package gitops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
	"github.com/leadline-bot/leadline/config/spelling"
)

var _ = Family.Add(&rules.Rule{
	ID:       "substitution-undefined",
	Severity: model.Error,
	Summary:  "A Flux variable has no value, has syntax that Flux refuses, or lies where nothing substitutes it.",
	Why: "Flux replaces every `${NAME}` in a Kustomization's objects, " +
		"also in scripts and dashboards that mean it for another program. " +
		"With no value it writes nothing there, or since Flux 2.9 fails the build.\n\n" +
		"Without `postBuild` the text stays. That is an error where the API server refuses it, and a warning " +
		"where it was substituted before the change, or other Kustomizations of the cluster define it.",
	Remedy: "Define the variable, or give it a default with `${NAME:=value}`. " +
		"To keep the text, write `$${NAME}` or annotate the object with `" + flux.SubstituteKey + ": disabled`.",
	Example: `
-- clusters/prod/shop.yaml --
 apiVersion: kustomize.toolkit.fluxcd.io/v1
 kind: Kustomization
 metadata:
   name: shop
   namespace: flux-system
 spec:
   interval: 10m
   path: ./shop
   prune: true
   sourceRef:
     kind: GitRepository
     name: flux-system
   postBuild:
     substitute:
       DOMAIN: example.com
-- shop/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: settings
   namespace: shop
 data:
   currency: EUR
+  url: https://shop.${DOMIAN}
`,
	Fixes:    true,
	Requires: definitions.Work,
	Check:    checkSubstitutions,
})

func checkSubstitutions(pass *rules.Pass) {
	changed := map[string][]*object.Object{}
	for o := range pass.Changed() {
		changed[o.Unit] = append(changed[o.Unit], o)
	}
	for _, change := range unitsAtHead(pass) {
		checkUnsubstituted(pass, change, changed[change.After.ID])
		u := change.After
		for _, variable := range u.Variables {
			i := slices.IndexFunc(u.Objects, func(o *object.Object) bool {
				id := variable.Object
				return o.Is(id.Group, id.Kind) && o.Name == id.Name &&
					(id.Namespace == "" || o.Namespace == id.Namespace)
			})
			if i < 0 {
				continue
			}
			problem := undefinedVariable(u, u.Objects[i].Root().At(variable.Field), variable)
			if variable.Name != "" && pass.Head.Cluster(u.Cluster).Standalone() && !u.OwnerSeen {
				problem.Severity = model.Warning
				problem.Message += " Whatever installs the Kustomization may define it; " +
					"if so, name it in the cluster's `variables`."
			}
			pass.Report(problem)
		}
	}
}

func undefinedVariable(u *unit.Rendered, field object.Node, variable unit.UndefinedVariable) model.Problem {
	at := model.Field(field)
	replace := func(title, old, with string) []model.Fix {
		return model.FixBy(title, model.Edit{Op: model.Replace, At: at, Old: old, New: with})
	}
	problem := model.Problem{
		At: at, Also: []model.Subject{model.Field(u.Owner.Get("spec", "postBuild"))},
		Key: variable.Name, Group: variable.Name + " " + field.Object.Origin.Path,
	}
	escape := replace("Escape it, so that Flux leaves it alone", variable.Expression, "$"+variable.Expression)
	if variable.Name == "" {
		what := "`" + variable.Expression + "`"
		if field.Object.Kind == "Secret" {
			what, escape = "a `${`", nil
		}
		problem.Message = fmt.Sprintf("Flux cannot parse %s in `%s` as a variable, "+
			"so `%s` fails to build and applies nothing.", what, field.Object.ID, u.Owner.ID)
		problem.Fixes = escape
		return problem
	}
	problem.Message = fmt.Sprintf("`%s` has no value for `${%s}` in `%s`: "+
		"Flux writes nothing in its place, or since 2.9 fails the build.", u.Owner.ID, variable.Name, field.Object.ID)
	switch near := spelling.Nearest(variable.Name, flux.DefinedVariables(u.Spec)); {
	case near != "" && !assigns(field.Str(), variable.Name):
		problem.Message += fmt.Sprintf(" It defines `%s`.", near)
		problem.Fixes = replace("Use "+near, "${"+variable.Name, "${"+near)
	case meantForAnotherProgram(field, variable.Name):
		problem.Message += fmt.Sprintf(" If it is meant for another program, write `$${%s}`.", variable.Name)
		problem.Fixes = escape
	}
	return problem
}

func assigns(script, name string) bool {
	return strings.Contains(script, name+"=") || strings.Contains(script, "for "+name+" in")
}

// meantForAnotherProgram tells the variables of scripts and dashboards from a cluster's settings.
func meantForAnotherProgram(field object.Node, name string) bool {
	inScript := assigns(field.Str(), name) || strings.HasPrefix(field.Str(), "#!")
	inCommand := slices.ContainsFunc(field.Path(), func(step object.Step) bool {
		return step.Key == "command" || step.Key == "args"
	})
	// Settings are written in capitals. DS_ starts a data source of Grafana, and a digit an argument of a script.
	return inScript || inCommand || name != strings.ToUpper(name) || strings.HasPrefix(name, "DS_") || name[0] <= '9'
}
