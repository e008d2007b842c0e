package reference

import (
	"slices"
	"strings"
)

const (
	networking       = "networking.k8s.io"
	gatewayAPI       = "gateway.networking.k8s.io"
	rbac             = "rbac.authorization.k8s.io"
	certManager      = "cert-manager.io"
	externalSecrets  = "external-secrets.io"
	fluxSource       = "source.toolkit.fluxcd.io"
	fluxKustomize    = "kustomize.toolkit.fluxcd.io"
	fluxHelm         = "helm.toolkit.fluxcd.io"
	fluxNotification = "notification.toolkit.fluxcd.io"
	monitoring       = "monitoring.coreos.com"
	istio            = "networking.istio.io"
)

var (
	configMap      = groupKind{"", "ConfigMap"}
	secret         = groupKind{"", "Secret"}
	service        = groupKind{"", "Service"}
	serviceAccount = groupKind{"", "ServiceAccount"}
	storageClass   = groupKind{"storage.k8s.io", "StorageClass"}

	ingress    = []string{"Ingress"}
	routes     = []string{"HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"}
	bindings   = []string{"RoleBinding", "ClusterRoleBinding"}
	scalable   = []string{"Deployment", "StatefulSet", "Rollout"}
	sources    = []string{"GitRepository", "OCIRepository", "HelmRepository", "HelmChart", "Bucket"}
	releases   = []string{"HelmRelease"}
	syncs      = []string{"Kustomization"}
	webhooks   = []string{"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"}
	servers    = []string{"Prometheus", "Alertmanager"}
	meshRoutes = []string{"VirtualService"}
)

// podRows start at the spec of a workload's pods.
var podRows = slices.Concat(containerRows("initContainers[]"), containerRows("containers[]"), []row{
	{at: "volumes[].configMap", to: configMap, keys: "items[].key", blocking: true, mounted: true},
	{at: "volumes[].secret", name: "secretName", to: secret, keys: "items[].key", blocking: true, mounted: true},
	{at: "volumes[].projected.sources[].configMap", to: configMap, keys: "items[].key", blocking: true},
	{at: "volumes[].projected.sources[].secret", to: secret, keys: "items[].key", blocking: true},
	{
		at: "volumes[].persistentVolumeClaim", name: "claimName",
		to: groupKind{"", "PersistentVolumeClaim"}, blocking: true,
	},
	{at: "imagePullSecrets[]", to: secret},
	{name: "serviceAccountName", to: serviceAccount, blocking: true},
	{name: "priorityClassName", to: groupKind{"scheduling.k8s.io", "PriorityClass"}, blocking: true},
	{name: "runtimeClassName", to: groupKind{"node.k8s.io", "RuntimeClass"}, blocking: true},
})

func containerRows(containers string) []row {
	return []row{
		{at: containers + ".envFrom[].configMapRef", to: configMap, blocking: true},
		{at: containers + ".envFrom[].secretRef", to: secret, blocking: true},
		{at: containers + ".env[].valueFrom.configMapKeyRef", to: configMap, keys: "key", blocking: true},
		{at: containers + ".env[].valueFrom.secretKeyRef", to: secret, keys: "key", blocking: true},
	}
}

