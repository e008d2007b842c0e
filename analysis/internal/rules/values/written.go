package values

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// written is one set of a release's values that the repository holds.
type written struct {
	release *whatif.Release
	// layer is nil for the chart's own values.yaml.
	layer  *unit.Layer
	values object.Node
}

// writtenFor lists a release's values, lowest first. The keys inside a Secret's value are secret too, and left out.
func writtenFor(release *whatif.Release) []written {
	var all []written
	if chart := release.Describe(); chart != nil && release.Source.Local() && path.Ext(release.Dir) != ".tgz" {
		all = append(all, written{release, nil, object.Wrap(chart.Own)})
	}
	for i := range release.Layers {
		if layer := &release.Layers[i]; !layer.Secret && (layer.File != "" || layer.Object != object.ID{}) {
			all = append(all, written{release, layer, object.WrapJSON(layer.Values)})
		}
	}
	return all
}

// file is the file that holds the values, if one is known.
func (w written) file() string {
	if w.layer == nil {
		return path.Join(w.release.Dir, "values.yaml")
	}
	return w.layer.File
}

// areDefaults reports whether the values are those of the chart itself.
func (w written) areDefaults() bool {
	return w.release.Source.Local() && w.file() == path.Join(w.release.Dir, "values.yaml")
}

// place is the same for values that are written in the same place.
func (w written) place() string {
	if w.layer == nil {
		return w.file()
	}
	if w.layer.File != "" {
		return w.layer.File + w.layer.Field.String()
	}
	return w.layer.Object.String() + " " + w.layer.Field.String()
}

// sets reports whether the key is set here. A parameter that edits a list holds a copy of the rest of it.
func (w written) sets(key object.Path) bool {
	return w.values.At(key).Written() && (w.layer == nil || w.layer.Target.Overlaps(key))
}

func (w written) subject(key object.Path) model.Subject {
	return model.Value(w.release.Unit.ID, w.release.Release, w.layer, key)
}

// keySubject is subject for a fault in the key itself, which a parameter spells in its name.
func (w written) keySubject(key object.Path) model.Subject {
	if owner := w.release.Unit.Owner; owner != nil && w.layer != nil && w.layer.Target != nil && w.layer.Object.Kind == owner.Kind {
		if name := owner.Root().At(w.layer.Field).Get("name"); name.Exists() {
			return model.Field(name)
		}
	}
	return w.subject(key)
}

func (w written) move(from, to object.Path) model.Edit {
	if at := w.keySubject(from); at.Object != nil {
		return model.Edit{Op: model.Replace, At: at, Old: from.String(), New: to.String()}
	}
	return model.Edit{Op: model.Move, At: w.subject(from), To: to}
}

// checkable lists the reached releases, but for those that fail: their failure is the news.
func checkable(renderer *whatif.Renderer) []whatif.Pair {
	return slices.DeleteFunc(renderer.Reached(), func(pair whatif.Pair) bool {
		return pair.After.Unit.Status() == unit.StatusFailed ||
			pair.Before != nil && pair.Before.Unit.Result == pair.After.Unit.Result
	})
}

func viewAt(view usage.View, key object.Path) usage.View {
	for _, step := range key {
		view = view.Child(stepName(step))
	}
	return view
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
	return node.Bool() || node.Str() != "" || node.Value != "" && node.Scalar() != "0" && node.Scalar() != "false"
}

// isBlank reports whether a value is null, or an empty text, map or list.
func isBlank(node object.Node) bool {
	return node.Value == "" || !isScalar(node) && !isTrue(node)
}

func chartName(release *whatif.Release) string {
	if release.Source.Local() {
		return "`" + release.Chart + "`"
	}
	return "`" + release.Chart + "` " + release.Version
}

func quoted(key object.Path) string { return "`" + key.String() + "`" }

func joined(keys []object.Path, word string) string {
	var names []string
	for _, key := range keys {
		names = append(names, quoted(key))
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " " + word + " " + names[last]
}
