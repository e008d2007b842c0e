package kustomize

import (
	"regexp"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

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
		line := firstKeyLine(k.nodes(), func(key, value *yamlnodes.Node) bool {
			return key.Value == match[2] && value.Tag != "!!str"
		})
		if line > 0 {
			return k.faultAt(line, unit.Failed(
				"%s is not a valid kustomization: `%s` must be text, and without quotes it is a %s",
				k, match[2], match[1],
			))
		}
	}
	line := 1
	if match := fieldInError.FindStringSubmatch(err.Error()); match != nil {
		line = max(line, firstKeyLine(k.nodes(), func(key, _ *yamlnodes.Node) bool {
			return key.Value == match[1]+match[2]
		}))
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

// fault points an error at an item, unless it already names a file.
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
func (k *kustomization) line(field object.Path) int {
	node := k.nodes()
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
