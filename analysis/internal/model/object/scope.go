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
	"pkg.crossplane.io": {
		"Provider", "Configuration", "Function", "DeploymentRuntimeConfig", "ControllerConfig",
	},
	"policy":                  {"PodSecurityPolicy"},
	"resource.k8s.io":         {"DeviceClass", "DeviceTaintRule", "ResourcePoolStatusRequest", "ResourceSlice"},
	"scheduling.k8s.io":       {"PriorityClass"},
	"security.openshift.io":   {"SecurityContextConstraints"},
	"snapshot.storage.k8s.io": {"VolumeSnapshotClass", "VolumeSnapshotContent"},
	"storage.k8s.io": {
		"StorageClass", "CSIDriver", "CSINode", "VolumeAttachment", "VolumeAttributesClass",
	},
	"storagemigration.k8s.io": {"StorageVersionMigration"},
	"templates.gatekeeper.sh": {"ConstraintTemplate"},
	"trust.cert-manager.io":   {"Bundle"},
}

var namespacedInCilium = []string{
	"CiliumNetworkPolicy", "CiliumEnvoyConfig", "CiliumLocalRedirectPolicy", "CiliumNodeConfig",
}

// ClusterScoped reports whether a kind is known to have no namespace.
func ClusterScoped(group, kind string) bool {
	switch {
	case group == "cilium.io":
		return !slices.Contains(namespacedInCilium, kind)
	case strings.HasSuffix(group, "cluster.x-k8s.io"), group == "postgresql.cnpg.io" && kind != "ClusterImageCatalog":
		return false
	}
	return (kind != "Cluster" && strings.HasPrefix(kind, "Cluster")) || slices.Contains(clusterScoped[group], kind)
}
