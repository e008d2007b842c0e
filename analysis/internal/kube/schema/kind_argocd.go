package schema

import (
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// fieldList maps keys, separated by spaces, to the shape that they have. A required key ends in "!".
type fieldList map[string]*shape

func structOf(lists ...fieldList) *shape {
	s := &shape{form: structForm, fields: map[string]member{}}
	for _, part := range lists {
		for keys, field := range part {
			for key := range strings.FieldsSeq(keys) {
				key, required := strings.CutSuffix(key, "!")
				s.fields[key] = member{shape: field, keepsZero: true}
				if required {
					s.required = append(s.required, key)
				}
			}
		}
	}
	return s
}

func listOf(elem *shape) *shape { return &shape{form: listForm, elem: elem} }

func listOfStructs(fields fieldList) *shape { return listOf(structOf(fields)) }

var (
	textShape   = &shape{form: stringForm}
	flagShape   = &shape{form: boolForm}
	numberShape = &shape{form: int64Form}
	textList    = listOf(textShape)
	textMap     = &shape{form: mapForm, elem: textShape}
	anyMap      = &shape{form: mapForm, elem: anyShape}
)

func texts(keys string) *shape { return structOf(fieldList{keys: textShape}) }

// argoShapes declares Argo CD's kinds, whose Go module cannot be imported.
var argoShapes = sync.OnceValue(func() map[string]*shape {
	resource := func(spec *shape) *shape {
		return asResource(*structOf(fieldList{"spec!": spec, "status operation": anyShape}))
	}
	return map[string]*shape{
		"Application":    resource(applicationSpec()),
		"ApplicationSet": resource(applicationSetSpec()),
		"AppProject":     resource(projectSpec()),
	}
})

const argoVersion = "argoproj.io/v1alpha1"

// OnlyVersion returns the one API version in which Argo CD has ever served an object's kind, or "" for other kinds.
// It also answers for a group that is a misspelling of Argo CD's.
func OnlyVersion(o *object.Object) string {
	if strings.Contains(o.APIVersion, "argoproj") && argoShapes()[o.Kind] != nil {
		return argoVersion
	}
	return ""
}

func applicationSource() *shape {
	helm := structOf(fieldList{
		"releaseName namespace values version kubeVersion": textShape,
		"ignoreMissingValueFiles passCredentials":          flagShape,
		"skipCrds skipSchemaValidation skipTests":          flagShape,

		"valueFiles apiVersions": textList,
		"valuesObject":           anyMap,
		"parameters":             listOfStructs(fieldList{"name value": textShape, "forceString": flagShape}),
		"fileParameters":         listOf(texts("name path")),
	})
	kustomize := structOf(fieldList{
		"namePrefix nameSuffix namespace version kubeVersion":                textShape,
		"images components apiVersions":                                      textList,
		"commonLabels commonAnnotations":                                     textMap,
		"commonAnnotationsEnvsubst forceCommonAnnotations forceCommonLabels": flagShape,
		"ignoreMissingComponents labelIncludeTemplates labelWithoutSelector": flagShape,

		"replicas": listOfStructs(fieldList{"name!": textShape, "count!": {form: intOrStringForm}}),
		"patches": listOfStructs(fieldList{
			"patch path": textShape,
			"options":    anyMap,
			"target":     texts("group version kind namespace name labelSelector annotationSelector"),
		}),
	})
	directory := structOf(fieldList{
		"include exclude":                textShape,
		"recurse disableExtensionFilter": flagShape,
		"jsonnet": structOf(fieldList{
			"libs":         textList,
			"extVars tlas": listOfStructs(fieldList{"name! value!": textShape, "code": flagShape}),
		}),
	})
	plugin := structOf(fieldList{
		"name":       textShape,
		"env":        listOf(texts("name! value!")),
		"parameters": listOfStructs(fieldList{"name string": textShape, "array": textList, "map": textMap}),
	})
	return structOf(fieldList{
		"repoURL! path chart targetRevision ref name tagPrefix": textShape,

		"helm": helm, "kustomize": kustomize, "directory": directory, "plugin": plugin,
	})
}

func applicationSpec() *shape {
	source := applicationSource()
	return structOf(fieldList{
		"project!":             textShape,
		"destination!":         texts("server name namespace"),
		"source":               source,
		"sources":              listOf(source),
		"sourceHydrator":       anyMap,
		"revisionHistoryLimit": numberShape,
		"info":                 listOf(texts("name! value!")),
		"ignoreDifferences": listOfStructs(fieldList{
			"group kind! namespace name":                           textShape,
			"jsonPointers jqPathExpressions managedFieldsManagers": textList,
		}),
		"syncPolicy": structOf(fieldList{
			"automated":                structOf(fieldList{"enabled prune selfHeal allowEmpty": flagShape}),
			"syncOptions":              textList,
			"managedNamespaceMetadata": structOf(fieldList{"labels annotations": textMap}),
			"retry": structOf(fieldList{
				"limit":   numberShape,
				"refresh": flagShape,
				"backoff": structOf(fieldList{"duration maxDuration": textShape, "factor": numberShape}),
			}),
		}),
	})
}

func generator() *shape {
	selector := structOf(fieldList{
		"matchLabels":      textMap,
		"matchExpressions": listOfStructs(fieldList{"key! operator!": textShape, "values": textList}),
	})
	simple := fieldList{
		"selector": selector,
		"list":     structOf(fieldList{"elements": listOf(anyShape), "elementsYaml": textShape, "template": anyMap}),
		"clusters": structOf(fieldList{
			"selector": selector, "flatList": flagShape, "template": anyMap, "values": textMap,
		}),
		"git": structOf(fieldList{
			"template": anyMap, "values": textMap, "requeueAfterSeconds": numberShape,
			"repoURL! revision! pathParamPrefix": textShape,
			"directories files":                  listOfStructs(fieldList{"path!": textShape, "exclude": flagShape}),
		}),
		"clusterDecisionResource plugin pullRequest scmProvider": anyMap,
	}
	nested := structOf(simple, fieldList{"matrix merge": anyMap})
	combined := fieldList{"generators!": listOf(nested), "template": anyMap}
	return structOf(simple, fieldList{
		"matrix": structOf(combined),
		"merge":  structOf(combined, fieldList{"mergeKeys!": textList}),
	})
}

func applicationSetSpec() *shape {
	metadata := structOf(fieldList{"name namespace": textShape, "labels annotations": textMap, "finalizers": textList})
	return structOf(fieldList{
		"generators!":   listOf(generator()),
		"template!":     structOf(fieldList{"metadata!": metadata, "spec!": applicationSpec()}),
		"templatePatch": textShape,
		"syncPolicy":    structOf(fieldList{"applicationsSync": textShape, "preserveResourcesOnDeletion": flagShape}),
		"strategy":      structOf(fieldList{"type deletionOrder": textShape, "rollingSync": anyMap}),

		"goTemplate applyNestedSelectors": flagShape,
		"goTemplateOptions":               textList,
		"preservedFields":                 structOf(fieldList{"labels annotations": textList}),
		"ignoreApplicationDifferences": listOfStructs(fieldList{
			"name": textShape, "jsonPointers jqPathExpressions": textList,
		}),
	})
}

func projectSpec() *shape {
	return structOf(fieldList{
		"description":                     textShape,
		"sourceRepos sourceNamespaces":    textList,
		"permitOnlyProjectScopedClusters": flagShape,
		"sourceIntegrity":                 anyMap,
		"signatureKeys":                   listOf(texts("keyID!")),
		"destinations":                    listOf(texts("server name namespace")),
		"destinationServiceAccounts":      listOf(texts("server! namespace defaultServiceAccount!")),

		"clusterResourceWhitelist clusterResourceBlacklist":     listOf(texts("group! kind! name")),
		"namespaceResourceWhitelist namespaceResourceBlacklist": listOf(texts("group! kind!")),

		"orphanedResources": structOf(fieldList{"warn": flagShape, "ignore": listOf(texts("group kind name"))}),
		"roles": listOfStructs(fieldList{
			"name! description": textShape, "groups policies": textList, "jwtTokens": listOf(anyMap),
		}),
		"syncWindows": listOfStructs(fieldList{
			"kind schedule duration timeZone description": textShape,
			"applications clusters namespaces":            textList,
			"manualSync andOperator syncOverrun":          flagShape,
		}),
	})
}
