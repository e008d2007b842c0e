package yamledit

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// author writes a random document in the many ways that people do, with no help from the package.
type author struct {
	t    *rapid.T
	keys int
}

func (a *author) pick(options ...string) string { return rapid.SampledFrom(options).Draw(a.t, "style") }

func (a *author) key() string {
	a.keys++
	return fmt.Sprintf(a.pick("k%d", "k%d", `"k%d"`, "'k%d'", "é%d", "x.io/k%d"), a.keys)
}

func (a *author) scalar() string {
	return a.pick(
		"text", "two words", "12", "1.5", "true", "null",
		`"quo\"ted # no"`, "'it''s: so'", "ünï", `""`, "a#b", "{}", "[]", "!!str 7",
	)
}

func (a *author) comment() string { return a.pick("", "", " # why: {x", "  ") }

func (a *author) flow(depth int) string {
	if depth == 0 || a.pick("scalar", "more") == "scalar" {
		return a.scalar()
	}
	isMap := a.pick("map", "list") == "map"
	parts := make([]string, rapid.IntRange(1, 3).Draw(a.t, "count"))
	for i := range parts {
		if parts[i] = a.flow(depth - 1); isMap {
			parts[i] = a.key() + ": " + parts[i]
		}
	}
	text := a.pick("", " ") + strings.Join(parts, a.pick(", ", " , ")) + a.pick("", " ", ", ")
	if isMap {
		return "{" + text + "}"
	}
	return "[" + text + "]"
}

// block writes a map or a list.
func (a *author) block(indent string, depth int, isList bool) string {
	var text strings.Builder
	for i := range rapid.IntRange(1, 3).Draw(a.t, "count") {
		if i > 0 {
			text.WriteString(a.pick("", "", "\n", indent+"# a note\n"))
		}
		switch {
		case !isList:
			text.WriteString(indent + a.key() + ":" + a.value(indent, depth, true))
		case depth > 0 && a.pick("compact", "other") == "compact":
			text.WriteString(indent + "- " + strings.TrimLeft(a.block(indent+"  ", depth-1, false), " "))
		default:
			text.WriteString(indent + "-" + a.value(indent, depth, false))
		}
	}
	return text.String()
}

func (a *author) value(indent string, depth int, underKey bool) string {
	anchor, deeper := a.pick("", "", "", " &anchor"), indent+a.pick("  ", "    ")
	switch kind := a.pick("line", "line", "string", "map", "map", "list", "level list", "nothing"); {
	case kind == "nothing":
		return a.comment() + "\n"
	case kind == "string":
		header := anchor + a.pick(" |", " |-", " >", " >-") + a.comment() + "\n"
		return header + deeper + "one: # 1\n" + a.pick("", "\n") + deeper + "two\n"
	case kind == "line" || depth == 0:
		return anchor + " " + a.flow(2) + a.comment() + "\n"
	case kind == "level list" && underKey:
		return anchor + a.comment() + "\n" + a.block(indent, depth-1, true)
	default:
		return anchor + a.comment() + "\n" + a.block(deeper, depth-1, kind != "map")
	}
}

func (a *author) document() string {
	text := a.pick("", "---\n", "# heading\n", "\ufeff") + a.block("", 3, false)
	text += "last: 0" + a.pick("\n", "\n", "", "\n# the end\n")
	return strings.ReplaceAll(text, "\n", a.pick("\n", "\r\n"))
}

var newValues = []any{
	"word", "30", "yes", "", "a: b", "it's", "x # y", "[x", "line\nbreak\n", "1e3", "~", "a,b", int64(7), true, nil,
	map[string]any{"p": int64(1), "q": []any{"x", map[string]any{"r": "on"}}}, []any{"x", "z"}, map[string]any{},
}

// meaning reads a text as Kubernetes does.
func meaning(t *rapid.T, text string) object.Node {
	documents, err := object.Documents([]byte(text))
	if err != nil || len(documents) != 1 {
		t.Fatalf("%d documents, %v, in:\n%s", len(documents), err, text)
	}
	return object.WrapJSON(documents[0].JSON)
}

// gone is the value that takes a field away.
type gone struct{}

func with(data any, path object.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if step := path[0]; step.Item {
		items := data.([]any)
		if items[step.Index] = with(items[step.Index], path[1:], value); items[step.Index] == (gone{}) {
			return slices.Delete(items, step.Index, step.Index+1)
		}
		return items
	}
	fields, _ := data.(map[string]any)
	if fields == nil {
		fields = map[string]any{}
	}
	if fields[path[0].Key] = with(fields[path[0].Key], path[1:], value); fields[path[0].Key] == (gone{}) {
		delete(fields, path[0].Key)
	}
	return fields
}

