package applicationset

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// namedPath is a folder or a values file that a source names, from the root of its repository.
type namedPath struct {
	url, name string
	// values is set for a file, and literal when the template has no parameter in it.
	values, optional, literal bool
	// field is where the ApplicationSet's template names it.
	field object.Path
}

// sourcesOf lists the sources of a template or of an Application, as fields of an ApplicationSet.
func sourcesOf(template map[string]any) []object.Node {
	spec := object.Wrap(map[string]any{"spec": map[string]any{"template": template}}).Get("spec", "template", "spec")
	return slices.Concat(spec.Find("source"), spec.Find("sources[]"), spec.Find("sourceHydrator.drySource"))
}

func pathsOfApplication(application *object.Object) []namedPath {
	return pathsOf(sourcesOf(application.Root().Map()), func(text string) string { return text })
}

// pathsOf lists the folders and values files that sources name, with their text filled in.
func pathsOf(sources []object.Node, fill func(string) string) (all []namedPath) {
	add := func(source, field object.Node, name string, like namedPath) {
		like.url, like.name, like.field = fill(source.Get("repoURL").Str()), cleaned(name), field.Path()
		like.literal = !isTemplate(field.Str()) && (!like.values || !isTemplate(source.Get("path").Str()))
		all = append(all, like)
	}
	for _, source := range sources {
		dir := fill(source.Get("path").Str())
		if dir != "" {
			add(source, source.Get("path"), dir, namedPath{})
		}
		values := namedPath{values: true, optional: source.Get("helm", "ignoreMissingValueFiles").Bool()}
		for _, entry := range source.Find("helm.valueFiles[]") {
			name := fill(entry.Str())
			ref, rest, _ := strings.Cut(name, "/")
			refSource := slices.IndexFunc(sources, func(other object.Node) bool {
				return "$"+other.Get("ref").Str() == ref
			})
			switch {
			case refSource >= 0:
				add(sources[refSource], entry, rest, values)
			case dir == "" || strings.Contains(name, "://"):
			case path.IsAbs(name):
				add(source, entry, name, values)
			default:
				add(source, entry, dir+"/"+name, values)
			}
		}
	}
	return all
}

// cleaned is a path from the root, which is itself empty.
func cleaned(name string) string { return path.Clean("/" + name)[1:] }
