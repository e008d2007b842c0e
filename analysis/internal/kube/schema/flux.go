package schema

import (
	"reflect"
	"regexp"
	"sync"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	automationv1 "github.com/fluxcd/image-automation-controller/api/v1"
	reflectorv1 "github.com/fluxcd/image-reflector-controller/api/v1"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	notificationv1 "github.com/fluxcd/notification-controller/api/v1"
	notificationv1beta3 "github.com/fluxcd/notification-controller/api/v1beta3"
	"github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var fluxTypes = sync.OnceValue(func() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for apiVersion, kinds := range map[string][]any{
		"helm.toolkit.fluxcd.io/v2":              {helmv2.HelmRelease{}},
		"kustomize.toolkit.fluxcd.io/v1":         {kustomizev1.Kustomization{}},
		"image.toolkit.fluxcd.io/v1":             {reflectorv1.ImagePolicy{}, reflectorv1.ImageRepository{}, automationv1.ImageUpdateAutomation{}},
		"notification.toolkit.fluxcd.io/v1":      {notificationv1.Receiver{}},
		"notification.toolkit.fluxcd.io/v1beta3": {notificationv1beta3.Alert{}, notificationv1beta3.Provider{}},
		"source.toolkit.fluxcd.io/v1": {
			sourcev1.GitRepository{}, sourcev1.HelmRepository{}, sourcev1.OCIRepository{}, sourcev1.HelmChart{}, sourcev1.Bucket{},
		},
	} {
		for _, kind := range kinds {
			types[apiVersion+" "+reflect.TypeOf(kind).Name()] = reflect.TypeOf(kind)
		}
	}
	return types
})

// Bundled returns the schema of a Flux or Argo CD kind as of a recent release, or nil for any other kind.
func Bundled(apiVersion, kind string) *Definition {
	var s *shape
	if t := fluxTypes()[apiVersion+" "+kind]; t != nil {
		s = shapeOf(t)
	} else if apiVersion == "argoproj.io/v1alpha1" {
		s = argoShapes()[kind]
	}
	if s == nil {
		return nil
	}
	return &Definition{shape: s, doubted: []string{"unknown"}}
}

func address(wanted, pattern string) check {
	return syntax{"an address that starts with " + wanted, regexp.MustCompile(pattern).MatchString}.value
}

// fluxConstraints holds what Flux's definitions ask beyond its Go types.
func fluxConstraints(t table) {
	reference := func(kinds ...string) constraints {
		return constraints{required: need("kind", "name"), checks: checks{"kind": oneOf(kinds...)}}
	}
	named := constraints{required: need("name")}
	on[meta.LocalObjectReference](t, named)
	on[meta.ValuesReference](t, reference("ConfigMap", "Secret"))

	on[kustomizev1.KustomizationSpec](t, constraints{
		required: need("interval", "sourceRef"),
		checks:   checks{"dependsOn": each(with("name")), "deletionPolicy": oneOf("MirrorPrune", "Delete", "WaitForTermination", "Orphan")},
		whole: func(c *checker, spec object.Node) {
			if !spec.Get("prune").Exists() {
				c.missing(spec.Get("prune"))
			}
		},
	})
	on[kustomizev1.CrossNamespaceSourceReference](t, reference("GitRepository", "OCIRepository", "Bucket", "ExternalArtifact"))
	on[kustomizev1.SubstituteReference](t, reference("ConfigMap", "Secret"))
	on[kustomizev1.Decryption](t, constraints{required: need("provider"), checks: checks{"provider": oneOf("sops")}})

	definitions := constraints{checks: checks{"crds": oneOf("Skip", "Create", "CreateReplace")}}
	on[helmv2.HelmReleaseSpec](t, constraints{
		required: need("interval"), checks: checks{"dependsOn": each(with("name")), "releaseName": shortName(53).value}, whole: exactlyOne("chart", "chartRef"),
	})
	on[helmv2.HelmChartTemplate](t, constraints{required: need("spec")})
	on[helmv2.HelmChartTemplateSpec](t, constraints{required: need("chart", "sourceRef"), checks: checks{"reconcileStrategy": oneOf("ChartVersion", "Revision")}})
	on[helmv2.CrossNamespaceObjectReference](t, reference("HelmRepository", "GitRepository", "Bucket"))
	on[helmv2.CrossNamespaceSourceReference](t, reference("OCIRepository", "HelmChart", "ExternalArtifact"))
	on[helmv2.Install](t, definitions)
	on[helmv2.Upgrade](t, definitions)
	on[helmv2.UpgradeRemediation](t, constraints{checks: checks{"strategy": oneOf("rollback", "uninstall")}})
	on[helmv2.Uninstall](t, constraints{checks: checks{"deletionPropagation": oneOf("background", "foreground", "orphan")}})
	on[helmv2.DriftDetection](t, constraints{checks: checks{"mode": oneOf("enabled", "warn", "disabled")}})

	on[sourcev1.GitRepositorySpec](t, constraints{
		required: need("url", "interval"), checks: checks{"url": address("`https://`, `http://` or `ssh://`", `^(https?|ssh)://`)},
	})
	on[sourcev1.HelmRepositorySpec](t, constraints{
		required: need("url"), checks: checks{"url": address("`https://`, `http://` or `oci://`", `^(https?|oci)://`), "type": oneOf("default", "oci")},
	})
	on[sourcev1.OCIRepositorySpec](t, constraints{required: need("url", "interval"), checks: checks{"url": address("`oci://`", `^oci://`)}})
	on[sourcev1.OCILayerSelector](t, constraints{checks: checks{"operation": oneOf("extract", "copy")}})
	on[sourcev1.HelmChartSpec](t, constraints{required: need("chart", "sourceRef", "interval")})
	on[sourcev1.BucketSpec](t, constraints{required: need("bucketName", "endpoint", "interval")})

	on[notificationv1beta3.AlertSpec](t, constraints{required: need("providerRef"), checks: checks{"eventSeverity": oneOf("info", "error")}})
	on[notificationv1beta3.ProviderSpec](t, constraints{required: need("type")})
	on[reflectorv1.ImagePolicySpec](t, constraints{required: need("imageRepositoryRef", "policy")})
	on[reflectorv1.ImageRepositorySpec](t, constraints{required: need("image", "interval")})
	on[automationv1.ImageUpdateAutomationSpec](t, constraints{required: need("sourceRef", "interval")})
}
