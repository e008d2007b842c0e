package references

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config/spelling"
)

var _ = Family.Add(&rules.Rule{
	ID:       "selector-unmatched",
	Severity: model.Warning,
	Summary:  "A Service, disruption budget, NetworkPolicy or monitor selects nothing.",
	Why: "A selector that matches nothing is valid, and silently does nothing: no endpoints, no protection, no metrics. " +
		"It is an error when a Service loses a workload that keeps running.",
	Remedy: "Make the selector and the labels agree.",
	Example: `
-- shop/shop.yaml --
 apiVersion: v1
 kind: Service
 metadata: {name: shop}
 spec:
-  selector: {app: shop}
+  selector: {app: shpo}
   ports: [{port: 80}]
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: shop, labels: {app: shop}}
 spec:
   containers: [{name: shop, image: "shop:1.4.0"}]
`,
	Fixes:      true,
	Transition: true,
	Check:      checkSelectors,
})

// selection says how one kind selects.
type selection struct {
	group   string
	field   object.Path
	among   []string
	outcome string
}

var selections = map[string]selection{
	"Service":             {"", object.Keys("spec", "selector"), object.WorkloadKinds, "it has no endpoints"},
	"PodDisruptionBudget": {"policy", object.Keys("spec", "selector"), object.WorkloadKinds, "it protects nothing"},
	"NetworkPolicy":       {"networking.k8s.io", object.Keys("spec", "podSelector"), object.WorkloadKinds, "it applies to nothing"},
	"PodMonitor":          {"monitoring.coreos.com", object.Keys("spec", "selector"), object.WorkloadKinds, "nothing is scraped"},
	"ServiceMonitor":      {"monitoring.coreos.com", object.Keys("spec", "selector"), []string{"Service"}, "nothing is scraped"},
}

func labelsOf(o *object.Object) object.Node {
	if o != nil && o.Kind == "Service" {
		return o.Get("metadata", "labels")
	}
	return o.PodTemplate().Get("metadata", "labels")
}

func checkSelectors(pass *rules.Pass) {
	var suspects []*object.Object
	for _, change := range pass.Changes {
		if o := change.After; o != nil && isSelecting(o) && change.Touches(selections[o.Kind].field) {
			suspects = append(suspects, o)
		}
		old, kept := labelsOf(change.Before).StringMap(), labelsOf(change.After).StringMap()
		// A version label changes with every release, and selectors that use one change with it.
		if maps.DeleteFunc(old, func(key, value string) bool { return kept[key] == value || change.After != nil && isVersionLabel(key) }); len(old) == 0 {
			continue
		}
		for _, o := range pass.Head.Cluster(change.Before.Cluster).List(slices.Sorted(maps.Keys(selections))...) {
			if isSelecting(o) && selects(o, change.Before) == selector.Yes {
				suspects = append(suspects, o)
			}
		}
	}
	checked := map[*object.Object]bool{}
	for _, o := range suspects {
		if !checked[o] {
			checked[o] = true
			checkSelector(pass, o)
		}
	}
}

func isVersionLabel(key string) bool {
	return key == "helm.sh/chart" || key == "chart" || key == "app.kubernetes.io/version"
}

func isSelecting(o *object.Object) bool {
	how, known := selections[o.Kind]
	written := o.Root().At(how.field)
	return known && how.group == o.Group && o.Get("spec", "type").Str() != "ExternalName" &&
		(len(wantedLabels(o).Map()) > 0 || len(written.Get("matchExpressions").Items()) > 0)
}

func wantedLabels(o *object.Object) object.Node {
	if o.Kind == "Service" {
		return o.Get("spec", "selector")
	}
	return o.Root().At(selections[o.Kind].field).Get("matchLabels")
}

func inScope(o, candidate *object.Object) selector.Answer {
	scope := o.Get("spec", "namespaceSelector")
	names := scope.Get("matchNames").Strings()
	if len(names) == 0 {
		names = []string{o.Namespace}
	}
	answer := selector.If(scope.Get("any").Bool())
	for _, name := range names {
		answer = max(answer, selector.SameNamespace(name, candidate.Namespace))
	}
	return min(answer, selector.If(slices.Contains(selections[o.Kind].among, candidate.Kind)))
}

func selects(o, candidate *object.Object) selector.Answer {
	scope := inScope(o, candidate)
	if scope == selector.No {
		return scope
	}
	labels := selector.Labels(candidate.Labels())
	if pods := selector.Pods(candidate); len(pods) > 0 {
		labels = pods[0].Labels
	}
	if o.Kind == "Service" {
		return min(scope, selector.MatchMap(wantedLabels(o), labels))
	}
	return min(scope, selector.Match(o.Root().At(selections[o.Kind].field), labels))
}

