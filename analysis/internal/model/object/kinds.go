package object

import (
	"slices"
	"strings"
)

// clusterScoped lists, by group, the kinds without a namespace whose name does not say so.
var clusterScoped = map[string][]string{
	"": {"Namespace", "Node", "PersistentVolume", "ComponentStatus"},
	"admissionregistration.k8s.io": {
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy",
		"ValidatingAdmissionPolicyBinding", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding",
	},
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
	"apiextensions.crossplane.io":  {"Composition", "CompositeResourceDefinition", "EnvironmentConfig"},
	"apiregistration.k8s.io":       {"APIService"},
	"certificates.k8s.io":          {"CertificateSigningRequest"},
	"extensions":                   {"PodSecurityPolicy"},
	"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
	"gateway.networking.k8s.io":    {"GatewayClass"},
	"karpenter.sh":                 {"NodePool", "Provisioner"},
	"karpenter.k8s.aws":            {"EC2NodeClass"},
	"networking.k8s.io":            {"IngressClass", "IPAddress", "ServiceCIDR"},
	"node.k8s.io":                  {"RuntimeClass"},
	"pkg.crossplane.io":            {"Provider", "Configuration", "Function", "DeploymentRuntimeConfig", "ControllerConfig"},
	"policy":                       {"PodSecurityPolicy"},
	"resource.k8s.io":              {"DeviceClass", "ResourceSlice"},
	"scheduling.k8s.io":            {"PriorityClass"},
	"security.openshift.io":        {"SecurityContextConstraints"},
	"snapshot.storage.k8s.io":      {"VolumeSnapshotClass", "VolumeSnapshotContent"},
	"storage.k8s.io":               {"StorageClass", "CSIDriver", "CSINode", "VolumeAttachment", "VolumeAttributesClass"},
	"templates.gatekeeper.sh":      {"ConstraintTemplate"},
	"trust.cert-manager.io":        {"Bundle"},
}

// ClusterScoped reports whether a kind is known to have no namespace.
func ClusterScoped(group, kind string) bool {
	switch {
	case group == "cilium.io":
		return kind != "CiliumNetworkPolicy" && kind != "CiliumEnvoyConfig" && kind != "CiliumLocalRedirectPolicy" && kind != "CiliumNodeConfig"
	case strings.HasSuffix(group, "cluster.x-k8s.io"), group == "postgresql.cnpg.io" && kind != "ClusterImageCatalog":
		return false
	}
	return kind != "Cluster" && strings.HasPrefix(kind, "Cluster") || slices.Contains(clusterScoped[group], kind)
}

// WorkloadKinds lists the kinds for which PodTemplate can exist.
var WorkloadKinds = []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Rollout", "DeploymentConfig"}

var workloadGroups = []string{"", "apps", "batch", "extensions", "argoproj.io", "apps.openshift.io", "apps.kruise.io"}

// PodTemplate is the node that holds the metadata and spec of the object's pods. It exists only for workloads.
func (o *Object) PodTemplate() Node {
	switch {
	case o == nil || !slices.Contains(WorkloadKinds, o.Kind) || !slices.Contains(workloadGroups, o.Group):
		return Node{}
	case o.Kind == "Pod":
		return o.Root()
	case o.Kind == "CronJob":
		return o.Get("spec", "jobTemplate", "spec", "template")
	}
	return o.Get("spec", "template")
}

// Containers lists a workload's init containers and containers.
func (o *Object) Containers() []Node {
	spec := o.PodTemplate().Get("spec")
	return append(spec.Get("initContainers").Items(), spec.Get("containers").Items()...)
}

// Image is a container image's name taken apart.
type Image struct {
	Repository, Tag, Digest string
}

// ParseImage takes an image's name apart. It accepts any text.
func ParseImage(name string) Image {
	var image Image
	image.Repository, image.Digest, _ = strings.Cut(name, "@")
	if colon := strings.LastIndexByte(image.Repository, ':'); colon > strings.LastIndexByte(image.Repository, '/') {
		image.Repository, image.Tag = image.Repository[:colon], image.Repository[colon+1:]
	}
	return image
}
