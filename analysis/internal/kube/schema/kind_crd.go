package schema

import (
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var groupName = syntax{"a domain with a dot in it", func(group string) bool {
	return dnsName.valid(group) && strings.Contains(group, ".")
}}

func crdConstraints() table {
	return table{
		reflect.TypeFor[apiextensionsv1.CustomResourceDefinition](): {
			required: need("spec"),
			whole:    crdName,
		},
		reflect.TypeFor[apiextensionsv1.CustomResourceDefinitionSpec](): {
			required: need("group", "names", "scope", "versions"),
			checks: checks{
				"scope":    oneOf("Namespaced", "Cluster"),
				"versions": all(unique("name"), oneStorageVersion),
				"group":    groupName.value,
			},
		},
		reflect.TypeFor[apiextensionsv1.CustomResourceDefinitionNames](): {
			required: need("plural", "kind"),
			checks: checks{
				"plural":     serviceName.value,
				"singular":   serviceName.value,
				"shortNames": each(serviceName.value),
			},
		},
		reflect.TypeFor[apiextensionsv1.CustomResourceDefinitionVersion](): {
			required: need("name", "schema"),
			checks:   checks{"name": serviceName.value},
		},
		reflect.TypeFor[apiextensionsv1.CustomResourceValidation](): {
			required: need("openAPIV3Schema"),
			checks:   checks{"openAPIV3Schema": isStructural},
		},
		reflect.TypeFor[apiextensionsv1.JSONSchemaProps](): {
			checks: checks{"type": oneOf("object", "array", "string", "integer", "number", "boolean")},
		},
		reflect.TypeFor[apiextensionsv1.CustomResourceColumnDefinition](): {
			required: need("name", "type", "jsonPath"),
			checks:   checks{"type": oneOf("integer", "number", "string", "boolean", "date")},
		},
	}
}

func crdName(c *checker, crd object.Node) {
	plural, group := crd.Get("spec", "names", "plural"), crd.Get("spec", "group")
	name, wanted := crd.Get("metadata", "name"), plural.Str()+"."+group.Str()
	if plural.Str() != "" && group.Str() != "" && name.Str() != wanted {
		text := "must be `" + wanted + "`, the plural and the group"
		c.add(Fault{At: name, Also: []object.Node{plural, group}, Code: "name", Text: text})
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
	// A schema that cannot be read has a fault of shape, which is reported already.
	if _, structural, err := structuralOf(schema); err == nil {
		for _, err := range structuralschema.ValidateStructural(nil, structural) {
			c.add(Fault{At: fieldAt(schema, err.Field), Code: err.Detail, Text: err.Detail})
		}
	}
}
