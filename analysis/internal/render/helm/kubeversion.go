package helm

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

const (
	// minorsAhead is how far a cluster can be ahead of the version that is assumed: two years of releases.
	minorsAhead = 6
	// lastPatch is more than any minor version has had.
	lastPatch = 30
)

// kubeVersion returns the version that the templates see. It is one that the chart allows, if git leaves that open.
func (r *render) kubeVersion() (*common.KubeVersion, error) {
	text := cmp.Or(r.release.KubernetesVersion, config.DefaultKubernetesVersion)
	anyPatch := strings.Count(text, ".") == 1
	if anyPatch {
		text += ".0"
	}
	version, err := common.ParseKubeVersion(text)
	if err != nil {
		return nil, unit.Failed("%q is not a Kubernetes version", text)
	}
	wanted := r.root.Metadata.KubeVersion
	if wanted == "" || chartutil.IsCompatibleRange(wanted, version.String()) {
		return version, nil
	}
	for minor := range possibleMinors(minorOf(version), r.release.KubernetesAssumed) {
		for patch := 0; patch <= lastPatch && (anyPatch || r.release.KubernetesAssumed); patch++ {
			fitting := fmt.Sprintf("1.%d.%d", minor, patch)
			if !chartutil.IsCompatibleRange(wanted, fitting) {
				continue
			}
			r.notes = append(r.notes, fmt.Sprintf("Chart %s needs Kubernetes %s, so it is rendered for %s. %s",
				r.root.Name(), wanted, fitting, settleKubernetes))
			return common.ParseKubeVersion(fitting)
		}
	}
	fault := fmt.Errorf("the chart needs Kubernetes %s, and the cluster has %s",
		wanted, cmp.Or(r.release.KubernetesVersion, text))
	if r.release.KubernetesAssumed {
		fault = fmt.Errorf("the chart needs Kubernetes %s, which no supported version is", wanted)
	}
	return nil, r.loader.folderOf(r.root).stop(chartutil.ChartfileName, fault)
}

const settleKubernetes = "Git does not show that the cluster fits; `kubernetesVersion` in `" +
	config.RepoFile + "` would settle it."

func minorOf(version *common.KubeVersion) int {
	minor, _ := strconv.Atoi(version.Minor) // it was parsed as a number
	return minor
}

// possibleMinors yields a minor version and, if that is assumed, the others that the cluster could run, nearest first.
func possibleMinors(minor int, assumed bool) iter.Seq[int] {
	oldestMinor := int(semver.MustParse(config.OldestKubernetesVersion).Minor())
	return func(yield func(int) bool) {
		if !yield(minor) || !assumed {
			return
		}
		for step := 1; step <= minorsAhead || minor-step >= oldestMinor; step++ {
			if (step <= minorsAhead && !yield(minor+step)) || (minor-step >= oldestMinor && !yield(minor-step)) {
				return
			}
		}
	}
}
