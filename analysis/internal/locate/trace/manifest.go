package trace

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// inManifest traces a field to the document that its object is written in.
func (t *Tracer) inManifest(q query) Trail {
	document, found := t.documentOf(q.object)
	if !found {
		return nil
	}
	if q.object.Kind == "Application" && document.Node.Get("kind").Str() == "ApplicationSet" {
		document = document.find(object.Keys("spec", "template"))
	}
	return Trail{document.find(q.path).comparedWith(q.value)}
}

// documentOf finds where an object is written in the file that it came from.
func (t *Tracer) documentOf(o *object.Object) (Spot, bool) {
	var candidates []Spot
	for _, document := range t.documents(o.Origin.Path) {
		// Where the line is known, only the first document that reaches it counts.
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
