package values

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config/spelling"
)

var _ = Family.Add(&rules.Rule{
	ID:       "values-not-taken",
	Severity: model.Warning,
	Summary:  "A ConfigMap beside a HelmRelease holds Helm values that no `valuesFrom` takes.",
	Why: "Flux reads one key of a ConfigMap for each item of `valuesFrom`: `values.yaml`, or the one that " +
		"`valuesKey` names. The values under any other key reach the cluster, and never the chart.",
	Remedy: "Add an item to `valuesFrom` with that name and `valuesKey`, or delete the values.",
	Example: `
-- shop/release.yaml --
 apiVersion: helm.toolkit.fluxcd.io/v2
 kind: HelmRelease
 metadata: {name: shop, namespace: shop}
 spec:
   interval: 1h
   chartRef: {kind: OCIRepository, name: shop}
   valuesFrom: [{kind: ConfigMap, name: shop}]
-- shop/settings.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: shop, namespace: shop}
 data:
   values.yaml: "replicaCount: 1"
+  values-prod.yaml: "replicaCount: 3"
`,
	Check: func(pass *rules.Pass) {
		seen := map[string]bool{}
		for changed := range pass.Changed("ConfigMap", "HelmRelease") {
			if u := pass.Head.Unit(changed.Unit); u != nil && !seen[u.ID] {
				seen[u.ID] = true
				reportNotTaken(pass, u.Objects)
			}
		}
	},
})

var valuesFileName = regexp.MustCompile(`(^|[._-])values([._-].*)?\.ya?ml$`)

func isHelmRelease(o *object.Object) bool { return o.Is("helm.toolkit.fluxcd.io", "HelmRelease") }

func reportNotTaken(pass *rules.Pass, objects []*object.Object) {
	releases := slices.DeleteFunc(slices.Clone(objects), func(o *object.Object) bool { return !isHelmRelease(o) })
	for _, o := range objects {
		if len(releases) == 0 || !o.Is("", "ConfigMap") {
			continue
		}
		for key, text := range o.Get("data").Fields() {
			takes := func(release *object.Object) bool { return mayTake(release, o, key) }
			if valuesFileName.MatchString(key) && !slices.ContainsFunc(releases, takes) &&
				len(object.FirstDocument([]byte(text.Str())).Map()) > 0 && !usedOtherwise(objects, o) &&
				!slices.ContainsFunc(pass.Head.Cluster(o.Cluster).List("HelmRelease"), takes) {
				pass.Report(notTakenProblem(releases, text))
			}
		}
	}
}

func plainName(o *object.Object) string { return cmp.Or(o.Origin.Unhashed, o.Name) }

func valuesKeyOf(item object.Node) string { return cmp.Or(item.Get("valuesKey").Str(), "values.yaml") }

// mayTake also holds for a name that lacks its hash, which is a dangling reference.
func mayTake(release, config *object.Object, key string) bool {
	return slices.ContainsFunc(release.Get("spec", "valuesFrom").Items(), func(item object.Node) bool {
		name := item.Get("name").Scalar()
		return !item.AllKnown() || ((name == config.Name || name == plainName(config)) && valuesKeyOf(item) == key)
	})
}

// usedOtherwise reports whether anything but valuesFrom may use a ConfigMap, such as a volume that values ask for.
func usedOtherwise(objects []*object.Object, config *object.Object) bool {
	name := []byte(plainName(config))
	return slices.ContainsFunc(objects, func(o *object.Object) bool {
		switch {
		case o == config:
			return false
		case isHelmRelease(o):
			return bytes.Contains(o.Get("spec", "values").JSON(), name)
		}
		return bytes.Contains(o.Get("spec").JSON(), name) || bytes.Contains(o.Get("data").JSON(), name)
	})
}

func notTakenProblem(releases []*object.Object, text object.Node) model.Problem {
	name := plainName(text.Object)
	problem := model.Problem{
		At: model.Field(text),
		Message: fmt.Sprintf("No HelmRelease takes `%s` of ConfigMap `%s` in `valuesFrom`, "+
			"so those values reach no chart.", text.Key(), name),
	}
	for _, release := range releases {
		problem.Also = append(problem.Also, model.Field(release.Get("spec", "valuesFrom")))
		for _, item := range release.Get("spec", "valuesFrom").Items() {
			written := item.Get("name")
			if valuesKeyOf(item) == text.Key() && spelling.Nearest(written.Str(), []string{name}) != "" {
				problem.At, problem.Also = model.Field(written), []model.Subject{model.Field(text)}
				problem.Message += fmt.Sprintf(" %s names `%s`.", release.Title(), written.Str())
				return problem
			}
		}
	}
	return problem
}
