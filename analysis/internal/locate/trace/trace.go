// Package trace follows a rendered field back to the places in the repository that wrote it.
package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

// maxDepth bounds the layers of owners, values and variables that a trace passes, which can form a loop.
const maxDepth = 8

// Tracer traces the subjects of one revision. It keeps what it parses, and is not safe for concurrent use.
type Tracer struct {
	revision model.Revision
	files    map[string]*yamledit.File
	printed  map[[2]string]*printed
	values   map[string][]object.Node
	builds   map[string]*build
	depth    int
}

// New returns a tracer for a revision.
func New(revision model.Revision) *Tracer {
	return &Tracer{
		revision: revision, files: map[string]*yamledit.File{}, printed: map[[2]string]*printed{},
		values: map[string][]object.Node{}, builds: map[string]*build{},
	}
}

// Trace returns the places that have a part in a subject. It is empty if none is in the repository.
func (t *Tracer) Trace(subject model.Subject) Trail {
	u := t.unit(subject.Unit)
	switch {
	case subject.File != "":
		return t.inFile(subject)
	case subject.Release != nil:
		return t.valuesKey(u, subject.Release, subject.Layer, subject.Field)
	case subject.Object != nil:
		return t.field(subject.Object, subject.Field)
	case u != nil:
		return t.Unit(u.Unit)
	}
	return nil
}

// Unit returns the place that makes something a unit.
func (t *Tracer) Unit(u *unit.Unit) Trail {
	if u.Owner != nil {
		if trail := t.field(u.Owner, nil); len(trail) > 0 || u.Parent == nil {
			return trail
		}
		return t.Unit(u.Parent)
	}
	for _, name := range []string{u.Path, kustomize.FileIn(t.revision.Tree(), u.Path), path.Join(u.Path, "Chart.yaml")} {
		if t.File(name) != nil {
			return Trail{{Path: t.resolve(name), Role: Near}}
		}
	}
	return nil
}

// File returns a parsed file of the revision, or nil if it cannot be read.
func (t *Tracer) File(name string) *yamledit.File {
	name = t.resolve(name)
	file, known := t.files[name]
	if known {
		return file
	}
	if content, err := t.revision.Tree().ReadFile(name); err == nil {
		if text := string(tree.Text(content)); t.IsTemplate(name) {
			file = yamledit.ParseTemplate(text)
		} else {
			file = yamledit.Parse(text)
		}
	}
	t.files[name] = file
	return file
}

// At returns the innermost field that starts on a line, also inside a block string, or else only the line.
func (t *Tracer) At(name string, line int) Spot {
	spot := Spot{Path: name, Line: line}
	if file := t.File(name); file != nil {
		if node := file.Innermost(line); node != nil && node.Line() == line {
			spot.Node = node
		}
	}
	return spot
}

// IsTemplate reports whether a file is among the templates of a chart.
func (t *Tracer) IsTemplate(name string) bool { return t.chartOf(name) != "" }

// chartOf returns the folder of the chart that a template belongs to, or "".
func (t *Tracer) chartOf(name string) string {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if path.Base(dir) == "templates" && t.revision.Tree().Stat(path.Join(path.Dir(dir), "Chart.yaml")) == tree.File {
			return path.Dir(dir)
		}
	}
	return ""
}

// resolve follows links, since a forge shows the lines of the file that a link leads to.
func (t *Tracer) resolve(name string) string {
	if resolved, err := t.revision.Tree().Resolve(name); err == nil {
		return resolved
	}
	return name
}

func (t *Tracer) unit(id string) *unit.Rendered {
	if id == "" {
		return nil
	}
	return t.revision.Unit(id)
}

// documents returns a spot for each document of a file.
func (t *Tracer) documents(name string) []Spot {
	file := t.File(name)
	if file == nil {
		return nil
	}
	var spots []Spot
	for _, document := range file.Documents {
		spots = append(spots, Spot{Path: t.resolve(name)}.at(document))
	}
	return spots
}

