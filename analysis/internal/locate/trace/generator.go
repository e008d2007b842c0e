package trace

import (
	"path"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// inGenerator traces a field of a ConfigMap or Secret that a kustomization generates.
func (t *Tracer) inGenerator(q query) Trail {
	file := t.File(q.object.Origin.Path)
	if file == nil || len(file.Documents) == 0 {
		return nil
	}
	entry := file.At(q.object.Origin.Line)
	for entry != nil && entry.Parent != nil && entry.Parent.Parent != entry.Root() {
		entry = entry.Parent
	}
	if entry == nil {
		return nil
	}
	generator := Spot{Path: t.resolve(q.object.Origin.Path)}.at(entry)
	if len(q.path) >= 2 && q.path[0].Key == "data" {
		if trail := t.generatedKey(q, generator); len(trail) > 0 {
			return trail
		}
	}
	if len(q.path) >= 2 && q.path[0].Key == "metadata" {
		field := q.path[1:]
		if field[0].Key == "labels" || field[0].Key == "annotations" {
			field = object.Keys("options").Join(field...)
		}
		return Trail{generator.find(field).comparedWith(q.value)}
	}
	return Trail{{Path: generator.Path, Line: generator.Line}}
}

// generatedKey traces a key of the data to the generator's literal, file or env file.
func (t *Tracer) generatedKey(q query, generator Spot) Trail {
	key, dir := q.path[1].Key, path.Dir(q.object.Origin.Path)
	for _, literal := range generator.Node.Get("literals").Items() {
		if strings.HasPrefix(literal.Str(), key+"=") {
			return Trail{generator.at(literal)}
		}
	}
	for _, item := range generator.Node.Get("files").Items() {
		name, file, named := strings.Cut(item.Str(), "=")
		if !named {
			name, file = path.Base(name), name
		}
		file = path.Join(dir, file)
		if name != key || t.File(file) == nil {
			continue
		}
		listed := Spot{Path: generator.Path, Line: item.Line(), Role: Near}
		if documents := t.documents(file); len(q.path) > 2 && len(documents) > 0 {
			return Trail{documents[0].find(q.path[2:]).comparedWith(q.value), listed}
		}
		return Trail{{Path: t.resolve(file)}, listed}
	}
	for _, item := range generator.Node.Get("envs").Items() {
		name := path.Join(dir, item.Str())
		if line := lineStarting(t.File(name), key+"="); line > 0 {
			return Trail{{Path: t.resolve(name), Line: line}}
		}
	}
	return nil
}

func lineStarting(file *yamledit.File, prefix string) int {
	for line := 1; file != nil && line <= file.Lines(); line++ {
		if strings.HasPrefix(strings.TrimSpace(file.Line(line)), prefix) {
			return line
		}
	}
	return 0
}
