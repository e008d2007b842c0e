package values

import (
	"bytes"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
)

// viewAt returns what a chart does with the key at a path.
func viewAt(view usage.View, key object.Path) usage.View {
	for _, step := range key {
		view = view.Child(stepName(step))
	}
	return view
}

// readsAny reports whether the chart can read any of those keys of a map.
func readsAny(view usage.View, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return view.Child(key).Read() })
}

// namesAny reports whether a template spells out any of those keys of a map.
func namesAny(view usage.View, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return view.Child(key).Named })
}

func stepName(step object.Step) string {
	if step.Item {
		return usage.Any
	}
	return step.Key
}

func parentOf(key object.Path) object.Path { return slices.Clip(key[:len(key)-1]) }

func isScalar(node object.Node) bool { return node.Exists() && !node.IsMap() && !node.IsList() }

// isTrue reports whether a template's if takes the value for true.
func isTrue(node object.Node) bool {
	if !isScalar(node) {
		return len(node.Map())+len(node.Items()) > 0
	}
	return node.Bool() || node.Str() != "" || (node.Value != "" && node.Scalar() != "0" && node.Scalar() != "false")
}

// isBlank reports whether a value is null, or an empty text, map or list.
func isBlank(node object.Node) bool {
	return node.Value == "" || (!isScalar(node) && !isTrue(node))
}

func sameJSON(a, b object.Node) bool { return bytes.Equal(a.JSON(), b.JSON()) }
