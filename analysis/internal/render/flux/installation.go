package flux

import (
	"bytes"
	"regexp"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// helm3Defaults is the feature gate with which a helm-controller on Helm 4 applies as Helm 3 does.
const helm3Defaults = "UseHelm3Defaults"

var (
	// releaseNumber finds the version in the header of gotk-components.yaml, and in the address of Flux's manifests.
	releaseNumber = regexp.MustCompile(
		`(?:# Flux Version: |fluxcd/flux2(?:/releases/download/|\S*[?&]ref=)|fluxcd/flux-manifests:)v(\d+)\.(\d+)\.\d`)
	helmController = regexp.MustCompile(`fluxcd/helm-controller:v(\d+)\.(\d+)\.\d`)
	// wanted reads a version such as "2.8.3" or "2.8.x". Any other follows the newest release.
	wanted   = regexp.MustCompile(`^[v~]?(\d+)\.(\d+)(?:\.|$)`)
	switched = regexp.MustCompile(`\b(UseHelm3Defaults|DisableChartDigestTracking)=true`)
)

// InstallationIn reads Flux's version off its components, the address of its manifests, or a FluxInstance.
func (Controller) InstallationIn(text []byte) (found unit.Installation) {
	for _, match := range releaseNumber.FindAllSubmatch(text, -1) {
		found.Versions = append(found.Versions, unit.ParseMinor(string(match[1]), string(match[2])))
	}
	for _, match := range helmController.FindAllSubmatch(text, -1) {
		found.Versions = append(found.Versions, shippedWith(unit.ParseMinor(string(match[1]), string(match[2]))))
	}
	for _, match := range switched.FindAllSubmatch(text, -1) {
		found.Switches = append(found.Switches, string(match[1]))
	}
	if len(found.Versions) > 0 || (!bytes.Contains(text, []byte("distribution")) && !bytes.Contains(text, manifests)) {
		return found
	}
	// A file that does not parse is reported where it is rendered.
	documents, _ := object.Documents(text)
	for _, document := range documents {
		object.WrapJSON(document.JSON).Walk(func(n object.Node) bool {
			found.Versions = append(found.Versions, versionsIn(n)...)
			return true
		})
	}
	return found
}

var manifests = []byte("fluxcd/flux-manifests")

// versionsIn reads a FluxInstance's distribution, the same in its chart's values, or the source of the manifests.
func versionsIn(n object.Node) []unit.Minor {
	version := n.Get("distribution", "version").Scalar()
	if bytes.HasSuffix([]byte(n.Get("url").Str()), manifests) {
		version = n.Get("ref", "tag").Scalar()
	}
	if version == "" {
		return nil
	}
	if match := wanted.FindStringSubmatch(version); match != nil {
		return []unit.Minor{unit.ParseMinor(match[1], match[2])}
	}
	return []unit.Minor{unit.Latest}
}

// shippedWith is the Flux that has a version of helm-controller: 1.0 came with 2.3, and each has kept step since.
func shippedWith(controller unit.Minor) unit.Minor {
	first := unit.MinorOf(1, 0)
	if controller >= unit.MinorOf(2, 0) {
		return unit.Latest
	}
	return unit.MinorOf(2, 3) + max(controller-first, -1)
}
