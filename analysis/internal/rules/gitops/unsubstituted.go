package gitops

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
)

// variableStart matches the start of a variable, with a second dollar if it is escaped.
var variableStart = regexp.MustCompile(`(\$?)\$\{([A-Za-z_]\w*)[^}]*\}`)

// checkUnsubstituted reports the variables of a Kustomization that reach the API server as they are written.
// candidates are the unit's changed objects.
func checkUnsubstituted(pass *rules.Pass, sides model.UnitChange, candidates []*object.Object) {
	u := sides.After
	if u.Kind != unit.KindFluxKustomization || u.Generator {
		return
	}
	// An object whose values git does not show looks the same with and without substitution.
	if sides.Before != nil && flux.Substitutes(sides.Before.Spec, nil) != flux.Substitutes(u.Spec, nil) {
		candidates = u.Objects
	}
	for _, o := range candidates {
		if flux.Substitutes(u.Spec, o) || !bytes.Contains(o.JSON, []byte("${")) || u.Applier.Updating(o).Ignored != "" {
			continue
		}
		refused := refusedAsWritten(pass, o)
		o.Root().Walk(func(field object.Node) bool {
			for _, match := range variableStart.FindAllStringSubmatch(field.Key()+" "+field.Str(), -1) {
				isRefused, name := refused[positionOf(field)], match[2]
				if isRefused || (match[1] == "" && meantForFlux(pass, sides, field, name)) {
					reportOwnerLacks(pass, u, "postBuild", unsubstituted(u, field, name, isRefused))
				}
			}
			return !substitutedLater(field)
		})
	}
}

// substitutedLater reports whether a field of an owner ends up in the objects that the owner installs,
// where a postBuild of its own can still replace a variable.
func substitutedLater(field object.Node) bool {
	o := field.Object
	passedOn := []string{"patches", "images", "postBuild", "resources", "resourcesTemplate", "steps", "inputs"}
	return (o.Group == flux.KustomizeGroup || o.Group == flux.OperatorGroup) && slices.Contains(passedOn, field.Key())
}

// literalStart takes the place of "${". A schema calls no variable wrong, and this is none, with the same characters.
const literalStart = "${0"

// positionOf names a field alike with and without literalStart, and so without the names of list items.
func positionOf(field object.Node) string {
	path := field.Path()
	for i := range path {
		path[i].Name, path[i].Key = "", strings.ReplaceAll(path[i].Key, literalStart, "${")
	}
	return path.String()
}

// refusedAsWritten holds the positions of the fields that the API server refuses when variables stay as text.
func refusedAsWritten(pass *rules.Pass, o *object.Object) map[string]bool {
	text := bytes.ReplaceAll(o.JSON, []byte("${"), []byte(literalStart))
	literal, err := object.New(object.WrapJSON(text).Map(), o.Origin)
	if err != nil {
		return nil
	}
	finder := definitions.NewFinder(pass)
	faults, builtIn := schema.CheckBuiltIn(literal, finder.Release(o))
	if !builtIn {
		definition := schema.Bundled(o.APIVersion, o.Kind)
		if definition == nil {
			definition = finder.FromCRD(finder.CRD(o), o)
		}
		if faults = schema.CheckMetadata(literal); definition != nil {
			faults = definition.Check(pass.Context, literal)
		}
	}
	refused := map[string]bool{}
	for _, fault := range faults {
		if fault.Doubt == schema.Certain && !fault.Dropped {
			refused[positionOf(fault.At)] = true
		}
	}
	return refused
}

// meantForFlux reports whether base substituted a variable, or the cluster's other Kustomizations define it.
func meantForFlux(pass *rules.Pass, sides model.UnitChange, field object.Node, name string) bool {
	o, u := field.Object, sides.After
	forAnother := meantForAnotherProgram(field, name)
	namesakes := objectsWhere(sides.Before, func(old *object.Object) bool {
		return old.Kind == o.Kind && old.Origin.Path == o.Origin.Path
	})
	if len(namesakes) > 0 && !slices.ContainsFunc(namesakes, func(old *object.Object) bool {
		return !flux.Substitutes(sides.Before.Spec, old)
	}) {
		// Opting an object out is the remedy for a variable that had no value.
		wasUnknown := !forAnother && !flux.OptsOut(o)
		return wasUnknown || slices.Contains(flux.DefinedVariables(sides.Before.Spec), name)
	}
	inFile := strings.Contains(strings.TrimSpace(field.Str()), "\n") && o.Kind == "ConfigMap" && !isValuesFile(field)
	return !forAnother && !inFile && !flux.OptsOut(o) &&
		slices.ContainsFunc(pass.Head.Cluster(u.Cluster).Units(), func(other *unit.Unit) bool {
			return slices.Contains(flux.DefinedVariables(other.Spec), name)
		})
}

// isValuesFile tells Helm values from the files of programs, many of which fill in variables themselves.
func isValuesFile(field object.Node) bool { return strings.Contains(field.Key(), "values") }

func unsubstituted(u *unit.Rendered, field object.Node, name string, refused bool) model.Problem {
	o := field.Object
	cause := u.Name() + " defines no variable in `postBuild`"
	if flux.OptsOut(o) {
		cause = "the object opts out of substitution"
	}
	problem := model.Problem{At: model.Field(field), Key: name + " as written", Group: name + " " + o.Origin.Path}
	if flux.OptsOut(o) {
		problem.Also = []model.Subject{model.Field(o.Get("metadata", "annotations", flux.SubstituteKey))}
	}
	outcome := "The API server refuses that text in " + schema.Name(field.Path()) + ", so " + u.Applier.OnRefusal
	if !refused {
		problem.Severity, outcome = model.Warning, "The cluster gets that text as it is written"
	}
	problem.Message = fmt.Sprintf("Nothing substitutes `${%s}` in `%s`: %s. %s.", name, o.ID, cause, outcome)
	return problem
}
