package kustomize

import (
	"regexp"
	"slices"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// kustomization is one kustomization of a build. Preparing rewrites its references, and keeps every item's position.
type kustomization struct {
	types.Kustomization
	dir place
	// file and text are empty for an implied kustomization.
	file string
	text []byte
	// ownResources and ownImages count the items that do not come from bases and imageTags.
	ownResources, ownImages int
	// overridden gives the owner's field for the items that an override wrote.
	overridden map[item]object.Path
	// inflated gives the chart's item for the resources that a chart rendered, by their index.
	inflated map[int]item
	// dropped lists the items that the library does not get.
	dropped map[item]bool
	// documents lists the marks of the documents that it and its bases hold.
	documents []int
	// targets lists the files that its items name, in the tree under review.
	targets map[item]string
	// patchTexts holds the files that it names beside its resources.
	patchTexts [][]byte
	prepared   bool
}

// item is an item of one of a kustomization's lists.
type item struct {
	list  string
	index int
}

func readKustomization(dir place, lenient bool) (*kustomization, error) {
	k := &kustomization{dir: dir}
	for _, name := range FileNames {
		switch file := dir.join(name); {
		case file.stat() != tree.File:
		case k.file != "":
			return nil, k.faultAt(1, unit.Failed("%s holds more than one kustomization", dir))
		default:
			k.file = file.path
		}
	}
	if k.file == "" {
		return nil, dir.lacksKustomization()
	}
	content, err := dir.files.ReadFile(k.file)
	if err != nil {
		return nil, err
	}
	k.text = tree.Text(content)
	if err := object.CheckBounds(k.text); err != nil {
		return nil, unit.StopInFile(dir.source, k.file, err)
	}
	if lenient {
		err = yaml.Unmarshal(k.text, &k.Kustomization)
	} else {
		err = k.Unmarshal(k.text)
	}
	if err != nil {
		return nil, k.unreadable(err)
	}
	k.ownResources, k.ownImages = len(k.Resources), len(k.Images)
	k.FixKustomization()
	if !lenient && k.CheckEmpty() != nil {
		return nil, k.faultAt(1, unit.Failed("%s is empty", k))
	}
	if faults := k.EnforceFields(); len(faults) > 0 {
		key, _, _ := strings.Cut(faults[0], " ")
		return nil, k.faultAt(k.line(object.Keys(key)), unit.Failed("%s: %s", k, faults[0]))
	}
	return k, nil
}

func (p place) lacksKustomization() *unit.Stop {
	stop := unit.Failed("the folder %s holds no kustomization", p)
	if p.source.Local() {
		stop.Missing = p.join(FileNames[0]).path
	}
	return stop
}

func (k *kustomization) String() string {
	if k.file == "" {
		return k.dir.String()
	}
	return place{k.dir.mounted, k.file}.String()
}

var (
	fieldInError    = regexp.MustCompile(`unknown field "(.*)"|struct field \S*?(\w+) of type`)
	unquotedInError = regexp.MustCompile(`unmarshal (number|bool) into Go struct field \S*?(\w+) of type string`)
)

// unreadable locates the error for a file that is no kustomization.
func (k *kustomization) unreadable(err error) *unit.Stop {
	if _, syntax := object.Documents(k.text); syntax != nil {
		return unit.StopInFile(k.dir.source, k.file, syntax)
	}
	if match := unquotedInError.FindStringSubmatch(err.Error()); match != nil {
		line := firstKeyLine(k.nodes(), func(key, value *yamlnodes.Node) bool { return key.Value == match[2] && value.Tag != "!!str" })
		if line > 0 {
			return k.faultAt(line, unit.Failed("%s is not a valid kustomization: `%s` must be text, and without quotes it is a %s", k, match[2], match[1]))
		}
	}
	line := 1
	if match := fieldInError.FindStringSubmatch(err.Error()); match != nil {
		line = max(line, firstKeyLine(k.nodes(), func(key, _ *yamlnodes.Node) bool { return key.Value == match[1]+match[2] }))
	}
	_, message, _ := strings.Cut(err.Error(), ": ")
	return k.faultAt(line, unit.Failed("%s is not a valid kustomization: %s", k, strings.TrimPrefix(message, "json: ")))
}

func (k *kustomization) faultAt(line int, stop *unit.Stop) *unit.Stop {
	if k.dir.source.Local() && k.file != "" {
		stop.File, stop.Line = k.file, line
	}
	return stop
}

// fault places an error at an item, unless it has a place of its own.
func (k *kustomization) fault(at item, err error) *unit.Stop {
	stop := unit.StopFor(err)
	if stop.File != "" {
		return stop
	}
	if field, overridden := k.overridden[at]; overridden {
		stop.Field = field
		return stop
	}
	return k.faultAt(k.line(k.written(at)), stop)
}

// written is the field of the file that holds an item.
func (k *kustomization) written(at item) object.Path {
	switch chart, inflated := k.inflated[at.index]; {
	case at.list == "resources" && inflated:
		at = chart
	case at.list == "resources" && at.index >= k.ownResources:
		at = item{"bases", at.index - k.ownResources}
	case at.list == "images" && at.index >= k.ownImages:
		at = item{"imageTags", at.index - k.ownImages}
	}
	return object.Keys(at.list).Join(object.Step{Item: true, Index: at.index})
}

func (k *kustomization) nodes() *yamlnodes.Node {
	var root yamlnodes.Node
	if yamlnodes.Unmarshal(k.text, &root) != nil || len(root.Content) == 0 {
		return &yamlnodes.Node{}
	}
	return root.Content[0]
}

// line is where a field starts, or the nearest field above it that exists.
func (k *kustomization) line(field object.Path) int { return lineIn(k.nodes(), field) }

func lineIn(node *yamlnodes.Node, field object.Path) int {
	line := node.Line
	for _, step := range field {
		next := -1
		if step.Item && node.Kind == yamlnodes.SequenceNode && step.Index < len(node.Content) {
			next, line = step.Index, node.Content[step.Index].Line
		}
		for i := 0; node.Kind == yamlnodes.MappingNode && i+1 < len(node.Content); i += 2 {
			if node.Content[i].Value == step.Key {
				next, line = i+1, node.Content[i].Line
			}
		}
		if next < 0 {
			break
		}
		node = node.Content[next]
	}
	return line
}

// firstKeyLine finds a key at any depth, the shallowest first. It returns 0 if there is none.
func firstKeyLine(root *yamlnodes.Node, wanted func(key, value *yamlnodes.Node) bool) int {
	for queue := []*yamlnodes.Node{root}; len(queue) > 0; queue = queue[1:] {
		for i, child := range queue[0].Content {
			if queue[0].Kind == yamlnodes.MappingNode && i%2 == 0 && wanted(child, queue[0].Content[i+1]) {
				return child.Line
			}
			queue = append(queue, child)
		}
	}
	return 0
}

// forLibrary is the kustomization without its dropped items.
func (k *kustomization) forLibrary() types.Kustomization {
	out := k.Kustomization
	// The library refuses a kustomization with no fields, which dropping can leave.
	out.MetaData = &types.ObjectMeta{}
	out.HelmCharts, out.HelmGlobals = nil, nil
	out.Resources = kept(k, "resources", k.Resources)
	out.Components = kept(k, "components", k.Components)
	out.Generators = kept(k, "generators", k.Generators)
	out.Transformers = kept(k, "transformers", k.Transformers)
	out.Validators = kept(k, "validators", k.Validators)
	out.ConfigMapGenerator = kept(k, "configMapGenerator", k.ConfigMapGenerator)
	out.SecretGenerator = kept(k, "secretGenerator", k.SecretGenerator)
	out.Patches = kept(k, "patches", k.Patches)
	out.PatchesStrategicMerge = kept(k, "patchesStrategicMerge", k.PatchesStrategicMerge)
	out.PatchesJson6902 = kept(k, "patchesJson6902", k.PatchesJson6902)
	out.Replacements = kept(k, "replacements", k.Replacements)
	out.Replicas = kept(k, "replicas", k.Replicas)
	out.Vars = kept(k, "vars", k.Vars)
	out.Crds = kept(k, "crds", k.Crds)
	out.Configurations = kept(k, "configurations", k.Configurations)
	return out
}

func kept[T any](k *kustomization, list string, items []T) []T {
	var left []T
	for i, value := range items {
		if !k.dropped[item{list, i}] {
			left = append(left, value)
		}
	}
	return left
}

// suspects lists the items that can make a build fail, the last to run first.
func (k *kustomization) suspects() []item {
	var items []item
	for _, list := range []struct {
		name   string
		length int
	}{
		{"resources", len(k.Resources)}, {"configMapGenerator", len(k.ConfigMapGenerator)},
		{"secretGenerator", len(k.SecretGenerator)}, {"generators", len(k.Generators)}, {"components", len(k.Components)},
		{"patchesStrategicMerge", len(k.PatchesStrategicMerge)}, {"patches", len(k.Patches)},
		{"patchesJson6902", len(k.PatchesJson6902)}, {"replicas", len(k.Replicas)}, {"replacements", len(k.Replacements)},
		{"transformers", len(k.Transformers)}, {"vars", len(k.Vars)},
	} {
		for i := range list.length {
			if at := (item{list.name, i}); !k.dropped[at] {
				items = append(items, at)
			}
		}
	}
	slices.Reverse(items)
	return items
}

// buildsAlone is false for a component, which works on the objects of whatever includes it.
func (k *kustomization) buildsAlone() bool { return k.Kind != types.ComponentKind }
