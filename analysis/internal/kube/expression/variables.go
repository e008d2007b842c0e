package expression

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/leadline-bot/leadline/analysis/internal/kube/embedded"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Variables is what an expression can read. Each part is null unless it is set.
type Variables struct {
	// Self is the field in question, and OldSelf the same field of the running object.
	Self, OldSelf object.Node
	// Target is what a reference names.
	Object, OldObject, Target *Object
	Others                    func() []*Object
	// AllSeen says whether git shows all of Others that could matter.
	AllSeen func() bool
	// NamespaceLabels gives those of Object's namespace.
	NamespaceLabels func() selector.Labels
}

// Of returns the variables for an object, which is also Self.
func Of(o *object.Object) Variables { return Variables{Self: o.Root(), Object: NewObject(o)} }

// At returns the variables for one field.
func (v Variables) At(field object.Node) Variables {
	v.Self = field
	return v
}

func (v Variables) byName() map[string]any {
	return map[string]any{
		"self":      func() any { return valueOf(v.Self) },
		"oldSelf":   func() any { return valueOf(v.OldSelf) },
		"parent":    func() any { return valueOf(v.Self.Parent()) },
		"object":    v.Object.value,
		"oldObject": v.OldObject.value,
		"target":    v.Target.value,
		"others": func() any {
			values := []any{}
			if v.Others != nil {
				for _, other := range v.Others() {
					values = append(values, other.value())
				}
			}
			return values
		},
		"allSeen": func() any { return v.AllSeen != nil && v.AllSeen() },
		"namespaceLabels": func() any {
			if v.NamespaceLabels == nil {
				return unknown()
			}
			return map[string]string(v.NamespaceLabels())
		},
	}
}

// Object is an object as the API server would hold it, which is worked out when an expression first reads it.
// It is not safe for concurrent use.
type Object struct {
	written *object.Object
	held    any
}

// NewObject returns nil for a nil object.
func NewObject(o *object.Object) *Object {
	if o == nil {
		return nil
	}
	return &Object{written: o}
}

func (o *Object) value() any {
	if o == nil {
		return types.NullValue
	}
	if o.held == nil {
		o.held = valueOf(o.written.Root())
		root, _ := o.held.(map[string]any)
		metadata, _ := root["metadata"].(map[string]any)
		switch namespace := o.written.Namespace; {
		case metadata == nil:
		case o.written.ClusterScoped():
			metadata["namespace"] = ""
		case namespace == "" || object.Unfilled(namespace):
			metadata["namespace"] = unknown()
		default:
			metadata["namespace"] = namespace
		}
	}
	return o.held
}

func unknown() ref.Val { return types.NewErr("git does not show it") }

func isUnknown(value any) bool { _, is := value.(*types.Err); return is }

// valueOf copies a field without its nulls. A list with an unknown item is unknown, as is a map with an unknown key,
// since CEL would say that they lack what is looked for.
func valueOf(n object.Node) any {
	switch {
	case !n.Exists():
		return types.NullValue
	case !n.Known():
		return unknown()
	case n.IsMap():
		fields := make(map[string]any, len(n.Map()))
		for key := range n.Map() {
			if object.HasPlaceholder(key) {
				return unknown()
			}
			if field := n.Get(key); field.Exists() {
				fields[key] = valueOf(field)
			}
		}
		return fields
	case n.IsList():
		items := []any{}
		for _, item := range n.Items() {
			items = append(items, valueOf(item))
		}
		if slices.ContainsFunc(items, isUnknown) {
			return unknown()
		}
		return items
	}
	return n.Value
}

// selects applies a LabelSelector to a map of labels.
func selects(wanted, labels ref.Val) ref.Val {
	asked, held := object.Wrap(native(wanted)), object.Wrap(native(labels))
	hasUnknown := func(n object.Node) bool { return isUnknown(n.Value) }
	if asked.Any(hasUnknown) || held.Any(hasUnknown) {
		return unknown()
	}
	answer := selector.Match(asked, held.StringMap())
	if answer == selector.Maybe {
		return unknown()
	}
	return types.Bool(answer == selector.Yes)
}

// native turns a value of CEL into one of the object model. What is unknown stays as it is.
func native(value ref.Val) any {
	switch value := value.(type) {
	case traits.Mapper:
		fields := map[string]any{}
		for keys := value.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			fields[fmt.Sprint(key.Value())] = native(value.Get(key))
		}
		return fields
	case traits.Lister:
		var items []any
		for each := value.Iterator(); each.HasNext() == types.True; {
			items = append(items, native(each.Next()))
		}
		return items
	case *types.Err:
		return value
	}
	return value.Value()
}

// parses reports whether a text is in one of the embedded formats.
func parses(format, text ref.Val) ref.Val {
	name, written := embedded.Format(fmt.Sprint(format.Value())), fmt.Sprint(text.Value())
	if !slices.Contains(embedded.Formats(), name) || object.Unfilled(written) {
		return unknown()
	}
	return types.Bool(embedded.Parse(name, written) == nil)
}
