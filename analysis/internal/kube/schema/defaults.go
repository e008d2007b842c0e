package schema

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// computed is a default that depends on the other fields of its struct.
type computed func(parent object.Node) any

func sameAs(key string) computed {
	return func(parent object.Node) any { return parent.Get(key).Value }
}

// stored is a field of a struct with the value that the server keeps for it.
func (s *shape) stored(parent object.Node, key string) object.Node {
	n := parent.Get(key)
	if !s.fields[key].isSet(n.Value) {
		n.Value = s.defaults[key]
		if compute, is := n.Value.(computed); is {
			n.Value = compute(parent)
		}
	}
	return n
}

// Admitted returns a copy of an object as admission sees it. A built-in one has the common defaults
// written in and its empty fields left out. Any other has the defaults of the CRD schema that find returns, if any.
// find is not called for a built-in kind, since the search can render a whole cluster.
func Admitted(o *object.Object, find func() *Definition) map[string]any {
	if t := builtInType(o.APIVersion, o.Kind); t != nil {
		return object.Wrap(shapeOf(t).defaulted(o.Root())).Map()
	}
	if definition := find(); definition != nil && definition.server() != nil {
		return definition.server().received(o)
	}
	return runtime.DeepCopyJSON(o.Content())
}

func (s *shape) defaulted(n object.Node) any {
	if !s.form.accepts(n.Value) {
		return n.Value
	}
	fields := map[string]any{}
	switch s.form {
	case structForm:
		for key, field := range s.fields {
			// A struct that is no pointer is there even when it is left out.
			alwaysThere := field.form == structForm && !field.keepsZero
			if value := s.stored(n, key); value.Exists() || alwaysThere {
				fields[key] = field.defaulted(value)
			}
		}
		return fields
	case mapForm:
		for key, value := range n.Fields() {
			fields[key] = s.elem.defaulted(value)
		}
		return fields
	case listForm:
		items := []any{}
		for _, item := range n.Items() {
			items = append(items, s.elem.defaulted(item))
		}
		return items
	case quantityForm:
		if quantity, ok := parseQuantity(n.Scalar()); ok {
			return quantity.String()
		}
	case stringForm:
		return n.Scalar()
	}
	return n.Value
}
