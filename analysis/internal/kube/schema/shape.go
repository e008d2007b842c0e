package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// form is the kind of value that a field holds.
type form int

const (
	anyForm form = iota
	structForm
	mapForm
	listForm
	stringForm
	boolForm
	int32Form
	int64Form
	numberForm
	intOrStringForm
	quantityForm
	bytesForm
	timeForm
	durationForm
)

// shape says which fields a value has, and of which form.
type shape struct {
	form   form
	fields map[string]member
	// open is set for a struct that keeps the fields that it does not know.
	open bool
	// elem is the shape of a list's items or of a map's values.
	elem *shape
	// notNullable is set when a CRD's schema neither allows null nor has a default to put in its place.
	notNullable bool
	constraints
}

// member is a field of a struct.
type member struct {
	*shape
	// keepsZero is set when a zero value differs from none.
	keepsZero bool
	// keyed is set for a list whose items server-side apply tells apart, by itemKeys or else by their values.
	keyed    bool
	itemKeys []string
	// opaque is set when server-side apply has no schema for what the field holds.
	opaque bool
	releaseRange
}

var anyShape = &shape{}

var goShapes struct {
	sync.Mutex
	byType map[reflect.Type]*shape
}

// shapeOf returns the shape of a Go type's JSON. Shapes are made when first asked for.
func shapeOf(t reflect.Type) *shape {
	goShapes.Lock()
	defer goShapes.Unlock()
	if goShapes.byType == nil {
		goShapes.byType = map[reflect.Type]*shape{
			reflect.TypeFor[intstr.IntOrString](): {form: intOrStringForm},
			reflect.TypeFor[resource.Quantity]():  {form: quantityForm},
			reflect.TypeFor[[]byte]():             {form: bytesForm},
			reflect.TypeFor[metav1.Time]():        {form: timeForm},
			reflect.TypeFor[metav1.MicroTime]():   {form: timeForm},
			reflect.TypeFor[metav1.Duration]():    {form: durationForm},
		}
	}
	return buildShape(t)
}

func buildShape(t reflect.Type) *shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray]() {
		// A definition may not use the array.
		t = reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
	}
	if known := goShapes.byType[t]; known != nil {
		return known
	}
	s := &shape{constraints: constraintTable()[t]}
	goShapes.byType[t] = s
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return s
	}
	switch t.Kind() {
	case reflect.Struct:
		s.form, s.fields = structForm, map[string]member{}
		addFields(s, t)
		addListKeys(s, t)
	case reflect.Map:
		s.form, s.elem = mapForm, buildShape(t.Elem())
	case reflect.Slice:
		s.form, s.elem = listForm, buildShape(t.Elem())
	case reflect.String:
		s.form = stringForm
	case reflect.Bool:
		s.form = boolForm
	case reflect.Int32:
		s.form = int32Form
	case reflect.Int, reflect.Int64:
		s.form = int64Form
	case reflect.Float64:
		s.form = numberForm
	}
	return s
}

func addFields(s *shape, t reflect.Type) {
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			addFields(s, field.Type)
		case name != "" && name != "-":
			s.fields[name] = member{
				shape: buildShape(field.Type), keepsZero: field.Type.Kind() == reflect.Pointer,
				opaque: field.Type == reflect.TypeFor[*apiextensionsv1.JSONSchemaPropsOrArray](),
			}
		}
	}
	addReleaseRanges(s, t)
}

// isSet reports whether the API server can tell the value from one that was left out.
func (m member) isSet(value any) bool {
	return value != nil && (m.keepsZero || m.form == structForm || !isZero(value))
}

func isZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == int64(0)
}
