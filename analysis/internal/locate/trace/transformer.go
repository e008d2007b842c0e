package trace

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// transformer is a setting of a kustomization, or of an owner, that writes to fields of many objects.
type transformer struct {
	// fields lists the keys of the fields that it writes.
	fields []string
	// settings lists the keys that lead to it. Lists on the way are passed through.
	settings [][]string
	// writes returns the fields of a setting that have a part in a rendered field.
	writes func(q query, setting *yamledit.Node) []*yamledit.Node
}

var transformers = []transformer{
	{[]string{"namespace"}, [][]string{{"namespace"}, {"targetNamespace"}}, sameText},
	{[]string{"name"}, [][]string{{"namePrefix"}, {"nameSuffix"}}, affix},
	{
		[]string{"labels", "matchLabels", "selector"},
		[][]string{{"labels", "pairs"}, {"commonLabels"}, {"commonMetadata", "labels"}},
		samePairs,
	},
	{[]string{"annotations"}, [][]string{{"commonAnnotations"}, {"commonMetadata", "annotations"}}, samePairs},
	{[]string{"replicas"}, [][]string{{"replicas"}}, replicaCount},
	{[]string{"image"}, [][]string{{"images"}}, imageParts},
}

// inTransformers returns the transformers among some settings that write a field.
func inTransformers(q query, settings Spot) (trail Trail) {
	for _, tr := range transformers {
		isWritten := func(step object.Step) bool { return slices.Contains(tr.fields, step.Key) }
		if !slices.ContainsFunc(q.path[max(len(q.path)-2, 0):], isWritten) {
			continue
		}
		for _, keys := range tr.settings {
			for _, setting := range under(settings.Node, keys) {
				for _, node := range tr.writes(q, setting) {
					spot := settings.at(node)
					if q.value.IsMap() {
						spot.Role = Near
					}
					trail = append(trail, spot)
				}
			}
		}
	}
	return trail
}

// under returns the fields at a chain of keys, and goes through every item of a list on the way.
func under(node *yamledit.Node, keys []string) (found []*yamledit.Node) {
	switch {
	case node == nil:
		return nil
	case node.Resolved().Kind == yamledit.List:
		for _, item := range node.Items() {
			if item.Resolved().Kind != yamledit.List {
				found = append(found, under(item, keys)...)
			}
		}
		return found
	case len(keys) == 0:
		return []*yamledit.Node{node.Resolved()}
	}
	return under(node.Get(keys[0]), keys[1:])
}

// when returns a list of the one field, if the condition holds and the field exists.
func when(condition bool, node *yamledit.Node) []*yamledit.Node {
	if !condition || node == nil {
		return nil
	}
	return []*yamledit.Node{node}
}

func sameText(q query, setting *yamledit.Node) []*yamledit.Node {
	return when(setting.Str() != "" && setting.Str() == q.value.Scalar(), setting)
}

func affix(q query, setting *yamledit.Node) []*yamledit.Node {
	inName := q.path.HasPrefix(nameField) && strings.Contains(q.value.Str(), setting.Str())
	return when(inName && setting.Str() != "", setting)
}

func samePairs(q query, setting *yamledit.Node) (pairs []*yamledit.Node) {
	for _, pair := range setting.Children {
		rendered := q.value.Get(pair.Key)
		if pair.Key == q.value.Key() {
			rendered = q.value
		}
		pairs = append(pairs, when(rendered.Exists() && agrees(pair, rendered), pair)...)
	}
	return pairs
}

func replicaCount(q query, setting *yamledit.Node) []*yamledit.Node {
	count := setting.Get("count")
	return when(count.Str() == q.value.Scalar() && selects("", setting.Get("name").Str(), q.object), count)
}

func imageParts(q query, setting *yamledit.Node) []*yamledit.Node {
	image := object.ParseImage(q.value.Str())
	if setting.Kind == yamledit.Scalar {
		// Argo CD writes an entry as "old=new:tag".
		return when(setting.Value == q.value.Str() || strings.HasSuffix(setting.Value, "="+q.value.Str()), setting)
	}
	name := setting.Get("newName")
	if name.Str() != image.Repository && (name != nil || setting.Get("name").Str() != image.Repository) {
		return nil
	}
	tag, digest := setting.Get("newTag"), setting.Get("digest")
	return slices.Concat(
		when(true, name),
		when(digest.Str() == image.Digest, digest),
		when(tag.Str() == image.Tag, tag),
	)
}
