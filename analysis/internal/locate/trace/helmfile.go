package trace

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helmfile"
)

func isHelmfileRelease(o *object.Object) bool {
	return o.Is(helmfile.Release.Group, helmfile.Release.Kind)
}

// isHelmfileTemplate reports whether a file is one that helmfile renders, as far as its name shows.
func isHelmfileTemplate(name, text string) bool {
	return path.Ext(name) == ".gotmpl" || (strings.Contains(name, "helmfile") && helmfile.NeedsRendering(text))
}

// inHelmfile traces a field of a release to its item in the helmfile. Under spec, the fields have the same names.
func (t *Tracer) inHelmfile(q query) Trail {
	items := t.helmfileItems(q.object.Origin.Path, q.object)
	if len(items) == 0 || items[0].Line != q.object.Origin.Line {
		return Trail{{Path: t.resolve(q.object.Origin.Path), Line: q.object.Origin.Line}}
	}
	if len(q.path) > 1 {
		if field := items[0].find(q.path[1:]); field.Exact() {
			return Trail{field}
		}
	}
	return Trail{{Path: items[0].Path, Line: items[0].Line}}
}

// helmfileItems lists what can hold a release's fields in a file: its own item, and then the templates.
func (t *Tracer) helmfileItems(file string, release *object.Object) (items []Spot) {
	for _, document := range t.documents(file) {
		for _, item := range document.Node.Get("releases").Items() {
			line := release.Origin.Line
			if file == release.Origin.Path && item.Line() <= line && line <= item.EndLine() {
				items = slices.Insert(items, 0, document.at(item))
			}
		}
		if templates := document.Node.Get("templates"); templates != nil {
			for _, template := range templates.Children {
				items = append(items, document.at(template))
			}
		}
	}
	return items
}

// inlineValue traces a key of values that a helmfile holds itself. Its lists can be inherited and templated,
// so the key is searched for.
func (t *Tracer) inlineValue(u *unit.Rendered, layer *unit.Layer, key object.Path) Trail {
	var found []Spot
	for _, item := range t.helmfileItems(layer.File, u.Owner) {
		for _, list := range []string{"values", "valuesTemplate", "setString", "set", "setTemplate"} {
			for _, entry := range slices.Backward(item.Node.Get(list).Items()) {
				switch isValues := strings.HasPrefix(list, "values"); {
				case isValues && len(layer.Target) == 0:
					found = append(found, item.at(entry).find(key))
				case !isValues && entry.Get("name").Str() == layer.Field[len(layer.Field)-1].Name:
					found = append(found, item.at(entry).find(object.Keys("value")))
				}
			}
		}
	}
	if len(found) == 0 {
		return t.field(u.Owner, nil).weakenedTo(Near)
	}
	return t.withStateValues(u, slices.MinFunc(found, func(a, b Spot) int { return len(a.Missing) - len(b.Missing) }))
}

var stateValue = regexp.MustCompile(`Values((?:\.\w+)+)|\bget(?:OrNil)? +"([\w.-]+)"`)

// withStateValues follows a templated line to the files of the environment that set the values which it names.
func (t *Tracer) withStateValues(u *unit.Rendered, spot Spot) (trail Trail) {
	if u.Parent == nil || !spot.Node.Templated() {
		return Trail{spot}
	}
	run := t.revision.Unit(u.Parent.ID)
	for _, match := range stateValue.FindAllStringSubmatch(t.File(spot.Path).Line(spot.Line), -1) {
		key := object.Keys(strings.Split(strings.TrimPrefix(match[1]+match[2], "."), ".")...)
		if source, found := t.lastToSet(run, spot.Path, key); found {
			trail = append(trail, source)
		}
	}
	return append(trail, spot.as(Relay))
}

// lastToSet finds a key in the plain files that a run has read, of which the later ones win.
func (t *Tracer) lastToSet(run *unit.Rendered, except string, key object.Path) (Spot, bool) {
	if run == nil {
		return Spot{}, false
	}
	for _, read := range slices.Backward(run.Reads) {
		if read.Op != unit.ReadFile || !read.Source.Local() || read.Path == except || path.Ext(read.Path) == ".gotmpl" {
			continue
		}
		for _, document := range t.documents(read.Path) {
			if spot := document.find(key); spot.Exact() {
				return spot, true
			}
		}
	}
	return Spot{}, false
}