func checkSelector(pass *rules.Pass, o *object.Object) {
	how, cluster := selections[o.Kind], pass.Head.Cluster(o.Cluster)
	matches := func(candidate *object.Object) bool { return selects(o, candidate) != selector.No }
	if slices.ContainsFunc(pass.Head.Unit(o.Unit).Objects, matches) || slices.ContainsFunc(cluster.List(how.among...), matches) {
		return
	}
	before := pass.Base.Cluster(o.Cluster)
	old := before.Get(o.ID)
	var served *object.Object
	if old != nil && isSelecting(old) {
		selected := slices.DeleteFunc(before.List(how.among...), func(candidate *object.Object) bool { return selects(old, candidate) != selector.Yes })
		if len(selected) == 0 && slices.Equal(old.Root().At(how.field).JSON(), o.Root().At(how.field).JSON()) {
			return
		}
		for _, candidate := range selected {
			if stays := cluster.Get(candidate.ID); stays != nil && candidate.Kind != "Job" && candidate.Kind != "CronJob" {
				served = stays
			}
		}
	}
	candidates := slices.DeleteFunc(cluster.List(how.among...), func(candidate *object.Object) bool { return inScope(o, candidate) == selector.No })
	near, key, slip := nearestTo(o, candidates, served)
	if served == nil && !slip && mayMatchUnseen(pass, o, candidates) {
		return
	}
	problem := model.Problem{At: model.Field(o.Root().At(how.field)), Message: fmt.Sprintf("%s selects nothing, so %s.", titled(o), how.outcome)}
	if served != nil {
		problem.Message = fmt.Sprintf("%s no longer selects %s, which stays, so %s.", titled(o), titled(served), how.outcome)
		if problem.Also = []model.Subject{model.Field(labelsOf(served))}; o.Kind == "Service" && (slip || key != "" || !mayMatchUnseen(pass, o, candidates)) {
			problem.Severity = model.Error
		}
	}
	if key != "" {
		label, wanted := labelsOf(near).Get(key), wantedLabels(o).Get(key)
		problem.At, problem.Also = model.Field(wanted), []model.Subject{model.Field(label)}
		if label.Exists() {
			problem.Message += fmt.Sprintf(" It wants `%s: %s`, and %s has `%s`.", key, wanted.Scalar(), titled(near), label.Scalar())
			problem.Fixes = model.FixBy("Select the label that is there", model.Edit{Op: model.Set, At: problem.At, Value: label.Scalar()})
		} else if meant := spelling.Nearest(key, labelsOf(near).Keys()); meant != "" {
			problem.Fixes = model.FixBy(fmt.Sprintf("Select by `%s`", meant), model.Edit{Op: model.Move, At: problem.At, To: wantedLabels(o).Get(meant).Path()})
		}
	}
	pass.Report(problem)
}

// nearestTo returns the one candidate that lacks a single label, and whether the difference looks like a slip of the hand.
func nearestTo(o *object.Object, candidates []*object.Object, served *object.Object) (near *object.Object, key string, slip bool) {
	if served != nil {
		candidates = []*object.Object{served}
	}
	wanted, found := wantedLabels(o).StringMap(), 0
	for _, candidate := range candidates {
		labels := labelsOf(candidate).StringMap()
		differing := slices.DeleteFunc(slices.Collect(maps.Keys(wanted)), func(key string) bool { return labels[key] == wanted[key] })
		if len(differing) != 1 {
			continue
		}
		only := differing[0]
		if spelling.Nearest(wanted[only], []string{labels[only]}) != "" || labels[spelling.Nearest(only, labelsOf(candidate).Keys())] == wanted[only] {
			return candidate, only, true
		}
		near, key, found = candidate, only, found+1
	}
	if found != 1 {
		return nil, "", false
	}
	return near, key, false
}

// passiveGroups hold custom resources that only configure, and make no pods or Services.
var passiveGroups = []string{"k8s.io", "cert-manager.io", "external-secrets.io", "bitnami.com", "istio.io", "toolkit.fluxcd.io", "cilium.io", "traefik.io", "keda.sh", "kyverno.io"}

// mayBeOperated reports whether an operator could make pods, Services or Secrets of an object.
func mayBeOperated(o *object.Object) bool {
	passiveKinds := []string{"ServiceMonitor", "PodMonitor", "PrometheusRule", "Application", "ApplicationSet", "AppProject", "Rollout"}
	return o.Kind == "Gateway" || strings.Contains(o.Group, ".") && !slices.Contains(passiveKinds, o.Kind) &&
		!slices.ContainsFunc(passiveGroups, func(group string) bool { return strings.HasSuffix("."+o.Group, "."+group) })
}

// mayMatchUnseen reports whether what a selector wants could be made by an operator, a skipped unit or something outside git.
func mayMatchUnseen(pass *rules.Pass, o *object.Object, candidates []*object.Object) bool {
	cluster := pass.Head.Cluster(o.Cluster)
	operatorsLabel := func(key string) bool {
		return strings.Contains(key, "/") && !strings.HasPrefix(key, "app.kubernetes.io/") || strings.HasSuffix(key, "managed-by")
	}
	nearby := func(u *unit.Rendered) bool {
		return selector.SameNamespace(u.Namespace, o.Namespace) != selector.No || o.Get("spec", "namespaceSelector").Exists()
	}
	everywhere := o.Get("spec", "namespaceSelector", "any").Bool()
	if (len(candidates) == 0 || everywhere) && cluster.Standalone() || o.Namespace == "kube-system" || slices.ContainsFunc(wantedLabels(o).Keys(), operatorsLabel) ||
		slices.ContainsFunc(cluster.Unseen(selections[o.Kind].among...), nearby) {
		return true
	}
	return slices.ContainsFunc(cluster.Units(), func(u *unit.Unit) bool {
		return (u.ID == o.Unit || u.Namespace == o.Namespace) && slices.ContainsFunc(pass.Head.Unit(u.ID).Objects, mayBeOperated)
	})
}
