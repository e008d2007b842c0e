package values

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// holdsAnchor reports whether a key holds a YAML anchor that the same text uses, or is named like such a key.
func (s unreadKey) holdsAnchor() bool {
	name := s.Key()
	if strings.HasPrefix(name, "x-") || strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") {
		return true
	}
	return slices.ContainsFunc(s.texts(), func(text []byte) bool {
		return bytes.Contains(text, []byte("&")) && anchorUnder(text, name)
	})
}

// texts returns the YAML in which the values may be written.
func (w valueSet) texts() [][]byte {
	files := []string{w.file()}
	var texts [][]byte
	if w.layer != nil && w.layer.Object != (object.ID{}) {
		holder := w.release.Unit.Owner
		if holder == nil || holder.Kind != w.layer.Object.Kind {
			holder = w.release.Revision.Cluster(w.release.Unit.Cluster).Get(w.layer.Object)
		}
		if holder != nil {
			files = append(files, holder.Origin.Path)
			texts = append(texts, []byte(holder.Root().At(w.layer.Field).Str()))
		}
	}
	for _, name := range files {
		if content, err := w.release.Revision.Tree().ReadFile(name); err == nil {
			texts = append(texts, tree.Text(content))
		}
	}
	return texts
}

// anchorUnder reports whether a key of that name holds something that an alias outside it uses.
func anchorUnder(text []byte, name string) bool {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return false
		}
		under, used := map[*yaml.Node]bool{}, false
		var walk func(node *yaml.Node, inside bool)
		walk = func(node *yaml.Node, inside bool) {
			under[node], used = inside, used || (!inside && under[node.Alias])
			for i, child := range node.Content {
				walk(child, inside || (node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == name))
			}
		}
		walk(&document, false)
		if used {
			return true
		}
	}
}
