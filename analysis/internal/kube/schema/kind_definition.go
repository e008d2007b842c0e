package schema

import (
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func definitionConstraints(t table) {
	on[apiextensionsv1.CustomResourceDefinition](t, constraints{required: need("spec"), whole: definitionName})
	on[apiextensionsv1.CustomResourceDefinitionSpec](t, constraints{
		required: need("group", "names", "scope", "versions"),
		checks: checks{
			"scope": oneOf("Namespaced", "Cluster"), "versions": all(unique("name"), oneStorageVersion),
			"group": syntax{"a domain with a dot in it", func(group string) bool { return dnsName.valid(group) && strings.Contains(group, ".") }}.value,
		},
	})
	on[apiextensionsv1.CustomResourceDefinitionNames](t, constraints{
		required: need("plural", "kind"),
		checks:   checks{"plural": serviceName.value, "singular": serviceName.value, "shortNames": each(serviceName.value)},
	})
	on[apiextensionsv1.CustomResourceDefinitionVersion](t, constraints{required: need("name", "schema"), checks: checks{"name": serviceName.value}})
	on[apiextensionsv1.CustomResourceValidation](t, constraints{required: need("openAPIV3Schema"), checks: checks{"openAPIV3Schema": isStructural}})
	on[apiextensionsv1.JSONSchemaProps](t, constraints{checks: checks{"type": oneOf("object", "array", "string", "integer", "number", "boolean")}})
	on[apiextensionsv1.CustomResourceColumnDefinition](t, constraints{
		required: need("name", "type", "jsonPath"), checks: checks{"type": oneOf("integer", "number", "string", "boolean", "date")},
	})
}

func definitionName(c *checker, crd object.Node) {
	plural, group := crd.Get("spec", "names", "plural"), crd.Get("spec", "group")
	if name, wanted := crd.Get("metadata", "name"), plural.Str()+"."+group.Str(); plural.Str() != "" && group.Str() != "" && name.Str() != wanted {
		c.add(Fault{At: name, Also: []object.Node{plural, group}, Code: "name", Text: "must be `" + wanted + "`, the plural and the group"})
	}
}

func oneStorageVersion(c *checker, versions object.Node) {
	stored := 0
	for _, flag := range versions.Find("[].storage") {
		if flag.Bool() {
			stored++
		}
	}
	if stored != 1 {
		c.fail(versions, "needs exactly one version with `storage: true`, and has %d", stored)
	}
}

func isStructural(c *checker, schema object.Node) {
	// What keeps a schema from being read is a fault of its shape.
	if _, structural, err := structuralOf(schema); err == nil {
		for _, err := range structuralschema.ValidateStructural(nil, structural) {
			c.add(Fault{At: fieldAt(schema, err.Field), Code: err.Detail, Text: err.Detail})
		}
	}
}
