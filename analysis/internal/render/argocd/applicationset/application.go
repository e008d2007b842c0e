package applicationset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"dario.cat/mergo"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// resourcesFinalizer makes Argo CD delete an Application's objects with it.
const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// nameField is where an ApplicationSet names its Applications.
var nameField = object.Keys("spec", "template", "metadata", "name")

// applications makes one Application of each of a generator's parameter sets.
func (e *evaluation) applications(g generator) ([]*object.Object, error) {
	sets, err := e.params(g)
	if err != nil {
		return nil, err
	}
	template, err := e.templateFor(g)
	if err != nil {
		return nil, err
	}
	var applications []*object.Object
	for _, set := range sets {
		application, err := e.application(template, set)
		if err != nil {
			return nil, e.skipIfClustersUnknown(err)
		}
		applications = append(applications, application)
	}
	return applications, nil
}

// templateFor fills what a generator's own template leaves empty from the ApplicationSet's.
func (e *evaluation) templateFor(g generator) (map[string]any, error) {
	if g.template() == nil {
		return e.Set.Template, nil
	}
	var template map[string]any
	if err := json.Unmarshal(g.template(), &template); err != nil {
		return nil, errors.New("a generator's template is not a map")
	}
	return template, mergo.Merge(&template, copyParams(e.Set.Template))
}

func (e *evaluation) application(template map[string]any, set params) (*object.Object, error) {
	filled, err := e.syntax.fillAll(template, set, object.Keys("spec", "template"))
	if err != nil {
		return nil, err
	}
	written := object.Wrap(filled)
	finalizers := written.Get("metadata", "finalizers").Strings()
	if len(finalizers) == 0 && !e.Set.SyncPolicy.PreserveResourcesOnDeletion {
		finalizers = []string{resourcesFinalizer}
	}
	project := written.Get("spec", "project")
	if e.Set.TemplatePatch != "" {
		if written, err = e.patched(written, set); err != nil {
			return nil, unit.StopAtField(fmt.Errorf("templatePatch: %w", err), object.Keys("spec", "templatePatch"))
		}
	}
	if written.Get("metadata", "name").Str() == "" {
		return nil, unit.StopAtField(errors.New("the template gives an Application no name"), nameField)
	}
	spec := copyParams(written.Get("spec").Map())
	if project.Exists() {
		// A patch cannot move an Application to another project.
		spec["project"] = project.Value
	}
	return object.New(map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
		"metadata": e.metadata(written.Get("metadata"), finalizers), "spec": spec,
	}, e.Origin)
}

func (e *evaluation) metadata(written object.Node, finalizers []string) map[string]any {
	metadata := map[string]any{"name": written.Get("name").Value}
	if e.Namespace != "" {
		metadata["namespace"] = e.Namespace
	}
	for _, key := range []string{"labels", "annotations"} {
		if entries := written.Get(key).Map(); len(entries) > 0 {
			metadata[key] = entries
		}
	}
	// Finalizers are the one list that a patch adds to.
	added := slices.DeleteFunc(written.Get("finalizers").Strings(), func(name string) bool {
		return slices.Contains(finalizers, name)
	})
	if all := append(added, finalizers...); len(all) > 0 {
		metadata["finalizers"] = all
	}
	return metadata
}

func (e *evaluation) patched(application object.Node, set params) (object.Node, error) {
	text, err := e.syntax.fill(e.Set.TemplatePatch, set)
	if err != nil {
		return application, err
	}
	patches, err := object.Documents([]byte(text))
	if len(patches) == 0 {
		return application, err
	}
	if !object.WrapJSON(patches[0].JSON).IsMap() {
		return application, errors.New("it is not a map")
	}
	merged, err := jsonpatch.MergePatch(application.JSON(), patches[0].JSON)
	return object.WrapJSON(merged), err
}
