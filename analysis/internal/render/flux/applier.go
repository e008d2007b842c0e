package flux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

const toolName = "Flux"

var (
	firstWithHelm4 = unit.MinorOf(2, 8)
	serverSide     = unit.Approach{Method: unit.ServerSide}
)

// kustomizationApplier is how kustomize-controller applies a Kustomization.
func (p planner) kustomizationApplier() unit.Applier {
	return unit.Applier{
		Tool: toolName, OnRefusal: "Flux will apply nothing from this folder",
		Install: serverSide, Update: serverSide,
		Prunes: p.spec("prune").Bool(), Typed: true, Kustomized: true, DryRunsAll: true, NeedsNamespace: true,
		RefusesEncrypted: !p.spec("decryption").Exists(),
		Readers:          []unit.ObjectReader{switches{Group: KustomizeGroup, Force: p.spec("force").Bool()}},
	}
}

// operatorApplier is how the Flux Operator applies what a ResourceSet or a FluxInstance makes.
func operatorApplier(prunes bool) unit.Applier {
	return unit.Applier{
		Tool: toolName, OnRefusal: "the Flux Operator will apply none of its objects",
		Install: serverSide, Update: serverSide, Prunes: prunes, Typed: true, DryRunsAll: true,
		Readers: []unit.ObjectReader{switches{Group: OperatorGroup}},
	}
}

// switches are the annotations and labels that a controller reads under its API group.
type switches struct {
	Group string
	// Force is set when the owner forces all of its objects.
	Force bool
}

// Read implements unit.ObjectReader.
func (s switches) Read(o *object.Object, handling *unit.Handling) {
	is := func(key, value string) bool {
		key = s.Group + "/" + key
		return strings.EqualFold(o.Annotation(key), value) || strings.EqualFold(o.Labels()[key], value)
	}
	if is("reconcile", "disabled") || is("ssa", "ignore") {
		handling.Ignored = "it is marked for Flux to leave alone"
	}
	handling.CreateOnly, handling.Partial = is("ssa", "ifnotpresent"), is("ssa", "merge")
	if s.Force || is("force", "enabled") {
		handling.Recreate = unit.WhenRefused
	}
	handling.Keep = is("prune", "disabled") || handling.Ignored != ""
	handling.KeepWithoutOwner = handling.Keep
}

// helm is the Helm that helm-controller runs.
func (p planner) helm() unit.Helm {
	return p.world.Installation().Helm(p.world.Cluster().HelmVersion, firstWithHelm4)
}

// releaseApplier is how helm-controller installs and upgrades a HelmRelease.
func (p planner) releaseApplier() unit.Applier {
	applier := unit.Applier{
		Tool: toolName, OnRefusal: "the release will fail",
		Helm: p.helm(), Release: true, Prunes: true, Kustomized: true,
		Readers: []unit.ObjectReader{unit.HelmMarks{
			UpgradesCRDs: p.spec("upgrade", "crds").Str() == "CreateReplace",
		}},
	}
	applier.Install, applier.Update = p.releaseMethods(applier.Helm)
	if p.spec("upgrade", "force").Bool() && applier.Update.Method == unit.ClientSide {
		applier.Update.Method = unit.Replace
	}
	return applier
}

// releaseMethods follows Helm 4, which installs server-side and upgrades a release in the way that it was last applied.
func (p planner) releaseMethods(helm unit.Helm) (install, upgrade unit.Approach) {
	clientSide := unit.Approach{Method: unit.ClientSide}
	if helm.Major == 3 {
		return clientSide, clientSide
	}
	chosen := p.spec("install", "serverSideApply")
	switch {
	case chosen.Exists() && chosen.Bool():
		install = serverSide
	case chosen.Exists() || slices.Contains(p.world.Installation().Switches, helm3Defaults):
		install = clientSide
	default:
		install = unit.Approach{Method: unit.ServerSide, Assumed: !helm.Known}
	}
	switch cmp.Or(p.spec("upgrade", "serverSideApply").Str(), "auto") {
	case "enabled":
		upgrade = serverSide
	case "disabled":
		upgrade = clientSide
	case "auto":
		if install == clientSide {
			upgrade = clientSide
		}
	}
	return install, upgrade
}
