package validity

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"

	kubeversion "k8s.io/apimachinery/pkg/version"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
)

// checkInSnapshot warns of an API that the cluster's snapshot lacks and git does not bring, and reports whether it did.
func checkInSnapshot(pass *rules.Pass, finder *definitions.Finder, o *object.Object) bool {
	live := pass.Head.Cluster(o.Cluster).Snapshot()
	if served, known := live.Serves(o.APIVersion, o.Kind); served || !known || !o.Get("kind").Known() {
		return false
	}
	if lifecycle, builtIn := schema.LifecycleOf(o.APIVersion, o.Kind); builtIn {
		// What the version does not explain is an API that is switched off.
		release := finder.Release(o)
		if release != schema.ParseRelease(live.KubernetesVersion) || lifecycle.Introduced > release ||
			!lifecycle.Serves(release) {
			return false
		}
	} else if !schema.Custom(o) || isRetiredLongAgo(o) || mayBeBrought(pass, finder, o) {
		return false
	}
	successor := ""
	for _, version := range slices.Sorted(maps.Keys(live.APIs)) {
		if served, _ := live.Serves(version, o.Kind); served && object.GroupOf(version) == o.Group &&
			(successor == "" || isLater(version, successor)) {
			successor = version
		}
	}
	reportVersion(pass, o, model.Problem{
		Severity: model.Warning,
		Message: fmt.Sprintf("`%s` uses `%s`, and neither git nor %s shows that the kind is served there, "+
			"so the API server would refuse it. %s", o.ID, o.APIVersion, live, live.IfOutdated()),
	}, successor)
	return true
}

func isLater(apiVersion, than string) bool {
	return kubeversion.CompareKubeAwareVersionStrings(path.Base(apiVersion), path.Base(than)) > 0
}

func isRetiredLongAgo(o *object.Object) bool {
	return slices.ContainsFunc(retirements, func(r retirement) bool {
		return r.longAgo && r.group == o.Group && slices.Contains(r.versions, o.Version())
	})
}

// mayBeBrought reports whether git defines a custom kind, or the change has a part that could: a unit that did not
// render, or an object from which a controller makes the definition.
func mayBeBrought(pass *rules.Pass, finder *definitions.Finder, o *object.Object) bool {
	if crd := finder.CRD(o); crd != nil && !crd.Origin.Snapshot || finder.DefinedAtBase(o) {
		return true
	}
	unseen := pass.Head.Cluster(o.Cluster).Unseen(schema.CRDKind)
	if slices.ContainsFunc(pass.Units, func(u model.UnitChange) bool { return slices.Contains(unseen, u.After) }) {
		return true
	}
	names := []byte(`"names":{"kind":` + strconv.Quote(o.Kind))
	for other := range pass.Changed() {
		if bytes.Contains(other.JSON, names) || schema.Defines(other, o) {
			return true
		}
	}
	return false
}
