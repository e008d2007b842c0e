package helm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// SettleHelm says how to end the doubt about which Helm renders a chart.
const SettleHelm = "`helmVersion` in `" + config.RepoFile + "` would settle it."

// renderDespiteGuesses renders a release, and tries other versions of Helm and Kubernetes if an assumed one fails.
func renderDespiteGuesses(env unit.Env, release unit.Release) *unit.Result {
	first := newRender(env, release)
	result, failure := first.result()
	if result.Status() != unit.StatusFailed {
		return result
	}
	if other := first.withOtherHelm(failure); other != nil {
		return other
	}
	if other := first.withOtherKubernetes(failure); other != nil {
		return other
	}
	if release.Helm.Known && strings.Contains(result.Stop.Reason, " not defined") {
		if other, _ := newRender(env, OtherHelm(release)).result(); other.Stop == nil {
			result.Stop.Reason += fmt.Sprintf(" in Helm %d, which this cluster runs", release.Helm.Major)
		}
	}
	return result
}

// OtherHelm returns a release as the Helm that was not assumed would get it. The later documents of the
// repository's own values count under both, since a mistake there is one whichever Helm ignores it.
func OtherHelm(release unit.Release) unit.Release {
	if release.Helm.Major == 4 {
		release.Helm.Major, release.MergesDocuments = 3, true
		return release
	}
	release.Helm.Major, release.Layers = 4, slices.Clone(release.Layers)
	for i, layer := range release.Layers {
		if layer.Ignored != nil && !layer.OneDocument {
			layer.Values, layer.Merged, layer.Ignored = mergeJSON(layer.Values, layer.Ignored), true, nil
			release.Layers[i] = layer
		}
	}
	return release
}

// withOtherHelm returns the result of the other Helm, if that gets further than the assumed one did.
func (r *render) withOtherHelm(failure error) *unit.Result {
	if r.release.Helm.Known {
		return nil
	}
	other := newRender(r.env, OtherHelm(r.release))
	result, err := other.result()
	_, ran := errors.AsType[*runFailure](failure)
	_, otherRan := errors.AsType[*runFailure](err)
	flaw := r.unknownAPIVersion()
	if result.Status() == unit.StatusFailed && (ran || !otherRan) && flaw == nil {
		return nil
	}
	if flaw != nil && flaw.File != "" {
		result.Releases[0].Flaws = append(result.Releases[0].Flaws, *flaw)
	}
	result.Notes = append(result.Notes, fmt.Sprintf(
		"Helm %d is assumed, and cannot render chart %s, so Helm %d is used. %s",
		r.helm.major(), other.release.Chart, other.helm.major(), SettleHelm))
	return result
}

// withOtherKubernetes returns the result for a version that a chart renders for, if it failed on an assumed one.
func (r *render) withOtherKubernetes(failure error) *unit.Result {
	if !r.release.KubernetesAssumed || !r.restsOn(failure, "KubeVersion") {
		return nil
	}
	assumed, err := r.kubeVersion()
	if err != nil {
		return nil
	}
	minors := slices.Collect(possibleMinors(minorOf(assumed), true))[1:]
	if !unit.StopFor(failure).NeedsValues {
		// Many a plain mistake lies under a test of the version, so only a chart that refuses one gets every try.
		minors = []int{slices.Max(minors), slices.Min(minors)}
	}
	for _, minor := range minors {
		release := r.release
		release.KubernetesVersion = fmt.Sprintf("1.%d", minor)
		if result, _ := newRender(r.env, release).result(); result.Status() != unit.StatusFailed {
			result.Notes = append(result.Notes, fmt.Sprintf(
				"Chart %s fails for Kubernetes 1.%s, so it is rendered for %s. %s",
				release.Chart, assumed.Minor, release.KubernetesVersion, settleKubernetes))
			return result
		}
	}
	return nil
}

// unknownAPIVersion describes an apiVersion of the chart that its Helm refuses, or returns nil.
// A controller loads the chart itself, and takes any.
func (r *render) unknownAPIVersion() *unit.Flaw {
	if r.root == nil || r.release.Runner == unit.Controller || r.helm.takes(r.root.Metadata.APIVersion) {
		return nil
	}
	flaw := &unit.Flaw{Refused: true, Text: fmt.Sprintf(
		"Helm %d refuses a chart with the apiVersion `%s`: it takes `v1` and `v2`",
		r.helm.major(), r.root.Metadata.APIVersion)}
	if f := r.loader.folderOf(r.root); f.local {
		flaw.File, flaw.Line = f.path(chartutil.ChartfileName), f.linesIn(chartutil.ChartfileName).APIVersion.Line
	}
	return flaw
}

func (r *render) checkAPIVersion() error {
	flaw := r.unknownAPIVersion()
	if flaw == nil {
		return nil
	}
	fault := errors.New(flaw.Text)
	if flaw.Line > 0 {
		fault = &object.DecodeError{Line: flaw.Line, Err: fault}
	}
	return r.loader.folderOf(r.root).stop(chartutil.ChartfileName, fault)
}
