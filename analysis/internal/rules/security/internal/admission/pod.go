package admission

import (
	"cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// podOwners has the kind that owns a workload's pods, where that is not the workload.
var podOwners = map[string]string{
	"Deployment": "ReplicaSet", "Rollout": "ReplicaSet", "CronJob": "Job", "DeploymentConfig": "ReplicationController",
}

// PodOf returns a pod as a workload would make it.
func PodOf(workload *object.Object) *object.Object {
	template := workload.PodTemplate()
	spec := object.With(template.Get("spec").Value, object.Keys("serviceAccountName"), cmp.Or(
		template.Get("spec", "serviceAccountName").Str(), template.Get("spec", "serviceAccount").Str(), "default",
	))
	pod := &object.Object{
		ID:         object.ID{Kind: "Pod", Namespace: workload.Namespace, Name: workload.Name + "-0"},
		APIVersion: "v1", Cluster: workload.Cluster, Random: RandomInTemplate(workload),
	}
	return Rewritten(pod, map[string]any{
		"apiVersion": "v1",
		"kind":       "Pod",
		"metadata": map[string]any{
			"name":         pod.Name,
			"generateName": workload.Name + "-",
			"labels":       template.Get("metadata", "labels").Value,
			"annotations":  template.Get("metadata", "annotations").Value,
			"ownerReferences": []any{map[string]any{
				"apiVersion": workload.APIVersion, "kind": cmp.Or(podOwners[workload.Kind], workload.Kind),
				"name": workload.Name, "controller": true,
			}},
		},
		"spec": spec,
	})
}

// RandomInTemplate lists the random fields of a workload's pods, as paths in a pod.
func RandomInTemplate(workload *object.Object) (fields []object.Path) {
	template := workload.PodTemplate().Path()
	for _, field := range workload.Random {
		if field.HasPrefix(template) {
			fields = append(fields, field[len(template):])
		}
	}
	return fields
}
