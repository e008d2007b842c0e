// Package manifests renders plain YAML and JSON files.
package manifests

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Spec is the manifests of one folder that nothing is known to install. Other YAML among them is ignored.
type Spec struct {
	Source unit.Source
	Files  []string
}

func init() { unit.Register[Spec]() }

// Inputs implements unit.Spec.
func (s Spec) Inputs() []unit.Input {
	inputs := make([]unit.Input, len(s.Files))
	for i, file := range s.Files {
		inputs[i] = unit.Input{Source: s.Source, Path: file}
	}
	return inputs
}

var _ unit.ParseOnlySpec = Spec{}

// ParsesOnly implements unit.ParseOnlySpec.
func (Spec) ParsesOnly() {}

// Render implements unit.Spec.
func (s Spec) Render(env unit.Env) *unit.Result {
	files, err := env.Open(s.Source)
	if err != nil {
		return unit.Stopped(err)
	}
	result := &unit.Result{}
	for _, file := range s.Files {
		content, err := files.ReadFile(file)
		if err != nil {
			return unit.Stopped(err)
		}
		if stop := unit.Withheld(file, content); stop != nil {
			result.Stop, result.Partial = stop, true
			continue
		}
		objects, others, err := classify(content, object.Origin{Path: file, Remote: !s.Source.Local()})
		switch {
		case err == nil:
			result.Objects = append(result.Objects, objects...)
		case LooksTemplated(content):
			result.Notes = append(result.Notes, fmt.Sprintf("%s is left out: it is a template for another tool.", file))
		default:
			return &unit.Result{Stop: unit.StopInFile(s.Source, file, err)}
		}
		if (err != nil || len(others) > 0) && s.Source.Local() {
			result.PassedOver = append(result.PassedOver, file)
		}
	}
	return result
}

// Loose decodes the documents that are objects for a cluster, and passes over the others.
func Loose(content []byte, origin object.Origin) ([]*object.Object, error) {
	objects, _, err := classify(content, origin)
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// classify separates the objects for a cluster from the other documents.
// It goes on after a fault, and returns the first one.
func classify(content []byte, origin object.Origin) (objects []*object.Object, others []object.Document, fault error) {
	for document, err := range object.EachDocument(content) {
		var more []*object.Object
		if err == nil {
			more, err = document.Objects(origin)
		}
		if err != nil && !errors.Is(err, object.ErrNotObject) {
			fault = cmp.Or(fault, err)
		} else if err != nil || slices.ContainsFunc(more, isToolConfiguration) {
			others = append(others, document)
		}
		objects = append(objects, slices.DeleteFunc(more, isToolConfiguration)...)
	}
	return objects, others, fault
}

// Intact returns the objects of the documents that parse.
func Intact(content []byte, origin object.Origin) []*object.Object {
	// Its caller reports the other documents.
	objects, _, _ := classify(content, origin)
	return objects
}

// toolGroups hold files that are shaped like objects and are read by a tool, never by a cluster.
var toolGroups = []string{
	"kustomize.config.k8s.io", "config.kubernetes.io", "kpt.dev", "fn.kpt.dev",
	"backstage.io", "scaffolder.backstage.io",
	"skaffold", "kind.x-k8s.io", "k3d.io", "eksctl.io", "kubeadm.k8s.io", "kops.k8s.io", "k0sctl.k0sproject.io",
	"cli.kyverno.io", "chainsaw.kyverno.io", "kuttl.dev", "viaduct.ai", "audit.k8s.io", "apiserver.config.k8s.io",
}

func isToolConfiguration(o *object.Object) bool {
	return isMarkedForTool(o.Root()) || (o.Group == "" && o.APIVersion != "v1") || !o.Get("metadata").Written()
}

// isMarkedForTool reports whether a document itself says that it is not for a cluster.
func isMarkedForTool(document object.Node) bool {
	version := document.Get("apiVersion").Str()
	return slices.Contains(toolGroups, object.GroupOf(version)) || version == "builtin" ||
		document.Get("$patch").Exists() ||
		document.Get("metadata", "annotations", "config.kubernetes.io/local-config").Scalar() == "true"
}

// LooksTemplated reports whether text holds the markup of a template where YAML would take it for syntax.
func LooksTemplated(content []byte) bool {
	for line := range bytes.Lines(content) {
		for _, opening := range []string{"{{", "{%", "<%", "%{"} {
			before, _, found := bytes.Cut(line, []byte(opening))
			before = bytes.TrimSpace(before)
			// Inside a quoted or longer string, braces are text, as in an alert's description.
			if found && (len(before) == 0 || bytes.HasSuffix(before, []byte(":")) || string(before) == "-") {
				return true
			}
		}
	}
	return false
}

// HasExtension reports whether a file's name is that of a manifest.
func HasExtension(file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file)))
}
