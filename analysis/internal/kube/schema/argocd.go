package schema

import (
	"maps"
	"strings"
	"sync"
)

// outline lists the fields of a struct: keys, separated by spaces, and their shape. A required key ends in "!".
type outline map[string]*shape

func structOf(outlines ...outline) *shape {
	s := &shape{form: structForm, fields: map[string]member{}}
	for _, part := range outlines {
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

var (
	textShape   = &shape{form: stringForm}
	flagShape   = &shape{form: boolForm}
	numberShape = &shape{form: int64Form}
	textList    = listOf(textShape)
	textMap     = &shape{form: mapForm, elem: textShape}
	anyMap      = &shape{form: mapForm, elem: anyShape}
)

func texts(keys string) *shape { return structOf(outline{keys: textShape}) }

// argoShapes declares Argo CD's kinds, whose Go module cannot be imported.
var argoShapes = sync.OnceValue(func() map[string]*shape {
	resource := func(spec *shape) *shape {
		return asResource(*structOf(outline{"spec!": spec, "status operation": anyShape}))
	}
	return map[string]*shape{
		"Application": resource(applicationSpec()), "ApplicationSet": resource(applicationSetSpec()), "AppProject": resource(projectSpec()),
	}
})

func applicationSource() *shape {
	return structOf(outline{
		"repoURL! path chart targetRevision ref name tagPrefix": textShape,
		"helm": structOf(outline{
			"releaseName namespace values version kubeVersion": textShape, "valueFiles apiVersions": textList, "valuesObject": anyMap,
			"ignoreMissingValueFiles passCredentials skipCrds skipSchemaValidation skipTests": flagShape,
			"parameters":     listOf(structOf(outline{"name value": textShape, "forceString": flagShape})),
			"fileParameters": listOf(texts("name path")),
		}),
		"kustomize": structOf(outline{
			"namePrefix nameSuffix namespace version kubeVersion": textShape, "images components apiVersions": textList, "commonLabels commonAnnotations": textMap,
			"commonAnnotationsEnvsubst forceCommonAnnotations forceCommonLabels ignoreMissingComponents labelIncludeTemplates labelWithoutSelector": flagShape,
			"replicas": listOf(structOf(outline{"name!": textShape, "count!": {form: intOrStringForm}})),
			"patches": listOf(structOf(outline{
				"patch path": textShape, "options": anyMap, "target": texts("group version kind namespace name labelSelector annotationSelector"),
			})),
		}),
		"directory": structOf(outline{
			"include exclude": textShape, "recurse disableExtensionFilter": flagShape,
			"jsonnet": structOf(outline{"libs": textList, "extVars tlas": listOf(structOf(outline{"name! value!": textShape, "code": flagShape}))}),
		}),
		"plugin": structOf(outline{
			"name": textShape, "env": listOf(texts("name! value!")),
			"parameters": listOf(structOf(outline{"name string": textShape, "array": textList, "map": textMap})),
		}),
	})
}

func applicationSpec() *shape {
	source := applicationSource()
	return structOf(outline{
		"project!": textShape, "destination!": texts("server name namespace"), "source": source, "sources": listOf(source),
		"sourceHydrator": anyMap, "revisionHistoryLimit": numberShape, "info": listOf(texts("name! value!")),
		"ignoreDifferences": listOf(structOf(outline{
			"group kind! namespace name": textShape, "jsonPointers jqPathExpressions managedFieldsManagers": textList,
		})),
		"syncPolicy": structOf(outline{
			"automated": structOf(outline{"enabled prune selfHeal allowEmpty": flagShape}), "syncOptions": textList,
			"managedNamespaceMetadata": structOf(outline{"labels annotations": textMap}),
			"retry": structOf(outline{
				"limit": numberShape, "refresh": flagShape, "backoff": structOf(outline{"duration maxDuration": textShape, "factor": numberShape}),
			}),
		}),
	})
}

func applicationSetSpec() *shape {
	selector := structOf(outline{"matchLabels": textMap, "matchExpressions": listOf(structOf(outline{"key! operator!": textShape, "values": textList}))})
	common := outline{"template": anyMap, "values": textMap, "requeueAfterSeconds": numberShape}
	paths := listOf(structOf(outline{"path!": textShape, "exclude": flagShape}))
	generators := outline{
		"list":     structOf(outline{"elements": listOf(anyShape), "elementsYaml": textShape, "template": anyMap}),
		"clusters": structOf(outline{"selector": selector, "flatList": flagShape, "template": anyMap, "values": textMap}),
		"git":      structOf(common, outline{"repoURL! revision! pathParamPrefix": textShape, "directories files": paths}),
		"selector": selector, "clusterDecisionResource plugin pullRequest scmProvider matrix merge": anyMap,
	}
	combined := outline{"generators!": listOf(structOf(generators)), "template": anyMap}
	generator := structOf(generators)
	maps.Copy(generator.fields, structOf(outline{"matrix": structOf(combined), "merge": structOf(combined, outline{"mergeKeys!": textList})}).fields)
	return structOf(outline{
		"generators!": listOf(generator), "goTemplate applyNestedSelectors": flagShape, "goTemplateOptions": textList, "templatePatch": textShape,
		"template!": structOf(outline{
			"metadata!": structOf(outline{"name namespace": textShape, "labels annotations": textMap, "finalizers": textList}), "spec!": applicationSpec(),
		}),
		"syncPolicy":                   structOf(outline{"applicationsSync": textShape, "preserveResourcesOnDeletion": flagShape}),
		"strategy":                     structOf(outline{"type deletionOrder": textShape, "rollingSync": anyMap}),
		"preservedFields":              structOf(outline{"labels annotations": textList}),
		"ignoreApplicationDifferences": listOf(structOf(outline{"name": textShape, "jsonPointers jqPathExpressions": textList})),
	})
}

func projectSpec() *shape {
	return structOf(outline{
		"description": textShape, "sourceRepos sourceNamespaces": textList, "permitOnlyProjectScopedClusters": flagShape, "sourceIntegrity": anyMap,
		"destinations": listOf(texts("server name namespace")), "signatureKeys": listOf(texts("keyID!")),
		"destinationServiceAccounts":                            listOf(texts("server! namespace defaultServiceAccount!")),
		"clusterResourceWhitelist clusterResourceBlacklist":     listOf(texts("group! kind! name")),
		"namespaceResourceWhitelist namespaceResourceBlacklist": listOf(texts("group! kind!")),
		"orphanedResources":                                     structOf(outline{"warn": flagShape, "ignore": listOf(texts("group kind name"))}),
		"roles":                                                 listOf(structOf(outline{"name! description": textShape, "groups policies": textList, "jwtTokens": listOf(anyMap)})),
		"syncWindows": listOf(structOf(outline{
			"kind schedule duration timeZone description": textShape, "applications clusters namespaces": textList,
			"manualSync andOperator syncOverrun": flagShape,
		})),
	})
}