func (t *Tracer) inFile(subject model.Subject) Trail {
	file := t.File(subject.File)
	switch {
	case file == nil:
		return nil
	case subject.Line > 0:
		return Trail{{Path: t.resolve(subject.File), Line: min(subject.Line, file.Lines())}}
	case len(subject.Field) == 0 || len(file.Documents) == 0:
		return Trail{{Path: t.resolve(subject.File)}}
	}
	var trail Trail
	for _, document := range t.documents(subject.File) {
		trail = append(trail, document.find(subject.Field))
	}
	return trail.sorted()[:1]
}

// field traces a field of an object. The path can go on into YAML that a string holds.
func (t *Tracer) field(o *object.Object, field object.Path) Trail {
	if t.depth++; t.depth > maxDepth {
		t.depth--
		return nil
	}
	defer func() { t.depth-- }()

	q := query{object: o, unit: t.unit(o.Unit), path: field, value: valueAt(o.Root(), field)}
	trail := t.overrides(q)
	switch {
	case o.Origin.Template != "":
		trail = append(trail, t.inChart(q)...)
	case o.Origin.Remote:
	case o.Origin.Generated:
		trail = append(trail, t.inGenerator(q)...)
	default:
		trail = append(trail, t.inManifest(q)...)
	}
	return t.withVariables(q, trail.sorted())
}

// query is a rendered field that is being traced.
type query struct {
	object *object.Object
	// unit is nil for an object that no unit renders.
	unit  *unit.Rendered
	path  object.Path
	value object.Node
}

func (q query) lastKey() string {
	if len(q.path) == 0 {
		return ""
	}
	return q.path[len(q.path)-1].Key
}

// valueAt is the node at a path, which can go on into YAML that a string holds.
func valueAt(node object.Node, path object.Path) object.Node {
	for i := range path {
		if text := node.Str(); text != "" {
			if documents, _ := object.Documents([]byte(text)); len(documents) > 0 {
				node = object.WrapJSON(documents[0].JSON)
			}
		}
		node = node.At(path[i : i+1])
	}
	return node
}

func (t *Tracer) inManifest(q query) Trail {
	document, found := t.documentOf(q.object)
	if !found {
		return nil
	}
	if q.object.Kind == "Application" && document.Node.Get("kind").Str() == "ApplicationSet" {
		document = document.find(object.Keys("spec", "template"))
	}
	return Trail{document.find(q.path).judged(q.value)}
}

// documentOf finds where an object is written in the file that it came from.
func (t *Tracer) documentOf(o *object.Object) (Spot, bool) {
	var candidates []Spot
	for _, document := range t.documents(o.Origin.Path) {
		if o.Origin.Line > 0 && (document.Node.EndLine() < o.Origin.Line || len(candidates) > 0) {
			continue
		}
		candidates = append(candidates, document)
		if strings.HasSuffix(document.Node.Get("kind").Str(), "List") {
			for _, item := range document.Node.Get("items").Items() {
				candidates = append(candidates, document.at(item))
			}
		}
	}
	return closestTo(o, candidates)
}

// closestTo picks the document that is most like an object, whose name can have gained a prefix or a suffix.
func closestTo(o *object.Object, documents []Spot) (Spot, bool) {
	if len(documents) == 0 {
		return Spot{}, false
	}
	likeness := func(document Spot) int {
		if document.Node.Get("kind").Str() != o.Kind {
			return 0
		}
		score := 1
		if name := document.Node.Get("metadata", "name").Str(); strings.Contains(o.Name, name) {
			score += 2 * len(name)
		}
		if document.Node.Get("metadata", "namespace").Str() == o.Namespace {
			score++
		}
		return score
	}
	return slices.MaxFunc(documents, func(a, b Spot) int { return likeness(a) - likeness(b) }), true
}

// find returns an object that a unit's owner refers to, or nil.
func (t *Tracer) find(u *unit.Rendered, id object.ID) *object.Object {
	if u == nil || u.Owner == nil {
		return nil
	}
	if u.Owner.ID == id {
		return u.Owner
	}
	if parent := t.unit(u.Owner.Unit); parent != nil {
		if i := slices.IndexFunc(parent.Objects, func(o *object.Object) bool { return o.ID == id }); i >= 0 {
			return parent.Objects[i]
		}
	}
	return t.revision.Cluster(u.Owner.Cluster).Get(id)
}
