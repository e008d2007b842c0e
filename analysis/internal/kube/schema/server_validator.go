package schema

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// serverValidator runs the API server's own validators. It is nil for a schema that the server would refuse.
type serverValidator struct {
	structural *structuralschema.Structural
	values     validation.SchemaValidator
	rules      *cel.Validator
}

func structuralOf(schema object.Node) (*apiextensions.JSONSchemaProps, *structuralschema.Structural, error) {
	var written apiextensionsv1.JSONSchemaProps
	if err := object.Wrap(withoutDescriptions(schema.Value)).Decode(&written); err != nil {
		return nil, nil, err
	}
	var props apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&written, &props, nil)
	if err != nil {
		return nil, nil, err
	}
	structural, err := structuralschema.NewStructural(&props)
	return &props, structural, err
}

// withoutDescriptions drops most of a schema's text, which its decoder would read again at every level.
func withoutDescriptions(schema any) any {
	fields, isMap := schema.(map[string]any)
	if !isMap {
		return schema
	}
	fields = maps.Clone(fields)
	delete(fields, "description")
	for _, key := range []string{"items", "additionalProperties"} {
		if inner, has := fields[key]; has {
			fields[key] = withoutDescriptions(inner)
		}
	}
	if properties, has := fields["properties"].(map[string]any); has {
		properties = maps.Clone(properties)
		for key, property := range properties {
			properties[key] = withoutDescriptions(property)
		}
		fields["properties"] = properties
	}
	return fields
}

func newServerValidator(schema object.Node) *serverValidator {
	props, structural, err := structuralOf(schema)
	if err != nil || len(structuralschema.ValidateStructural(nil, structural)) > 0 {
		return nil
	}
	values, _, err := validation.NewSchemaValidator(props)
	if err != nil {
		return nil
	}
	return &serverValidator{structural, values, cel.NewValidator(structural, true, celconfig.PerCallLimit)}
}

