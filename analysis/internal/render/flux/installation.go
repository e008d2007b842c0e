package flux

import (
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// helm3Defaults is the feature gate with which a helm-controller on Helm 4 applies as Helm 3 does.
const helm3Defaults = "UseHelm3Defaults"

const manifestsAddress = "fluxcd/flux-manifests"

var (
	// releaseNumber finds the version in the header of gotk-components.yaml, and in the address of Flux's manifests.
	releaseNumber = regexp.MustCompile(
		`(?:# Flux Version: |fluxcd/flux2(?:/releases/download/|\S*[?&]ref=)|fluxcd/flux-manifests:)v(\d+)\.(\d+)\.\d`)
	helmController = regexp.MustCompile(`fluxcd/helm-controller:v(\d+)\.(\d+)\.\d`)
	// wanted reads a version such as "2.8.3" or "2.8.x". Any other follows the newest release.
	wanted       = regexp.MustCompile(`^[v~]?(\d+)\.(\d+)(?:\.|$)`)
	worthParsing = regexp.MustCompile(`distribution["']?:|` + manifestsAddress)
	switched     = regexp.MustCompile(`\b(UseHelm3Defaults|DisableChartDigestTracking)=true`)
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
	if len(found.Versions) > 0 || !worthParsing.Match(text) {
		return found
	}
	add := func(version object.Node) {
		if match := wanted.FindStringSubmatch(version.Scalar()); match != nil {
			found.Versions = append(found.Versions, unit.ParseMinor(match[1], match[2]))
		} else if version.Exists() {
			found.Versions = append(found.Versions, unit.Latest)
		}
	}
	// A file that does not parse is reported where it is rendered.
	documents, _ := object.Documents(text)
	for _, document := range documents {
		root := object.WrapJSON(document.JSON)
		if root.Get("kind").Str() == "FluxInstance" {
			add(root.Get("spec", "distribution", "version"))
		}
		if strings.HasSuffix(root.Get("spec", "url").Str(), manifestsAddress) {
			add(root.Get("spec", "ref", "tag"))
		}
		// The values of the flux-instance chart can be a file, or lie inside an owner.
		root.Walk(func(n object.Node) bool {
			add(n.Get("instance", "distribution", "version"))
			return true
		})
	}
	return found
}

// shippedWith is the Flux that has a version of helm-controller: 1.0 came with 2.3, and each has kept step since.
func shippedWith(controller unit.Minor) unit.Minor {
	first := unit.MinorOf(1, 0)
	if controller >= unit.MinorOf(2, 0) {
		return unit.Latest
	}
	return unit.MinorOf(2, 3) + max(controller-first, -1)
}
