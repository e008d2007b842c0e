package yamledit

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Kind is what a field holds.
type Kind uint8

// The kinds of field.
const (
	Scalar Kind = iota
	Map
	List
)

type style uint8

const (
	plain style = iota
	singleQuoted
	doubleQuoted
	literal
	folded
	flow
)

// Node is a map's entry, a list's item or a document, with its value.
// The methods that look for a field are safe on nil.
type Node struct {
	File   *File
	Parent *Node
	Kind   Kind
	// Key is empty for an item and for a document.
	Key      string
	Children []*Node
	// Value is a scalar's text, without its quotes.
	Value string
	// Emitters lists the lines on which a template action writes further content of this field.
	Emitters []int
	// Holder is set on a document that is written inside a block string, and is that string.
	Holder *Node

	style style
	// alias is the field whose anchor this one names.
	alias *Node
	// inside holds the documents of a block string, once Inside has read them.
	inside []*Node
	// tag is where the value's tag is written, with a space beside it.
	tag splice
	// outlined is set for a field that was read by its indentation alone.
	outlined bool
	// entry is the offset of the key or dash, and keyEnd that of the key's end.
	entry, keyEnd int
	// head is the offset after the colon or dash, and after any anchor or tag that follows it.
	head int
	// start and end are the offsets of the value.
	start, end int
}

// Line is the line of the key or dash.
func (n *Node) Line() int { return n.File.lineOf(n.entry) }

// EndLine is the last line of the value.
func (n *Node) EndLine() int { return n.File.lineOf(max(n.entry, n.end-1)) }

// Raw is the value as it is written.
func (n *Node) Raw() string { return n.File.text[n.start:n.end] }

// Resolved is the field that holds the value, which is another one for an alias.
func (n *Node) Resolved() *Node {
	if n != nil && n.alias != nil {
		return n.alias
	}
	return n
}

// IsItem reports whether the field is an item of a list.
func (n *Node) IsItem() bool { return n.Parent != nil && n.Parent.Kind == List }

// IsEmpty reports whether the field holds null, or a map or list with nothing in it.
func (n *Node) IsEmpty() bool {
	if n.Kind != Scalar {
		return len(n.Children) == 0
	}
	return n.alias == nil && n.style == plain && slices.Contains([]string{"", "~", "null"}, n.Value)
}

// Get is the field under a chain of map keys, or nil.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.lookUp(key, map[*Node]bool{})
	}
	return n
}

// lookUp returns the entry that wins for a key: the last that the map has itself, or else one that it merges in.
// seen ends the search where merges form a loop.
func (n *Node) lookUp(key string, seen map[*Node]bool) (merged *Node) {
	n = n.Resolved()
	if n == nil || n.Kind != Map || seen[n] {
		return nil
	}
	seen[n] = true
	for _, child := range slices.Backward(n.Children) {
		switch child.Key {
		case key:
			return child
		case "<<":
			for _, source := range append([]*Node{child}, child.Items()...) {
				merged = cmp.Or(merged, source.lookUp(key, seen))
			}
		}
	}
	return merged
}

// Str is a scalar's text, or "".
func (n *Node) Str() string {
	if n == nil {
		return ""
	}
	return n.Resolved().Value
}

// Items lists a list's items.
func (n *Node) Items() []*Node {
	if n = n.Resolved(); n == nil || n.Kind != List {
		return nil
	}
	return n.Children
}

// Find follows a path as far as it is written, and returns the steps that are left.
func (n *Node) Find(path object.Path) (*Node, object.Path) {
	for i, step := range path {
		next := n.step(step)
		if next == nil {
			return n, path[i:]
		}
		n = next
	}
	return n, nil
}

func (n *Node) step(step object.Step) *Node {
	if !step.Item {
		return n.Get(step.Key)
	}
	for i, item := range n.Items() {
		if (step.Name == "" && i == step.Index) || (step.Name != "" && item.Get("name").Str() == step.Name) {
			return item
		}
	}
	return nil
}

// Walk calls visit for the field and all that is written under it.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Root is the document that the field is in.
func (n *Node) Root() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// Inside reads a block string as YAML, in place. Any other field has nothing inside.
func (n *Node) Inside() []*Node {
	if n = n.Resolved(); n == nil || !n.isBlockString() {
		return nil
	}
	if n.inside == nil {
		n.inside = n.File.parse(n.File.nextLine(n.start), n.File.nextLine(n.end))
		for _, document := range n.inside {
			document.Holder = n
		}
	}
	return n.inside
}

// Data is the value in JSON types, as Kubernetes reads it. Aliases under it give null.
func (n *Node) Data() any {
	switch {
	case n.Kind == Map:
		fields := map[string]any{}
		for _, child := range n.Children {
			fields[child.Key] = child.Data()
		}
		return fields
	case n.Kind == List:
		items := []any{}
		for _, child := range n.Children {
			items = append(items, child.Data())
		}
		return items
	case n.style != plain,
		strings.Contains(n.File.text[n.tag.start:n.tag.end], "!!str"),
		strings.Contains(n.Value, "\n"):
		return n.Value
	}
	encoded, err := yaml.YAMLToJSON([]byte("value: " + n.Value))
	if err != nil {
		return n.Value
	}
	return object.WrapJSON(encoded).Get("value").Value
}

// Address leads to a field by positions, so it still holds after an edit further down the file.
type Address []int

// Address returns the field's address.
func (n *Node) Address() Address {
	switch {
	case n.Parent != nil:
		return append(n.Parent.Address(), slices.Index(n.Parent.Children, n))
	case n.Holder != nil:
		return append(n.Holder.Address(), slices.Index(n.Holder.inside, n))
	}
	return Address{slices.Index(n.File.Documents, n)}
}

// Node returns the field at an address, or nil.
func (f *File) Node(address Address) *Node {
	var n *Node
	nodes := f.Documents
	for _, position := range address {
		if n != nil && n.Kind == Scalar {
			nodes = n.Inside()
		}
		if position >= len(nodes) {
			return nil
		}
		n = nodes[position]
		nodes = n.Children
	}
	return n
}

func (n *Node) isBlockString() bool { return n.style == literal || n.style == folded }

// inFlow reports whether the field is written between brackets or braces.
func (n *Node) inFlow() bool { return n.Parent != nil && n.Parent.style == flow }

// column is that of the key or dash.
func (n *Node) column() int { return n.File.column(n.entry) }