// rows start at the root of an object.
var rows = []row{
	{from: []string{"PersistentVolumeClaim"}, at: "spec", name: "storageClassName", to: storageClass, blocking: true},
	{
		group: "apps", from: []string{"StatefulSet"}, at: "spec.volumeClaimTemplates[].spec", name: "storageClassName",
		to: storageClass, blocking: true,
	},
	{
		group: "autoscaling", from: []string{"HorizontalPodAutoscaler"}, at: "spec.scaleTargetRef",
		to: groupKind{"apps", ""}, typed: true, orTo: scalable, blocking: true,
	},

	{group: networking, from: ingress, at: "spec", name: "ingressClassName", to: groupKind{networking, "IngressClass"}},
	{group: networking, from: ingress, at: "spec.defaultBackend.service", to: service, port: "port.*"},
	{group: networking, from: ingress, at: "spec.rules[].http.paths[].backend.service", to: service, port: "port.*"},
	{group: networking, from: ingress, at: "spec.tls[]", name: "secretName", to: secret},

	{
		group: rbac, from: bindings, at: "roleRef",
		to: groupKind{rbac, ""}, typed: true, orTo: []string{"Role", "ClusterRole"},
	},

	{
		group: gatewayAPI, from: []string{"Gateway"}, at: "spec", name: "gatewayClassName",
		to: groupKind{gatewayAPI, "GatewayClass"},
	},
	{
		group: gatewayAPI, from: []string{"Gateway"}, at: "spec.listeners[].tls.certificateRefs[]",
		to: secret, typed: true, namespace: "namespace",
	},
	{
		group: gatewayAPI, from: routes, at: "spec.parentRefs[]",
		to: groupKind{gatewayAPI, "Gateway"}, typed: true, namespace: "namespace",
	},
	{
		group: gatewayAPI, from: routes, at: "spec.rules[].backendRefs[]",
		to: service, typed: true, namespace: "namespace", port: "port",
	},

	{
		group: "keda.sh", from: []string{"ScaledObject"}, at: "spec.scaleTargetRef",
		to: groupKind{"apps", "Deployment"}, typed: true, orTo: scalable, blocking: true,
	},
	{
		group: certManager, from: []string{"Certificate"}, at: "spec.issuerRef",
		to: groupKind{certManager, "Issuer"}, typed: true, orTo: []string{"ClusterIssuer"}, blocking: true,
	},
	{
		group: externalSecrets, from: []string{"ExternalSecret"}, at: "spec.secretStoreRef",
		to: groupKind{externalSecrets, "SecretStore"}, typed: true, orTo: []string{"ClusterSecretStore"},
		blocking: true,
	},

	{
		group: networking, from: ingress, annotation: "cert-manager.io/cluster-issuer",
		to: groupKind{certManager, "ClusterIssuer"},
	},
	{
		group: gatewayAPI, from: []string{"Gateway"}, annotation: "cert-manager.io/cluster-issuer",
		to: groupKind{certManager, "ClusterIssuer"},
	},
	{group: certManager, from: []string{"Issuer"}, at: "spec.ca", name: "secretName", to: secret},
	{
		group: certManager, from: []string{"Issuer"}, at: "spec.acme.solvers[].dns01.*.apiTokenSecretRef",
		to: secret, keys: "key",
	},
	{
		group: "admissionregistration.k8s.io", from: webhooks, at: "webhooks[].clientConfig.service",
		to: service, namespace: "namespace", port: "port",
	},
	{
		group: "apiregistration.k8s.io", from: []string{"APIService"}, at: "spec.service",
		to: service, namespace: "namespace", port: "port",
	},

	{
		group: fluxKustomize, from: syncs, at: "spec.sourceRef",
		to: groupKind{fluxSource, ""}, typed: true, orTo: sources, namespace: "namespace",
	},
	{
		group: fluxKustomize, from: syncs, at: "spec.postBuild.substituteFrom[]",
		to: configMap, typed: true, orTo: []string{"Secret"},
	},
	{group: fluxKustomize, from: syncs, at: "spec.decryption.secretRef", to: secret},
	{group: fluxKustomize, from: syncs, at: "spec", name: "serviceAccountName", to: serviceAccount},
	{
		group: fluxHelm, from: releases, at: "spec.chart.spec.sourceRef",
		to: groupKind{fluxSource, ""}, typed: true, orTo: sources, namespace: "namespace",
	},
	{
		group: fluxHelm, from: releases, at: "spec.chartRef",
		to: groupKind{fluxSource, ""}, typed: true, orTo: sources, namespace: "namespace",
	},
	{
		group: fluxHelm, from: releases, at: "spec.valuesFrom[]",
		to: configMap, typed: true, orTo: []string{"Secret"}, keys: "valuesKey",
	},
	{group: fluxHelm, from: releases, at: "spec", name: "serviceAccountName", to: serviceAccount},
	{group: fluxSource, from: sources, at: "spec.secretRef", to: secret},
	{
		group: fluxSource, from: []string{"HelmChart"}, at: "spec.sourceRef",
		to: groupKind{fluxSource, ""}, typed: true, orTo: sources,
	},
	{
		group: fluxNotification, from: []string{"Alert"}, at: "spec.providerRef",
		to: groupKind{fluxNotification, "Provider"},
	},
	{group: fluxNotification, from: []string{"Provider", "Receiver"}, at: "spec.secretRef", to: secret},

	{group: monitoring, from: []string{"ServiceMonitor"}, at: "spec.endpoints[].basicAuth.*", to: secret, keys: "key"},
	{
		group: monitoring, from: []string{"ServiceMonitor"}, at: "spec.endpoints[].authorization.credentials",
		to: secret, keys: "key",
	},
	{
		group: monitoring, from: []string{"PodMonitor"}, at: "spec.podMetricsEndpoints[].basicAuth.*",
		to: secret, keys: "key",
	},
	{group: monitoring, from: servers, at: "spec", name: "serviceAccountName", to: serviceAccount},
	{group: monitoring, from: servers, at: "spec.secrets[]", split: plainName, to: secret},
	{group: monitoring, from: servers, at: "spec.configMaps[]", split: plainName, to: configMap},
	{group: monitoring, from: servers, at: "spec.additionalScrapeConfigs", to: secret, keys: "key"},

	{group: istio, from: meshRoutes, at: "spec.gateways[]", split: meshGateway, to: groupKind{istio, "Gateway"}},
	{group: istio, from: meshRoutes, at: "spec.http[].route[].destination.host", split: serviceHost, to: service},
	{group: istio, from: meshRoutes, at: "spec.tcp[].route[].destination.host", split: serviceHost, to: service},
}

func plainName(text string) (namespace, name string) { return "", text }

func meshGateway(text string) (namespace, name string) {
	if namespace, name, qualified := strings.Cut(text, "/"); qualified {
		return namespace, name
	}
	if text == "mesh" {
		return "", ""
	}
	return serviceHost(text)
}

func serviceHost(host string) (namespace, name string) {
	if strings.Contains(host, "$(") {
		// A Kustomize variable, which a kustomization above this one defines.
		return "", ""
	}
	if labels := strings.Split(host, "."); len(labels) > 2 && labels[2] == "svc" {
		return labels[1], labels[0]
	}
	if strings.Contains(host, ".") {
		return "", ""
	}
	return "", host
}
