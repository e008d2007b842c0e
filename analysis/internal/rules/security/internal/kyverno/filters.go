package kyverno

import (
	"regexp"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

// defaultFilters is what Kyverno's chart has it pass over, with its own namespace under the usual name.
const defaultFilters = "[*,kube-system,*] [*,kube-public,*] [*,kube-node-lease,*] [*,kyverno,*] " +
	"[Event,*,*] [Node,*,*] [APIService,*,*] [Binding,*,*] [ReplicaSet,*,*]"

var resourceFilter = regexp.MustCompile(`\[([^\[\]]*)\]`)

// filtered reports whether Kyverno's ConfigMap, or its default, has it pass over a request.
func filtered(cluster admission.Cluster, request *admission.Request) bool {
	filters, o := defaultFilters, request.Object
	for _, settings := range cluster.List("", "ConfigMap") {
		if written := settings.Get("data", "resourceFilters"); written.Exists() {
			filters = written.Str()
			if excludedByWebhook(settings.Get("data", "webhooks").Str(), request) {
				return true
			}
		}
	}
	namespace := o.Namespace
	if o.Is("", "Namespace") {
		namespace = o.Name
	}
	// No valid name is that long, and this runs outside a worker.
	if len(namespace)+len(o.Name)+len(o.APIVersion)+len(o.Kind) > 1024 {
		return false
	}
	for _, found := range resourceFilter.FindAllStringSubmatch(filters, -1) {
		parts := append(strings.Split(strings.ReplaceAll(found[1], " ", ""), ","), "*", "*")
		if namesKind(parts[:1], o) && wildcard(parts[1], namespace) && wildcard(parts[2], o.Name) {
			return true
		}
	}
	return false
}

// excludedByWebhook reads the selectors of Kyverno's webhooks. Older releases have them in a list.
func excludedByWebhook(encoded string, request *admission.Request) bool {
	settings := object.WrapJSON([]byte(encoded))
	if items := settings.Items(); len(items) > 0 {
		settings = items[0]
	}
	var selectors admissionv1.MatchResources
	return settings.Decode(&selectors) == nil && request.Matches(&selectors) == admission.No
}
