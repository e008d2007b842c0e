package flux

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// variables is what a Kustomization's postBuild defines.
type variables struct {
	// Values holds "${NAME}" for a variable whose value git does not show, or that is secret.
	Values map[string]string
	// Open means that a source could not be read, so that any other variable may have a value too.
	Open bool `json:",omitempty"`
}

// DefinedVariables lists the variables that the spec of a Kustomization substitutes.
func DefinedVariables(spec unit.Spec) []string {
	if s, is := spec.(kustomizationSpec); is && s.Variables != nil {
		return slices.Sorted(maps.Keys(s.Variables.Values))
	}
	return nil
}

// Substitutes reports whether a spec substitutes variables in an object. With nil, it answers for any plain object.
func Substitutes(spec unit.Spec, o *object.Object) bool {
	s, is := spec.(kustomizationSpec)
	return is && s.Variables != nil && !OptsOut(o)
}

func (p planner) variables() *variables {
	postBuild := p.spec("postBuild")
	v := &variables{Values: map[string]string{}}
	for _, item := range postBuild.Get("substituteFrom").Items() {
		d := p.configData(item)
		v.Open = v.Open || d.open
		for name, e := range d.entries {
			v.Values[name] = e.text
			if !e.known || d.id.Kind == "Secret" {
				v.Values[name] = "${" + name + "}"
			}
		}
	}
	maps.Copy(v.Values, postBuild.Get("substitute").StringMap())
	// With no variable at all, Flux leaves the text alone.
	if len(v.Values) == 0 && !v.Open && postBuild.Get("substituteStrategy").Str() != "Always" {
		return nil
	}
	for name, configured := range p.world.Cluster().Variables {
		if value, defined := v.Values[name]; !defined || object.HasPlaceholder(value) {
			v.Values[name] = configured
		}
	}
	for name, value := range v.Values {
		v.Values[name] = strings.ReplaceAll(value, "\n", "")
	}
	return v
}

var (
	validName = regexp.MustCompile(`^[_[:alpha:]]\w*$`)
	// untransformed matches an expression that gives a variable's value as it is, or else a default.
	untransformed = regexp.MustCompile(`^\$\{\w+(\}|=|:[-=+?])`)
)

// maxBraces is how many closing braces are tried as the end of one expression.
const maxBraces = 32

// expand substitutes as Flux does, one expression at a time. One that has no known
// value stays as it is written, which marks it as unknown; faults lists those that Flux cannot substitute.
func (v *variables) expand(text string) (expanded string, faults []unit.UndefinedVariable) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found {
			return out.String(), faults
		}
		if !strings.HasPrefix(after, "{") {
			out.WriteByte('$')
			text = strings.TrimPrefix(after, "$")
			continue
		}
		text = text[len(before):]
		expression, template := firstExpression(text)
		value, undefined := expression, ""
		if template != nil {
			value, undefined = v.evaluate(expression, template)
		}
		if template == nil || undefined != "" {
			faults = append(faults, unit.UndefinedVariable{Name: undefined, Expression: expression})
		}
		out.WriteString(value)
		text = text[len(expression):]
	}
}

// firstExpression parses the expression that text starts with. The template is nil if Flux refuses it.
func firstExpression(text string) (string, *envsubst.Template) {
	end := 0
	for range maxBraces {
		brace := strings.IndexByte(text[end:], '}')
		if brace < 0 {
			break
		}
		end += brace + 1
		if template, err := envsubst.Parse(text[:end]); err == nil {
			return text[:end], template
		}
	}
	if end = strings.IndexAny(text, "}\n"); end < 0 || text[end] == '\n' {
		return "${", nil
	}
	return text[:end+1], nil
}

func (v *variables) evaluate(expression string, template *envsubst.Template) (value, undefined string) {
	var last string
	unknown := false
	value, err := template.Execute(func(name string) (string, bool) {
		value, defined := v.Values[name]
		last, unknown = name, unknown || object.HasPlaceholder(value)
		return value, defined
	})
	switch {
	case err != nil && !v.Open:
		return expression, last
	case err != nil, unknown && !untransformed.MatchString(expression):
		if !object.HasPlaceholder(expression) {
			return "${" + last + "}", ""
		}
		return expression, ""
	}
	return value, ""
}
