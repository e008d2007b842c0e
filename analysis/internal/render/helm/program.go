package helm

import (
	"context"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// program is all in which Helm 3 and Helm 4 differ. Both take the loader's charts, which have Helm 4's types.
type program interface {
	major() int
	// takes reports whether the program loads a chart with that apiVersion.
	takes(apiVersion string) bool
	// mergesDocuments reports whether every document of a values file counts, and not only the first.
	mergesDocuments() bool
	// coalesce lays values over the defaults of a chart and its dependencies.
	coalesce(c *chart.Chart, given map[string]any) (map[string]any, error)
	// version is .Capabilities.HelmVersion.
	version() any
	// ownAPIs lists the APIs that `helm template` offers, whatever the cluster serves.
	ownAPIs() []string
	// render runs the templates. An error is worded as Helm 3 words it.
	render(ctx context.Context, c *chart.Chart, top common.Values) (map[string]string, error)
	// asDocuments rewrites a template's output so that YAML reads it as the program does.
	asDocuments(output string) string
	installOrder() []string
}

func programOf(helm unit.Helm) program {
	if helm.Major == 4 {
		return helm4{}
	}
	return helm3{}
}

// withSharedAPIs adds the APIs that both programs offer. The linked libraries cannot tell, since they
// list those of our own client-go.
func withSharedAPIs(more ...string) []string {
	for group, versions := range map[string]string{
		"admissionregistration.k8s.io": "v1 v1alpha1 v1beta1",
		"apiextensions.k8s.io":         "v1 v1beta1",
		"apps":                         "v1 v1beta1 v1beta2",
		"authentication.k8s.io":        "v1 v1alpha1 v1beta1",
		"authorization.k8s.io":         "v1 v1beta1",
		"autoscaling":                  "v1 v2",
		"batch":                        "v1 v1beta1",
		"certificates.k8s.io":          "v1 v1alpha1 v1beta1",
		"coordination.k8s.io":          "v1 v1alpha2 v1beta1",
		"discovery.k8s.io":             "v1 v1beta1",
		"events.k8s.io":                "v1 v1beta1",
		"extensions":                   "v1beta1",
		"flowcontrol.apiserver.k8s.io": "v1 v1beta1 v1beta2 v1beta3",
		"internal.apiserver.k8s.io":    "v1alpha1",
		"networking.k8s.io":            "v1 v1beta1",
		"node.k8s.io":                  "v1 v1alpha1 v1beta1",
		"policy":                       "v1 v1beta1",
		"rbac.authorization.k8s.io":    "v1 v1alpha1 v1beta1",
		"resource.k8s.io":              "v1 v1alpha3 v1beta1 v1beta2",
		"scheduling.k8s.io":            "v1 v1beta1",
		"storage.k8s.io":               "v1 v1alpha1 v1beta1",
	} {
		for version := range strings.FieldsSeq(versions) {
			more = append(more, group+"/"+version)
		}
	}
	slices.Sort(more)
	return append(more, "v1")
}
