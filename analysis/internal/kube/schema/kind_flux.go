package schema

import (
	"reflect"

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

// fluxTypes lists the Go types of Flux's kinds by API version.
var fluxTypes = map[string][]reflect.Type{
	"helm.toolkit.fluxcd.io/v2":      {reflect.TypeFor[helmv2.HelmRelease]()},
	"kustomize.toolkit.fluxcd.io/v1": {reflect.TypeFor[kustomizev1.Kustomization]()},
	"image.toolkit.fluxcd.io/v1": {
		reflect.TypeFor[reflectorv1.ImagePolicy](),
		reflect.TypeFor[reflectorv1.ImageRepository](),
		reflect.TypeFor[automationv1.ImageUpdateAutomation](),
	},
	"notification.toolkit.fluxcd.io/v1": {reflect.TypeFor[notificationv1.Receiver]()},
	"notification.toolkit.fluxcd.io/v1beta3": {
		reflect.TypeFor[notificationv1beta3.Alert](),
		reflect.TypeFor[notificationv1beta3.Provider](),
	},
	"source.toolkit.fluxcd.io/v1": {
		reflect.TypeFor[sourcev1.GitRepository](),
		reflect.TypeFor[sourcev1.HelmRepository](),
		reflect.TypeFor[sourcev1.OCIRepository](),
		reflect.TypeFor[sourcev1.HelmChart](),
		reflect.TypeFor[sourcev1.Bucket](),
	},
}

func urlWithScheme(wanted, pattern string) check {
	return syntax{"an address that starts with " + wanted, matching(pattern)}.value
}

// hasPrune demands `prune`. It cannot be listed as required, because a false value would then count as missing.
func hasPrune(c *checker, spec object.Node) {
	if !spec.Get("prune").Exists() {
		c.missing(spec.Get("prune"))
	}
}

// fluxConstraints holds what Flux's CRDs ask beyond its Go types.
func fluxConstraints() table {
	reference := func(kinds ...string) constraints {
		return constraints{required: need("kind", "name"), checks: checks{"kind": oneOf(kinds...)}}
	}
	crdPolicy := constraints{checks: checks{"crds": oneOf("Skip", "Create", "CreateReplace")}}
	return table{
		reflect.TypeFor[meta.LocalObjectReference](): {required: need("name")},
		reflect.TypeFor[meta.ValuesReference]():      reference("ConfigMap", "Secret"),

		reflect.TypeFor[kustomizev1.KustomizationSpec](): {
			required: need("interval", "sourceRef"),
			checks: checks{
				"dependsOn":      each(with("name")),
				"deletionPolicy": oneOf("MirrorPrune", "Delete", "WaitForTermination", "Orphan"),
			},
			whole: hasPrune,
		},
		reflect.TypeFor[kustomizev1.CrossNamespaceSourceReference](): reference(
			"GitRepository", "OCIRepository", "Bucket", "ExternalArtifact",
		),
		reflect.TypeFor[kustomizev1.SubstituteReference](): reference("ConfigMap", "Secret"),
		reflect.TypeFor[kustomizev1.Decryption](): {
			required: need("provider"),
			checks:   checks{"provider": oneOf("sops")},
		},

		reflect.TypeFor[helmv2.HelmReleaseSpec](): {
			required: need("interval"),
			checks:   checks{"dependsOn": each(with("name")), "releaseName": shortName(53).value},
			whole:    exactlyOne("chart", "chartRef"),
		},
		reflect.TypeFor[helmv2.HelmChartTemplate](): {required: need("spec")},
		reflect.TypeFor[helmv2.HelmChartTemplateSpec](): {
			required: need("chart", "sourceRef"),
			checks:   checks{"reconcileStrategy": oneOf("ChartVersion", "Revision")},
		},
		reflect.TypeFor[helmv2.CrossNamespaceObjectReference](): reference("HelmRepository", "GitRepository", "Bucket"),
		reflect.TypeFor[helmv2.CrossNamespaceSourceReference](): reference(
			"OCIRepository", "HelmChart", "ExternalArtifact",
		),
		reflect.TypeFor[helmv2.Install]():            crdPolicy,
		reflect.TypeFor[helmv2.Upgrade]():            crdPolicy,
		reflect.TypeFor[helmv2.UpgradeRemediation](): {checks: checks{"strategy": oneOf("rollback", "uninstall")}},
		reflect.TypeFor[helmv2.Uninstall](): {
			checks: checks{"deletionPropagation": oneOf("background", "foreground", "orphan")},
		},
		reflect.TypeFor[helmv2.DriftDetection](): {checks: checks{"mode": oneOf("enabled", "warn", "disabled")}},

		reflect.TypeFor[sourcev1.GitRepositorySpec](): {
			required: need("url", "interval"),
			checks:   checks{"url": urlWithScheme("`https://`, `http://` or `ssh://`", `^(https?|ssh)://`)},
		},
		reflect.TypeFor[sourcev1.HelmRepositorySpec](): {
			required: need("url"),
			checks: checks{
				"url":  urlWithScheme("`https://`, `http://` or `oci://`", `^(https?|oci)://`),
				"type": oneOf("default", "oci"),
			},
		},
		reflect.TypeFor[sourcev1.OCIRepositorySpec](): {
			required: need("url", "interval"),
			checks:   checks{"url": urlWithScheme("`oci://`", `^oci://`)},
		},
		reflect.TypeFor[sourcev1.OCILayerSelector](): {checks: checks{"operation": oneOf("extract", "copy")}},
		reflect.TypeFor[sourcev1.HelmChartSpec]():    {required: need("chart", "sourceRef", "interval")},
		reflect.TypeFor[sourcev1.BucketSpec]():       {required: need("bucketName", "endpoint", "interval")},

		reflect.TypeFor[notificationv1beta3.AlertSpec](): {
			required: need("providerRef"),
			checks:   checks{"eventSeverity": oneOf("info", "error")},
		},
		reflect.TypeFor[notificationv1beta3.ProviderSpec]():       {required: need("type")},
		reflect.TypeFor[reflectorv1.ImagePolicySpec]():            {required: need("imageRepositoryRef", "policy")},
		reflect.TypeFor[reflectorv1.ImageRepositorySpec]():        {required: need("image", "interval")},
		reflect.TypeFor[automationv1.ImageUpdateAutomationSpec](): {required: need("sourceRef", "interval")},
	}
}
