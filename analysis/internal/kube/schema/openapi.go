package schema

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// openAPI turns an OpenAPI or JSON schema into shapes.
type openAPI struct {
	document object.Node
	// pruning is set for a CRD's schema, which drops unlisted fields. A JSON schema keeps them unless it says not to.
	pruning  bool
	referred map[string]*shape
}

func shapeOfSchema(document object.Node, pruning bool) *shape {
	reader := openAPI{document: document, pruning: pruning, referred: map[string]*shape{}}
	root := *reader.shape(document)
	if root.form != structForm {
		root = shape{form: structForm, open: true}
	}
	// The public schemas leave the top level open, where the API server does not.
	root.open = root.open && (pruning || root.fields["spec"].shape == nil || document.Get(keepsUnknown).Bool())
	return asResource(root)
}

const keepsUnknown = "x-kubernetes-preserve-unknown-fields"

// asResource adds the fields that every object has.
func asResource(s shape) *shape {
	text := member{shape: textShape}
	fields := map[string]member{}
	maps.Copy(fields, s.fields)
	fields["apiVersion"], fields["kind"], fields["metadata"] = text, text, member{shape: metadataShape()}
	s.fields = fields
	return &s
}

var scalarForms = map[string]form{"string": stringForm, "boolean": boolForm, "integer": int64Form, "number": numberForm}

func (r openAPI) shape(schema object.Node) *shape {
	if reference := schema.Get("$ref").Str(); reference != "" {
		return r.follow(reference)
	}
	s := r.written(schema)
	isTyped := schema.Get("type").Exists() || s.form == intOrStringForm
	s.notNullable = r.pruning && isTyped && !schema.Get("nullable").Bool() && !schema.Get("default").Exists()
	return s
}

// written is the shape of a schema that is no reference.
func (r openAPI) written(schema object.Node) *shape {
	kind := schema.Get("type").Str()
	kinds := slices.DeleteFunc(schema.Get("type").Strings(), func(name string) bool { return name == "null" })
	if len(kinds) == 1 {
		kind = kinds[0]
	}
	switch {
	case schema.Get("x-kubernetes-int-or-string").Bool():
		return &shape{form: intOrStringForm}
	case kind == "array":
		return &shape{form: listForm, elem: r.shape(schema.Get("items"))}
	case kind == "object" && schema.Get("additionalProperties").IsMap() && !schema.Get("properties").Exists():
		return &shape{form: mapForm, elem: r.shape(schema.Get("additionalProperties"))}
	case kind == "object", kind == "" && schema.Get("properties").IsMap() && !r.pruning:
		return r.object(schema)
	}
	return &shape{form: scalarForms[kind], constraints: constraints{whole: r.scalarCheck(schema)}}
}

// follow resolves a reference inside the document. Any other stands for any value.
func (r openAPI) follow(reference string) *shape {
	if known := r.referred[reference]; known != nil {
		return known
	}
	s := &shape{}
	r.referred[reference] = s
	if path, local := strings.CutPrefix(reference, "#/"); local {
		*s = *r.shape(r.document.Get(strings.Split(path, "/")...))
	}
	return s
}

func (r openAPI) object(schema object.Node) *shape {
	additional := schema.Get("additionalProperties")
	forbidsOthers := additional.Value == false && !schema.Get("patternProperties").Exists()
	prunesOthers := r.pruning && !additional.Exists()
	closed := forbidsOthers || prunesOthers
	s := shape{form: structForm, fields: map[string]member{}, open: !closed || schema.Get(keepsUnknown).Bool()}
	for key, property := range schema.Get("properties").Fields() {
		s.fields[key] = member{shape: r.shape(property), keepsZero: true}
	}
	for _, key := range schema.Get("required").Strings() {
		property := schema.Get("properties", key)
		mayBeLeftOut := property.Get("default").Exists() || property.Get("nullable").Bool() || key == "status"
		if property.Exists() && !mayBeLeftOut {
			s.required = append(s.required, key)
		}
	}
	if schema.Get("x-kubernetes-embedded-resource").Bool() {
		return asResource(s)
	}
	return &s
}

// scalarCheck checks enums itself, so that it can offer a fix. For a CRD, the API server's validator does the rest.
func (r openAPI) scalarCheck(schema object.Node) check {
	var list []check
	if allowed := schema.Get("enum").Strings(); len(allowed) > 0 && schema.Get("type").Str() == "string" {
		list = append(list, oneOf(allowed...))
	}
	if pattern := schema.Get("pattern").Str(); pattern != "" && !r.pruning {
		list = append(list, matches(pattern))
	}
	least, hasLeast := schema.Get("minimum").Int()
	most, hasMost := schema.Get("maximum").Int()
	if !hasMost {
		most = math.MaxInt64
	}
	if hasLeast && !r.pruning {
		list = append(list, between(least, most))
	}
	if len(list) == 0 {
		return nil
	}
	return at("", all(list...))
}

func matches(pattern string) check {
	return func(c *checker, n object.Node) {
		// A pattern in another dialect than Go's cannot be judged.
		if compiled, err := regexp.Compile(pattern); err == nil && n.Str() != "" {
			syntax{"text that matches `" + pattern + "`", compiled.MatchString}.value(c, n)
		}
	}
}
