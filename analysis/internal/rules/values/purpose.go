package values

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// holdsAnchor reports whether a key is there for an anchor that the same text uses, or is named like such a key.
func (s stray) holdsAnchor() bool {
	name := s.Key()
	if strings.HasPrefix(name, "x-") || strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") {
		return true
	}
	return slices.ContainsFunc(s.texts(), func(text []byte) bool { return bytes.Contains(text, []byte("&")) && anchorUnder(text, name) })
}

// texts returns the YAML in which the values may be written.
func (w written) texts() [][]byte {
	files := []string{w.file()}
	var texts [][]byte
	if w.layer != nil && w.layer.Object != (object.ID{}) {
		holder := w.release.Unit.Owner
		if holder == nil || holder.Kind != w.layer.Object.Kind {
			holder = w.release.Revision.Cluster(w.release.Unit.Cluster).Get(w.layer.Object)
		}
		if holder != nil {
			files, texts = append(files, holder.Origin.Path), append(texts, []byte(holder.Root().At(w.layer.Field).Str()))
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
			under[node], used = inside, used || !inside && under[node.Alias]
			for i, child := range node.Content {
				walk(child, inside || node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == name)
			}
		}
		if walk(&document, false); used {
			return true
		}
	}
}

// sharing knows who else reads the values that a stray is written in.
type sharing struct {
	renderer *whatif.Renderer
	// readers lists, by place, one release of each chart that is given the values there.
	readers map[string][]*whatif.Release
	// foreign says, by file, whether something reads it as other than values.
	foreign map[string]bool
}

func newSharing(renderer *whatif.Renderer) *sharing {
	s := &sharing{renderer: renderer, readers: map[string][]*whatif.Release{}, foreign: map[string]bool{}}
	for _, pair := range renderer.Reached() {
		s.add(pair.After)
	}
	return s
}

func (s *sharing) add(release *whatif.Release) {
	for i := range release.Layers {
		place := written{release: release, layer: &release.Layers[i]}.place()
		if !slices.ContainsFunc(s.readers[place], func(other *whatif.Release) bool { return sameChart(other, release) }) {
			s.readers[place] = append(s.readers[place], release)
		}
	}
}

func sameChart(a, b *whatif.Release) bool { return a.Source == b.Source && a.Dir == b.Dir }

// alsoData reports whether the values file is read in another way too, as by a generator of Applications.
func (s *sharing) alsoData(w written) bool {
	file := w.file()
	if _, known := s.foreign[file]; !known && file != "" && !w.areDefaults() && len(w.layer.Field) == 0 {
		s.foreign[file] = false
		for _, reader := range w.release.Revision.Readers(file) {
			s.foreign[file] = s.foreign[file] || reader.Generator
			for _, release := range s.renderer.Releases(w.release.Revision, reader) {
				s.add(release)
			}
		}
	}
	return s.foreign[file]
}

// forAnotherChart reports whether another chart is given the same values, and reads the key or is unseen.
func (s *sharing) forAnotherChart(key stray) bool {
	// This finds the readers that the change does not reach.
	s.alsoData(key.written)
	return slices.ContainsFunc(s.readers[key.place()], func(other *whatif.Release) bool {
		return !sameChart(other, key.release) && other.Chart != key.release.Chart && (other.Describe() == nil || !ignores(other, key.Path()))
	})
}
