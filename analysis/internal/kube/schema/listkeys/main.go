// Listkeys prints the lists of Kubernetes' kinds whose items server-side apply tells apart by a key.
// It reads them from the schema that the client library holds, which is too slow to parse in a review.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
)

func main() {
	output := flag.String("o", "", "the file to write")
	flag.Parse()

	// An object of any kind leads to the schema of all.
	pod := &corev1.Pod{}
	pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	typed, err := applyconfigurations.NewTypeConverter(scheme.Scheme).ObjectToTyped(pod)
	if err != nil {
		log.Fatal(err)
	}
	// The client library has no schema for definitions.
	lines := []string{
		"io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps x-kubernetes-validations rule\n",
	}
	for _, owner := range typed.Schema().Types {
		if owner.Map == nil || strings.HasSuffix(owner.Name, "Status") {
			continue
		}
		for _, field := range owner.Fields {
			list := field.Type.Inlined.List
			if list == nil || list.ElementRelationship != "associative" {
				continue
			}
			words := []string{owner.Name, field.Name}
			item, _ := typed.Schema().Resolve(list.ElementType)
			for _, key := range list.Keys {
				if keyField, _ := item.FindField(key); keyField.Default != nil {
					key += fmt.Sprint("=", keyField.Default)
				}
				words = append(words, key)
			}
			lines = append(lines, strings.Join(words, " ")+"\n")
		}
	}
	slices.Sort(lines)
	if err := os.WriteFile(*output, []byte(strings.Join(lines, "")), 0o644); err != nil {
		log.Fatal(err)
	}
}
