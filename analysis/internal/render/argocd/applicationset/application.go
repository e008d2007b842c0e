package applicationset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"dario.cat/mergo"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// resourcesFinalizer makes Argo CD delete an Application's objects with it.
const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// applications makes one Application of each of a generator's parameter sets.
func (r *run) applications(g generator) ([]*object.Object, error) {
	sets, err := r.params(g)
	if err != nil {
		return nil, err
	}
	template, err := r.templateFor(g)
	if err != nil {
		return nil, err
	}
	var applications []*object.Object
	for _, set := range sets {
		application, err := r.application(template, set)
		if err != nil {
			return nil, r.unlessUnregistered(err)
		}
		applications = append(applications, application)
	}
	return applications, nil
}

// templateFor fills what a generator's own template leaves empty from the ApplicationSet's.
func (r *run) templateFor(g generator) (map[string]any, error) {
	if g.template() == nil {
		return r.Set.Template, nil
	}
	var template map[string]any
	if err := json.Unmarshal(g.template(), &template); err != nil {
		return nil, errors.New("a generator's template is not a map")
	}
	return template, mergo.Merge(&template, copyParams(r.Set.Template))
}

func (r *run) application(template map[string]any, set params) (*object.Object, error) {
	filled, err := r.syntax.fillAll(template, set, object.Keys("spec", "template"))
	if err != nil {
		return nil, err
	}
	written := object.Wrap(filled)
	finalizers := written.Get("metadata", "finalizers").Strings()
	if len(finalizers) == 0 && !r.Set.SyncPolicy.PreserveResourcesOnDeletion {
		finalizers = []string{resourcesFinalizer}
	}
	project := written.Get("spec", "project")
	if r.Set.TemplatePatch != "" {
		if written, err = r.patched(written, set); err != nil {
			return nil, at(fmt.Errorf("templatePatch: %w", err), object.Keys("spec", "templatePatch"))
		}
	}
	if written.Get("metadata", "name").Str() == "" {
		return nil, at(errors.New("the template gives an Application no name"), object.Keys("spec", "template", "metadata", "name"))
	}
	spec := copyParams(written.Get("spec").Map())
	if project.Exists() {
		// A patch cannot move an Application to another project.
		spec["project"] = project.Value
	}
	return object.New(map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
		"metadata": r.metadata(written.Get("metadata"), finalizers), "spec": spec,
	}, r.Origin)
}

func (r *run) metadata(written object.Node, finalizers []string) map[string]any {
	metadata := map[string]any{"name": written.Get("name").Value}
	if r.Namespace != "" {
		metadata["namespace"] = r.Namespace
	}
	for _, key := range []string{"labels", "annotations"} {
		if entries := written.Get(key).Map(); len(entries) > 0 {
			metadata[key] = entries
		}
	}
	// Finalizers are the one list that a patch adds to.
	added := slices.DeleteFunc(written.Get("finalizers").Strings(), func(name string) bool { return slices.Contains(finalizers, name) })
	if all := append(added, finalizers...); len(all) > 0 {
		metadata["finalizers"] = all
	}
	return metadata
}

func (r *run) patched(application object.Node, set params) (object.Node, error) {
	text, err := r.syntax.fill(r.Set.TemplatePatch, set)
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
