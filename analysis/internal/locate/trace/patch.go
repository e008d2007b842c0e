package trace

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var nameField = object.Keys("metadata", "name")

// inPatch returns what one entry of a list of patches writes to a field.
func (t *Tracer) inPatch(q query, entry Spot, dir string) (trail Trail) {
	target := entry.Node.Get("target")
	if target != nil && !selects(target.Get("kind").Str(), target.Get("name").Str(), q.object) {
		return nil
	}
	for _, patch := range t.patchDocuments(entry, dir) {
		switch {
		case patch.Node.Kind == yamledit.List:
			for _, operation := range patch.Node.Items() {
				trail = append(trail, inOperation(q, patch.at(operation))...)
			}
		case q.path.HasPrefix(nameField), q.path.String() == "kind", q.path.String() == "apiVersion":
			// A patch names its object by these fields, and does not write them.
		case target != nil,
			selects(patch.Node.Get("kind").Str(), patch.Node.Get("metadata", "name").Str(), q.object):
			trail = append(trail, patch.find(pathInPatch(q, patch.Node)).comparedWith(q.value))
		}
	}
	return trail
}

// patchDocuments returns the patches of an entry, which holds them inline or names their file.
func (t *Tracer) patchDocuments(entry Spot, dir string) (documents []Spot) {
	for _, inline := range []*yamledit.Node{entry.Node, entry.Node.Get("patch")} {
		for _, document := range inline.Inside() {
			documents = append(documents, entry.at(document))
		}
	}
	for _, file := range []string{entry.Node.Str(), entry.Node.Get("path").Str()} {
		if len(documents) == 0 && file != "" && dir != "" {
			documents = t.documents(path.Join(dir, file))
		}
	}
	return documents
}

// selects reports whether a patch's target matches an object. The name need only be a part of the object's,
// since later kustomizations can add a prefix or a suffix.
func selects(kind, name string, o *object.Object) bool {
	matches := func(pattern, text string) bool {
		matched, err := regexp.MatchString(pattern, text)
		return err == nil && matched
	}
	return (kind == "" || matches("^(?:"+kind+")$", o.Kind)) &&
		(name == "" || strings.Contains(name, "${") || matches(`(?:^|[-.])(?:`+name+`)(?:$|[-.])`, o.Name))
}

// mergeKeys are what Kubernetes merges lists by, where items have no name.
var mergeKeys = []string{"mountPath", "containerPort", "port", "devicePath", "ip", "topologyKey"}

// pathInPatch turns the positions in a rendered path into those that the same items have in a strategic merge patch.
func pathInPatch(q query, patch *yamledit.Node) object.Path {
	steps := q.path.Join()
	for i, step := range q.path {
		list, missing := patch.Find(steps[:i])
		if !step.Item || len(missing) > 0 {
			continue
		}
		rendered := q.object.Root().At(q.path[:i+1])
		for position, item := range list.Items() {
			for _, key := range mergeKeys {
				value := item.Get(key).Str()
				if value != "" && value == rendered.Get(key).Scalar() && item.Get("name") == nil {
					steps[i] = object.Step{Item: true, Index: position}
				}
			}
		}
	}
	return steps
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// inOperation returns what one operation of a JSON patch writes to a field.
func inOperation(q query, operation Spot) Trail {
	pointer := operation.Node.Get("path")
	if !strings.HasPrefix(pointer.Str(), "/") || operation.Node.Get("op").Str() == "test" {
		return nil
	}
	tokens := strings.Split(pointer.Str()[1:], "/")
	for i, step := range q.path[:min(len(tokens), len(q.path))] {
		otherItem := step.Item && tokens[i] != "-" && tokens[i] != strconv.Itoa(step.Index)
		if otherItem || (!step.Item && unescapePointer.Replace(tokens[i]) != step.Key) {
			return nil
		}
	}
	value := operation.Node.Get("value")
	switch {
	case len(tokens) > len(q.path):
		return Trail{operation.at(pointer).as(Near)}
	case value == nil:
		return Trail{operation.at(pointer).as(Relay)}
	}
	last, name := q.path[len(tokens)-1], value.Get("name")
	if last.Name != "" && !name.Templated() && name.Str() != last.Name {
		return nil
	}
	written := operation.at(value).find(q.path[len(tokens):]).comparedWith(q.value)
	if len(tokens) < len(q.path) {
		return Trail{written}
	}
	return Trail{operation.at(pointer).as(max(written.Role, Relay)), written}
}
