package references

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// The custom resources of these groups and kinds only configure, and make no pods or Services.
var (
	passiveGroups = []string{
		"k8s.io", "cert-manager.io", "external-secrets.io", "bitnami.com", "istio.io",
		"toolkit.fluxcd.io", "cilium.io", "traefik.io", "keda.sh", "kyverno.io",
	}
	passiveKinds = []string{
		"ServiceMonitor", "PodMonitor", "PrometheusRule", "Application", "ApplicationSet", "AppProject", "Rollout",
	}
)

// mayBeOperated reports whether an operator could make pods, Services or Secrets of an object.
func mayBeOperated(o *object.Object) bool {
	passive := slices.Contains(passiveKinds, o.Kind) ||
		slices.ContainsFunc(passiveGroups, func(group string) bool { return strings.HasSuffix("."+o.Group, "."+group) })
	return o.Kind == "Gateway" || (strings.Contains(o.Group, ".") && !passive)
}

// isOperatorLabel reports whether a label's key looks like one that an operator puts on what it makes.
func isOperatorLabel(key string) bool {
	hasOwnPrefix := strings.Contains(key, "/") && !strings.HasPrefix(key, "app.kubernetes.io/")
	return hasOwnPrefix || strings.HasSuffix(key, "managed-by")
}
