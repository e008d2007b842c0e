// Package schematest mutates valid objects, for the tests that compare our verdicts with a real API server's.
package schematest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Mutator makes one random edit of the sort that people make. It knows nothing of the constraints under test.
type Mutator struct {
	*rand.Rand
	// byKey holds every field of the valid objects, to borrow from.
	byKey map[string][]object.Node
}

// NewMutator returns a mutator that gives the same edits for the same seed.
func NewMutator(seed uint64, valid []*object.Object) Mutator {
	m := Mutator{rand.New(rand.NewPCG(seed, 0)), map[string][]object.Node{}}
	for _, o := range valid {
		for _, n := range Editable(o, true) {
			m.byKey[role(n)] = append(m.byKey[role(n)], n)
		}
	}
	return m
}

// role is a field's key, or for a list's item the key of the list.
func role(n object.Node) string {
	if path := n.Path(); n.Key() == "" {
		return path[len(path)-2].Key + "[]"
	}
	return n.Key()
}

// Editable lists the fields that leave the request's address as it is.
func Editable(o *object.Object, mayRename bool) []object.Node {
	var nodes []object.Node
	o.Root().Walk(func(n object.Node) bool {
		path := n.Path().String()
		fixed := slices.Contains([]string{"", "apiVersion", "kind", "metadata", "metadata.namespace"}, path)
		if !fixed && (mayRename || path != "metadata.name") {
			nodes = append(nodes, n)
		}
		return true
	})
	return nodes
}

func pick[T any](m Mutator, from []T) T { return from[m.IntN(len(from))] }

var (
	oddTexts = []any{
		"", "other", "Not_Valid!", "with space", "-dash", "a.b", "a/b", "/abs", "../up",
		"8080", "150%", "512MB", "10Gi", "1m", strings.Repeat("long", 17),
	}
	oddNumbers = []any{
		int64(-1), int64(0), int64(1), int64(2), int64(101), int64(30080), int64(70000), int64(1) << 33, 1.5,
	}
)

// Mutate returns a changed copy of o, and what was done.
func (m Mutator) Mutate(t testing.TB, o *object.Object, mayRename bool) (*object.Object, string) {
	for {
		n := pick(m, Editable(o, mayRename))
		var done string
		mutant, err := o.Edited(func(content map[string]any) { done = m.edit(content, n) })
		if err == nil && string(mutant.JSON) != string(o.JSON) {
			return mutant, fmt.Sprintf("%s: %s %s", o.ID, n.Path(), done)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func (m Mutator) edit(content map[string]any, n object.Node) string {
	path, root := n.Path(), object.Wrap(content)
	parent, last := root.At(path[:len(path)-1]), path[len(path)-1]
	set := func(at object.Node, value any) string {
		steps := at.Path()
		if holder, step := root.At(steps[:len(steps)-1]), steps[len(steps)-1]; step.Item {
			holder.Value.([]any)[step.Index] = runtime.DeepCopyJSONValue(value)
		} else {
			holder.Map()[step.Key] = runtime.DeepCopyJSONValue(value)
		}
		return "set to " + string(object.Wrap(value).JSON())
	}
	items, _ := parent.Value.([]any)
	_, isText := n.Value.(string)
	_, isNumber := n.Int()
	canMoveUp := len(path) > 1 && !last.Item && !path[len(path)-2].Item &&
		!root.At(path[:len(path)-2]).Get(last.Key).Exists()
	switch choice := m.IntN(12); {
	case choice <= 1 && last.Item:
		set(parent, slices.Delete(slices.Clone(items), last.Index, last.Index+1))
		return "removed"
	case choice <= 1:
		delete(parent.Map(), last.Key)
		return "removed"
	case choice == 2 && last.Item:
		set(parent, append(slices.Clone(items), n.Value))
		return "repeated"
	case choice == 2:
		delete(parent.Map(), last.Key)
		key := m.typo(last.Key)
		parent.Map()[key] = n.Value
		return "renamed to " + key
	case choice == 3 && canMoveUp:
		delete(parent.Map(), last.Key)
		root.At(path[:len(path)-2]).Map()[last.Key] = n.Value
		return "moved up"
	case choice == 4:
		return set(n, pick(m, []any{n.Scalar(), []any{n.Value}, map[string]any{}, int64(5), true, nil}))
	case choice == 5 && isText:
		return set(n, m.typo(n.Str()))
	case choice <= 8 && isText:
		return set(n, pick(m, oddTexts))
	case choice <= 8 && isNumber:
		return set(n, pick(m, oddNumbers))
	case choice <= 8 && (n.Value == true || n.Value == false):
		return set(n, !n.Bool())
	case choice <= 10 && n.IsMap():
		if donor := pick(m, m.byKey[role(n)]); len(donor.Keys()) > 0 {
			key := pick(m, donor.Keys())
			return "gets " + key + " " + set(n.Get(key), donor.Get(key).Value)
		}
	case choice == 11:
		return set(n, pick(m, m.byKey[role(n)]).Value)
	}
	return ""
}

// typo drops a letter or changes the case.
func (m Mutator) typo(text string) string {
	if text == "" {
		return text
	}
	i := m.IntN(len(text))
	return pick(m, []string{text[:i] + text[i+1:], strings.ToLower(text), strings.ToUpper(text[:1]) + text[1:]})
}
