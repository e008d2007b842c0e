package unit

// Status says whether a unit rendered, and if not, whose fault that is.
type Status string

// The statuses of a unit.
const (
	// StatusRendered means that the unit's objects are known.
	StatusRendered Status = "rendered"
	// StatusFailed means that the repository is at fault.
	StatusFailed Status = "failed"
	// StatusSkipped means that the unit is known to be out of reach.
	StatusSkipped Status = "skipped"
	// StatusError means an outage, a limit or a crash; trying again may help.
	StatusError Status = "error"
)

// Kind names what renders a unit.
type Kind string

// The kinds of unit.
const (
	KindManifests         Kind = "manifests"
	KindKustomize         Kind = "kustomize"
	KindHelm              Kind = "helm"
	KindArgoApplication   Kind = "argocd-application"
	KindFluxKustomization Kind = "flux-kustomization"
	KindFluxHelmRelease   Kind = "flux-helmrelease"
	KindHelmfileRelease   Kind = "helmfile-release"
)