// received is an object as it reaches validation: pruned, defaulted, and without its status.
func (v *serverValidator) received(o *object.Object) map[string]any {
	content := runtime.DeepCopyJSON(o.Content())
	pruning.Prune(content, v.structural, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(content, v.structural)
	defaulting.Default(content, v.structural)
	delete(content, "status")
	return content
}

// blocksRules lists the errors after which the server runs no CEL rules, since those rely on the schema's types.
var blocksRules = []field.ErrorType{
	field.ErrorTypeRequired, field.ErrorTypeTypeInvalid, field.ErrorTypeTooLong, field.ErrorTypeTooMany,
}

// check returns the faults that known does not hold already.
func (v *serverValidator) check(ctx context.Context, o *object.Object, known []Fault) []Fault {
	if v == nil {
		return nil
	}
	content := v.received(o)
	errs := slices.Concat(
		validation.ValidateCustomResource(nil, content, v.values),
		listtype.ValidateListSetsAndMaps(nil, v.structural, content),
	)
	blocked := slices.ContainsFunc(errs, func(err *field.Error) bool {
		return slices.Contains(blocksRules, err.Type) && fieldAt(o.Root(), err.Field).Known()
	})
	faults := slices.DeleteFunc(faultsOf(o, errs), func(fault Fault) bool {
		return slices.ContainsFunc(known, func(other Fault) bool { return other.At.Path().Overlaps(fault.At.Path()) })
	})
	if blocked || (len(known) > 0 && len(errs) > 0) {
		return faults
	}
	return append(faults, v.brokenRules(ctx, o, content, nil)...)
}

func (v *serverValidator) checkUpdate(ctx context.Context, before, after *object.Object) []Fault {
	if v == nil || v.rules == nil {
		return nil
	}
	content := v.received(after)
	// A rule that the object also breaks as an update of itself is no transition rule.
	standing := v.brokenRules(ctx, after, content, content)
	return slices.DeleteFunc(v.brokenRules(ctx, after, content, v.received(before)), func(fault Fault) bool {
		return !before.Root().At(fault.At.Path()).AllKnown() ||
			slices.ContainsFunc(standing, func(other Fault) bool { return other.Code == fault.Code })
	})
}

// brokenRules runs the CEL rules. old is nil for a new object.
func (v *serverValidator) brokenRules(ctx context.Context, o *object.Object, content map[string]any, old any) []Fault {
	errs, _ := v.rules.Validate(ctx, nil, v.structural, content, old, celconfig.RuntimeCELCostBudget)
	// A rule that does not finish proves nothing: it may read what only the server fills in.
	errs = slices.DeleteFunc(errs, func(err *field.Error) bool { return unfinished.MatchString(err.Detail) })
	faults := faultsOf(o, errs)
	for i := range faults {
		faults[i].Text = "breaks a rule of its definition: " + faults[i].Text
	}
	return faults
}

var (
	unfinished = regexp.MustCompile(`evaluating rule|rule compile error|rule compiler initialization|` +
		`cost budget|cost limit|no such overload|interrupted`)
	// inBody matches how the validator starts a sentence about a field.
	inBody = regexp.MustCompile(`^\S* in body `)
	// composite matches the complaint about allOf, anyOf, oneOf or not, which names its field only in its text.
	composite = regexp.MustCompile(`^"([^"]*)" (must (?:not )?validate.*)`)
)

func faultsOf(o *object.Object, errs field.ErrorList) []Fault {
	var faults []Fault
	var alternatives []object.Path
	for _, err := range errs {
		name, text := err.Field, inBody.ReplaceAllString(err.Detail, "")
		if match := composite.FindStringSubmatch(text); match != nil {
			name, text = match[1], match[2]
			alternatives = append(alternatives, fieldAt(o.Root(), name).Path())
		}
		fault := Fault{At: fieldAt(o.Root(), name), Code: string(err.Type) + " " + text, Text: text}
		switch {
		case err.Type == field.ErrorTypeDuplicate:
			fault.Text, fault.Copies = "repeats an earlier item", equalEarlier(fault.At)
		case text == "":
			fault.Text = "is required"
		case err.Type == field.ErrorTypeNotSupported:
			fault.Text = "is not among the " + text
		}
		fault.Text = strings.TrimSuffix(fault.Text, ".")
		if fault.At.AllKnown() && !fault.At.Path().HasPrefix(object.Keys("status")) {
			faults = append(faults, fault)
		}
	}
	// The validator adds the complaints of the nearest alternative, which say nothing on their own.
	return slices.DeleteFunc(faults, func(fault Fault) bool {
		path := fault.At.Path()
		return slices.ContainsFunc(alternatives, func(above object.Path) bool {
			return path.HasPrefix(above) && !strings.Contains(fault.Text, "validate")
		})
	})
}

// fieldAt finds the field that the server names, as in "spec.rules[0].labels.app.kubernetes.io/name".
// Keys can hold dots, so the object decides where each ends.
func fieldAt(n object.Node, name string) object.Node {
	name = strings.TrimPrefix(name, ".")
	if name == "" || name == "<nil>" {
		return n
	}
	if inside, bracketed := strings.CutPrefix(name, "["); bracketed {
		key, rest, _ := strings.Cut(inside, "]")
		if index, err := strconv.Atoi(key); err == nil && index >= 0 && index < len(n.Items()) {
			return fieldAt(n.Items()[index], rest)
		}
		return fieldAt(n.Get(key), rest)
	}
	end := strings.IndexAny(name+".", ".[")
	for key := range n.Map() {
		rest, starts := strings.CutPrefix(name, key)
		endsAtStep := rest == "" || rest[0] == '.' || rest[0] == '['
		if starts && endsAtStep && len(key) > end {
			end = len(key)
		}
	}
	return fieldAt(n.Get(name[:end]), name[end:])
}
