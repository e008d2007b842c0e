package values

import (
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// valueSet is one set of a release's values that the repository holds.
type valueSet struct {
	release *whatif.Release
	// layer is nil for the chart's own values.yaml.
	layer  *unit.Layer
	values object.Node
}

// valueSetsOf lists a release's values, lowest first. The keys inside a Secret's value are secret too, and left out.
func valueSetsOf(release *whatif.Release) []valueSet {
	var all []valueSet
	if chart := release.Describe(); chart != nil && release.Source.Local() && path.Ext(release.Dir) != ".tgz" {
		all = append(all, valueSet{release, nil, object.Wrap(chart.Own)})
	}
	for i := range release.Layers {
		if layer := &release.Layers[i]; !layer.Secret && (layer.File != "" || layer.Object != object.ID{}) {
			all = append(all, valueSet{release, layer, object.WrapJSON(layer.Values)})
		}
	}
	return all
}

// fetchedValueSets lists the values files that a chart of this repository gets from other places. Only the chart can
// have changed there, so they count only for a release that base had too.
func fetchedValueSets(pair whatif.Pair) (all []valueSet) {
	release := pair.After
	if pair.Before == nil || !release.Source.Local() {
		return nil
	}
	for i := range release.Layers {
		if layer := &release.Layers[i]; !layer.Secret && layer.File == "" && layer.Object == (object.ID{}) {
			all = append(all, valueSet{release, layer, object.WrapJSON(layer.Values)})
		}
	}
	return all
}

// liesOutside reports whether the values are written in another repository, where this change cannot mend them.
func (w valueSet) liesOutside() bool {
	owner := w.release.Unit.Owner
	switch {
	case w.layer == nil || w.layer.File != "" || owner == nil:
		return false
	case w.layer.Object == (object.ID{}):
		return true
	case w.layer.Object == owner.ID:
		return owner.Origin.Remote
	}
	return w.release.Revision.Cluster(owner.Cluster).Get(w.layer.Object) == nil
}

// file is the file that holds the values, if one is known.
func (w valueSet) file() string {
	if w.layer == nil {
		return path.Join(w.release.Dir, "values.yaml")
	}
	return w.layer.File
}

// areDefaults reports whether the values are those of the chart itself.
func (w valueSet) areDefaults() bool {
	return w.release.Source.Local() && w.file() == path.Join(w.release.Dir, "values.yaml")
}

// location identifies the file or field in which the values are written.
func (w valueSet) location() string {
	if w.layer == nil {
		return w.file()
	}
	if w.layer.File != "" {
		return w.layer.File + w.layer.Field.String()
	}
	if w.layer.Object == (object.ID{}) {
		return string(w.layer.Values)
	}
	return w.layer.Object.String() + " " + w.layer.Field.String()
}

// sets reports whether the key is set here. A parameter that edits a list holds a copy of the rest of it.
func (w valueSet) sets(key object.Path) bool {
	return w.values.At(key).Written() && (w.layer == nil || w.layer.Target.Overlaps(key))
}

// isParameter reports whether the set holds one value that is given by its path, as with --set.
func (w valueSet) isParameter() bool { return w.layer != nil && w.layer.Target != nil }

func (w valueSet) subject(key object.Path) model.Subject {
	return model.Value(w.release.Unit.ID, w.release.Release, w.layer, key)
}

// keySubject is subject for a fault in the key itself. For a parameter, it points at the parameter's name.
func (w valueSet) keySubject(key object.Path) model.Subject {
	if owner := w.release.Unit.Owner; owner != nil && w.isParameter() && w.layer.Object.Kind == owner.Kind {
		if name := owner.Root().At(w.layer.Field).Get("name"); name.Exists() {
			return model.Field(name)
		}
	}
	return w.subject(key)
}

func (w valueSet) move(from, to object.Path) model.Edit {
	if at := w.keySubject(from); at.Object != nil {
		return model.Edit{Op: model.Replace, At: at, Old: from.String(), New: to.String()}
	}
	return model.Edit{Op: model.Move, At: w.subject(from), To: to}
}

// checkable lists the reached releases. It leaves out those that fail, since the failure is reported already,
// and those whose render the change does not touch.
func checkable(renderer *whatif.Renderer) []whatif.Pair {
	return slices.DeleteFunc(renderer.Reached(), func(pair whatif.Pair) bool {
		return pair.After.Unit.Status() == unit.StatusFailed ||
			(pair.Before != nil && pair.Before.Unit.Result == pair.After.Unit.Result)
	})
}
