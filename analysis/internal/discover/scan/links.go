package scan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// links is what a kustomization or a Chart.yaml points at, as it is written.
type links struct {
	// Uses lists the files, folders and addresses that are built into it.
	Uses []string
	// Configs lists those of Uses that can name further files.
	Configs []string
	// Names lists every other string that could be a file's name.
	Names []string
	// Remote is set when it takes in something from another place.
	Remote bool
	// Partial is set for a library chart, or a component with no resources, which cannot render alone.
	Partial bool
	// Component is set for a component. If it also alters what its users have, Resources lists its own.
	Component bool
	Resources []string
	// Foreign is set for a file that only has the name of a kustomization or chart.
	Foreign bool
	// Unread is set when the file cannot be read, so that it could name anything.
	Unread bool
}

var listItem = regexp.MustCompile(`(?m)^\s*-\s+["']?([^\s"'#]+)`)

func firstDocument(content []byte) (object.Node, error) {
	documents, err := object.Documents(content)
	if err != nil || len(documents) == 0 {
		return object.Node{}, err
	}
	return object.WrapJSON(documents[0].JSON), nil
}

func kustomizationLinks(content []byte) links {
	var found links
	root, err := firstDocument(content)
	if err != nil {
		// It will not build. What it seems to list still belongs to it, and must not become a root.
		for _, match := range listItem.FindAllSubmatch(content, -1) {
			found.Uses = append(found.Uses, string(match[1]))
		}
		return found
	}
	if found.Component = root.Get("kind").Str() == "Component"; found.Component {
		resources := root.Get("resources").Strings()
		if found.Partial = len(resources) == 0; altersOthers(root) {
			found.Resources = resources
		}
	}
	found.Foreign = strings.HasPrefix(root.Get("apiVersion").Str(), "kustomize.toolkit.fluxcd.io/")
	for key, field := range root.Fields() {
		switch strings.ToLower(key) {
		case "resources", "bases", "components":
			found.Uses = append(found.Uses, field.Strings()...)
		case "transformers", "generators", "validators":
			found.Uses = append(found.Uses, field.Strings()...)
			found.Configs = append(found.Configs, field.Strings()...)
			for _, inline := range field.Strings() {
				found.Names = append(found.Names, namesIn([]byte(inline))...)
			}
		case "helmcharts":
			found.addCharts(field, root.Get("helmGlobals", "chartHome").Str())
		case "apiversion", "kind", "namespace", "images", "labels", "commonlabels", "commonannotations":
		default:
			found.Names = append(found.Names, namesUnder(field)...)
		}
	}
	return found
}

// altersOthers reports whether a component has more than what makes its own objects.
func altersOthers(component object.Node) bool {
	own := strings.Fields(`apiVersion kind metadata resources namespace labels commonLabels commonAnnotations
		configMapGenerator secretGenerator generatorOptions`)
	for key := range component.Fields() {
		if !slices.Contains(own, key) {
			return true
		}
	}
	return len(component.Find("configMapGenerator[].behavior"))+len(component.Find("secretGenerator[].behavior")) > 0
}

func (l *links) addCharts(charts object.Node, home string) {
	home = cmp.Or(home, "charts")
	for _, chart := range charts.Items() {
		name := chart.Get("name").Str()
		l.Uses = append(l.Uses, home+"/"+name, home+"/"+name+"-"+chart.Get("version").Scalar()+"/"+name)
		l.Remote = l.Remote || chart.Get("repo").Exists()
	}
	l.Names = append(l.Names, namesUnder(charts)...)
}

func namesUnder(root object.Node) []string {
	var names []string
	root.Walk(func(node object.Node) bool {
		if text := node.Str(); text != "" && !strings.Contains(text, "\n") {
			names = append(names, text)
			// A generator's file can be written as key=file.
			if _, file, found := strings.Cut(text, "="); found {
				names = append(names, file)
			}
		}
		return true
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// namesIn lists the strings of a transformer's or generator's configuration.
func namesIn(content []byte) []string {
	// A file that does not parse names nothing more than it could before the fault.
	documents, _ := object.Documents(content)
	var names []string
	for _, document := range documents {
		names = append(names, namesUnder(object.WrapJSON(document.JSON))...)
	}
	return names
}

func configLinks(content []byte) links { return links{Names: namesIn(content)} }

func chartLinks(content []byte) links {
	root, err := firstDocument(content)
	found := links{
		Partial: root.Get("type").Str() == "library",
		Foreign: err == nil && root.Get("kind").Exists() && root.Get("metadata").Exists(),
	}
	for _, repository := range root.Find("dependencies[].repository") {
		if dir, local := strings.CutPrefix(repository.Str(), "file://"); local {
			found.Uses = append(found.Uses, dir)
		} else if repository.Str() != "" {
			found.Remote = true
		}
	}
	return found
}

// isAddress tells a remote resource from a path that does not exist.
func isAddress(use string) bool {
	first, _, hasPath := strings.Cut(use, "/")
	startsWithHost := hasPath && strings.Contains(strings.Trim(first, "."), ".")
	return startsWithHost || strings.Contains(use, "://") || strings.HasPrefix(use, "git@")
}
