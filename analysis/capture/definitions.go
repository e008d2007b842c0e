package capture

import (
	"context"
	"encoding/json"

	extensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
)

func (c *capture) definitions(ctx context.Context) error {
	crds, found := resource{"apiextensions.k8s.io/v1", "customresourcedefinitions"}, map[string]snapshot.Definition{}
	err := list(ctx, c, crds, "", "", func(crd extensions.CustomResourceDefinition) {
		definition := snapshot.Definition{Kind: crd.Spec.Names.Kind, Scope: string(crd.Spec.Scope)}
		for _, v := range crd.Spec.Versions {
			if v.Served {
				definition.Versions = append(definition.Versions, snapshot.Version{
					Name: v.Name, Storage: v.Storage, Deprecated: v.Deprecated, Schema: schemaOf(v),
				})
			}
		}
		found[crd.Name] = definition
	})
	if err == nil {
		c.taken.Definitions = found
	}
	return c.noteGap(crds.String(), err)
}

// schemaOf keeps only what validates a manifest.
func schemaOf(version extensions.CustomResourceDefinitionVersion) string {
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return ""
	}
	schema := version.Schema.OpenAPIV3Schema
	// The server ignores the status of a manifest. A rule at the top may still name its fields.
	_, hasStatus := schema.Properties["status"]
	if hasStatus && version.Subresources != nil && version.Subresources.Status != nil && len(schema.XValidations) == 0 {
		schema.Properties["status"] = extensions.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
	}
	dropProse(schema)
	text, _ := json.Marshal(schema) // it came from JSON
	return string(text)
}

func dropProse(schema *extensions.JSONSchemaProps) {
	if schema == nil {
		return
	}
	schema.Description, schema.Title, schema.Example, schema.ExternalDocs = "", "", nil, nil
	for name, property := range schema.Properties {
		dropProse(&property)
		schema.Properties[name] = property
	}
	for _, alternatives := range [][]extensions.JSONSchemaProps{schema.AllOf, schema.AnyOf, schema.OneOf} {
		for i := range alternatives {
			dropProse(&alternatives[i])
		}
	}
	dropProse(schema.Not)
	if schema.Items != nil {
		dropProse(schema.Items.Schema)
	}
	if schema.AdditionalProperties != nil {
		dropProse(schema.AdditionalProperties.Schema)
	}
}
