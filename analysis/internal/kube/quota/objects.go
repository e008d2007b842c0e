package quota

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

const claimKind = "PersistentVolumeClaim"

// Kinds lists the kinds, besides workloads, that quotas mostly count.
var Kinds = []string{claimKind, "Service", "ConfigMap", "Secret", "ServiceAccount", "Ingress", "ResourceQuota"}

// countedByPlainName lists the resources that a quota can also name without "count/".
var countedByPlainName = []string{
	"configmaps", "secrets", "services", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas",
}

// objectUsage is what an object counts for by itself, without the pods and claims that it makes.
func objectUsage(o *object.Object) corev1.ResourceList {
	switch {
	case o.Is("", "Pod"), o.Is("batch", "Job"):
		// A Pod is counted as a workload, and a Job can be gone.
		return nil
	case o.Is("", claimKind):
		return claimUsage(o.Root())
	}
	usage := counted(o.Group, o.Kind)
	if !o.Is("", "Service") {
		return usage
	}
	spec := o.Get("spec")
	switch ports := count(int64(len(spec.Get("ports").Items()))); spec.Get("type").Str() {
	case "NodePort":
		usage[corev1.ResourceServicesNodePorts] = ports
	case "LoadBalancer":
		if allocate := spec.Get("allocateLoadBalancerNodePorts"); allocate.Exists() && !allocate.Bool() {
			ports = count(int64(len(spec.Find("ports[].nodePort"))))
		}
		usage[corev1.ResourceServicesNodePorts], usage[corev1.ResourceServicesLoadBalancers] = ports, count(1)
	}
	return usage
}

func counted(group, kind string) corev1.ResourceList {
	plural, _ := meta.UnsafeGuessKindToResource(runtimeschema.GroupVersionKind{Group: group, Kind: kind})
	name := plural.GroupResource().String()
	usage := corev1.ResourceList{corev1.ResourceName("count/" + name): count(1)}
	if slices.Contains(countedByPlainName, name) {
		usage[corev1.ResourceName(name)] = count(1)
	}
	return usage
}

// claimsOf returns a claim itself, or the templates of a StatefulSet's.
func claimsOf(o *object.Object) []object.Node {
	switch {
	case o.Is("", claimKind):
		return []object.Node{o.Root()}
	case o.Is("apps", "StatefulSet"):
		return o.Get("spec", "volumeClaimTemplates").Items()
	}
	return nil
}

func claimUsage(claim object.Node) corev1.ResourceList {
	usage := counted("", claimKind)
	size, known := schema.Quantity(claim.Get("spec", "resources", requests, "storage"))
	if known {
		usage[corev1.ResourceRequestsStorage] = size
	}
	if class := claim.Get("spec", "storageClassName").Str(); class != "" {
		prefix := corev1.ResourceName(class + ".storageclass.storage.k8s.io/")
		usage[prefix+corev1.ResourcePersistentVolumeClaims] = count(1)
		usage[prefix+corev1.ResourceRequestsStorage] = size
	}
	return usage
}

// madeClaims is what the claims of a StatefulSet count for. written has the ordinals of the claims that git holds
// itself, by the rest of their names.
func madeClaims(w scaling.Workload, written map[string][]int64) (usage corev1.ResourceList) {
	for _, template := range claimsOf(w.Object) {
		made := w.Least
		for _, ordinal := range written[template.Get("metadata", "name").Str()+"-"+w.Name] {
			if ordinal < w.Least {
				made--
			}
		}
		usage = sum(usage, scale(claimUsage(template), made))
	}
	return usage
}

func claimOrdinals(objects []*object.Object) map[string][]int64 {
	ordinals := map[string][]int64{}
	for _, o := range objects {
		dash := strings.LastIndexByte(o.Name, '-')
		if ordinal, err := strconv.ParseInt(o.Name[dash+1:], 10, 32); err == nil && dash > 0 && o.Is("", claimKind) {
			ordinals[o.Name[:dash]] = append(ordinals[o.Name[:dash]], ordinal)
		}
	}
	return ordinals
}
