package schema

import (
	_ "embed"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// keyedListTable has a line for each list whose items have a key: its type, its field, and the fields of an item
// that make the key, each with its default. A list of scalars names none.
//
//go:generate go run ./listkeys -o lists.txt
//go:embed lists.txt
var keyedListTable string

// keyedLists gives the words after the field, by type and field.
var keyedLists = sync.OnceValue(func() map[string]map[string][]string {
	byType := map[string]map[string][]string{}
	for line := range strings.Lines(keyedListTable) {
		words := strings.Fields(line)
		if byType[words[0]] == nil {
			byType[words[0]] = map[string][]string{}
		}
		byType[words[0]][words[1]] = words[2:]
	}
	return byType
})

// addListKeys marks the fields of a struct that are lists with keys.
func addListKeys(s *shape, t reflect.Type) {
	named, is := reflect.New(t).Interface().(interface{ OpenAPIModelName() string })
	if !is {
		return
	}
	for name, keys := range keyedLists()[named.OpenAPIModelName()] {
		if field, has := s.fields[name]; has {
			field.keyed, field.itemKeys = true, keys
			s.fields[name] = field
		}
	}
}

// keyedList reports the items that server-side apply cannot tell from an earlier one.
func (c *checker) keyedList(list object.Node, keys []string) {
	seen := map[string]object.Node{}
	for _, item := range list.Items() {
		if !item.Exists() {
			c.add(Fault{At: item, Code: "null item", Text: "is null", Defect: unit.NullItem})
			continue
		}
		identity, named, known := itemKey(item, keys)
		earlier, taken := seen[identity]
		switch {
		case !known:
		case !taken:
			seen[identity] = item
		default:
			_, earlierNamed, _ := itemKey(earlier, keys)
			c.add(Fault{
				At: named, Also: []object.Node{earlierNamed}, Defect: unit.RepeatedItem, Code: "repeated " + identity,
				Text: "repeats " + Quote(named) + " from an earlier item", Copies: equalItems(item, earlier),
			})
		}
	}
}

// itemKey is an item's key as text, and the field that stands for it in a message.
func itemKey(item object.Node, keys []string) (identity string, named object.Node, known bool) {
	if len(keys) == 0 {
		return item.Scalar(), item, item.Known() && !item.IsMap() && !item.IsList()
	}
	var values []string
	for i, word := range keys {
		key, value, hasDefault := strings.Cut(word, "=")
		field := item.Get(key)
		if !item.IsMap() || !field.Known() || (!field.Exists() && !hasDefault) {
			return "", named, false
		}
		if field.Exists() {
			value = field.Scalar()
		}
		if values = append(values, value); i == 0 {
			named = field
		}
	}
	return strings.Join(values, " "), named, true
}

// equalItems lists two items if they are equal, so that either can go.
func equalItems(item, earlier object.Node) []object.Node {
	if !reflect.DeepEqual(item.Value, earlier.Value) || !item.AllKnown() {
		return nil
	}
	return []object.Node{item, earlier}
}

// equalEarlier is equalItems for an item and any before it in its list.
func equalEarlier(item object.Node) []object.Node {
	path := item.Path()
	if len(path) == 0 || !path[len(path)-1].Item {
		return nil
	}
	before := item.Object.Root().At(path[:len(path)-1]).Items()[:path[len(path)-1].Index]
	if i := slices.IndexFunc(before, func(n object.Node) bool { return equalItems(item, n) != nil }); i >= 0 {
		return equalItems(item, before[i])
	}
	return nil
}

// saidAlready reports whether a repeated or null item is one that validation refuses anyway.
func saidAlready(fault Fault, faults []Fault) bool {
	if fault.Defect != unit.RepeatedItem && fault.Defect != unit.NullItem {
		return false
	}
	item := fault.At.Path()
	if !item[len(item)-1].Item {
		item = item[:len(item)-1]
	}
	return slices.ContainsFunc(faults, func(other Fault) bool {
		return other.Defect == unit.Invalid && other.At.Path().HasPrefix(item)
	})
}