// edited is an edit that was made, with the value that it should give.
type edited struct {
	text string
	err  error
	want any
	// own lists the fields whose lines it may touch.
	own []*Node
}

func anyEdit(t *rapid.T, root *Node, data object.Node) edited {
	var fields, maps, lists []object.Node
	data.Walk(func(node object.Node) bool {
		fields = append(fields, node)
		if node.IsMap() {
			maps = append(maps, node)
		} else if node.IsList() {
			lists = append(lists, node)
		}
		return true
	})
	written := func(node object.Node) *Node {
		found, missing := root.Find(node.Path())
		if len(missing) > 0 {
			t.Fatalf("%s is not found", node.Path())
		}
		return found
	}
	// Only a field that is empty or between brackets is rewritten to take more,
	// and only an emptied parent to hold less.
	ifInline := func(node *Node) *Node {
		if node.IsEmpty() || node.style == flow {
			return node
		}
		return nil
	}
	losing := func(node *Node) []*Node {
		if len(node.Parent.Children) == 1 {
			return []*Node{node.Parent}
		}
		if first := node.Parent.Children[0]; node == first && node.Parent.IsItem() {
			return []*Node{node, node.Parent.Children[1]}
		}
		return []*Node{node}
	}
	target, under := rapid.SampledFrom(fields[1:]).Draw(t, "field"), rapid.SampledFrom(maps).Draw(t, "map")
	value := rapid.SampledFrom(newValues).Draw(t, "value")
	fresh := under.Path().Child(rapid.SampledFrom([][]string{{"new"}, {"new", "deep.er"}}).Draw(t, "keys")...)
	var e edited
	switch operation := rapid.SampledFrom([]string{"set", "insert", "append", "delete", "move"}).Draw(t, "operation"); {
	case operation == "insert":
		e.text, e.err = root.Set(fresh, value)
		e.own, e.want = []*Node{ifInline(written(under))}, with(data.Value, fresh, value)
	case operation == "append" && len(lists) > 0:
		list := rapid.SampledFrom(lists).Draw(t, "list")
		e.text, e.err = root.Append(list.Path(), value)
		e.own = []*Node{ifInline(written(list))}
		e.want = with(data.Value, list.Path(), append(list.Value.([]any), value))
	case operation == "delete":
		e.text, e.err = written(target).Delete()
		e.own, e.want = losing(written(target)), with(data.Value, target.Path(), gone{})
	case operation == "move" && target.Key() != "" && !fresh.HasPrefix(target.Path()):
		e.text, e.err = written(target).Move(root, fresh)
		e.own = append(losing(written(target)), ifInline(written(under)))
		e.want = with(with(data.Value, fresh, target.Value), target.Path(), gone{})
	default:
		e.text, e.err = root.Set(target.Path(), value)
		e.own, e.want = []*Node{written(target)}, with(data.Value, target.Path(), value)
	}
	return e
}

func TestAnEditGivesTheWantedValueAndKeepsAllOtherLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := (&author{t: t}).document()
		e := anyEdit(t, Parse(before).Documents[0], meaning(t, before))
		if e.err != nil {
			t.Fatalf("%v, in:\n%s", e.err, before)
		}
		if got := meaning(t, e.text).Value; !reflect.DeepEqual(got, e.want) {
			t.Fatalf("before:\n%s\nafter:\n%s\ngot  %v\nwant %v", before, e.text, got, e.want)
		}
		if strings.HasPrefix(before, byteOrderMark) != strings.HasPrefix(e.text, byteOrderMark) {
			t.Fatalf("the byte order mark of %q is not kept", before)
		}
		rest := strings.Split(strings.TrimPrefix(e.text, byteOrderMark), "\n")
		lines := strings.Split(strings.TrimPrefix(before, byteOrderMark), "\n")
		for i, line := range lines {
			coversLine := func(n *Node) bool { return n != nil && n.Line() <= i+1 && i+1 <= n.EndLine() }
			if slices.ContainsFunc(e.own, coversLine) {
				continue
			}
			// The last line of a file with no final line break gains an ending when a line comes after it.
			at := slices.IndexFunc(rest, func(kept string) bool {
				return kept == line || (i == len(lines)-1 && kept == line+"\r")
			})
			if at < 0 {
				t.Fatalf("line %d is not kept; before:\n%s\nafter:\n%s", i+1, before, e.text)
			}
			rest = rest[at+1:]
		}
		if strings.Contains(before, "\r\n") && strings.Count(e.text, "\n") != strings.Count(e.text, "\r\n") {
			t.Fatalf("the line endings are mixed in %q", e.text)
		}
	})
}
