// Package mesh says which pods are in an Istio mesh, and on what evidence.
package mesh

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config"
)

// ModeLabel puts a namespace or a pod in the ambient mesh, or takes a pod out.
const ModeLabel = "istio.io/dataplane-mode"

// NameLabel is the label that Kubernetes gives every namespace.
const NameLabel = "kubernetes.io/metadata.name"

// Enrolment is the evidence that a namespace or a pod is in the ambient mesh.
type Enrolment struct {
	// At is the label or the script, or nothing if the configuration says so.
	At []model.Subject
	// Job is set when a Job's script is the only evidence, which is short of proof.
	Job *object.Object
}

// Doubt is the sentence that says what would settle an enrolment without proof, or "".
func (e *Enrolment) Doubt(namespace string) string {
	if e == nil || e.Job == nil {
		return ""
	}
	return fmt.Sprintf(" Only the script of %s `%s` shows that `%s` is in the mesh; `ambientNamespaces` in `%s` would settle it.",
		e.Job.Kind, e.Job.Name, namespace, config.RepoFile)
}

// Mesh is the namespaces of one cluster.
type Mesh struct {
	// labels holds, by namespace, each map that gives it labels.
	labels  map[string][]object.Node
	ambient map[string]*Enrolment
}

// Of reads a cluster's Namespaces, Applications, Jobs and configuration.
func Of(side model.Revision, name string) *Mesh {
	cluster := side.Cluster(name)
	m := &Mesh{labels: map[string][]object.Node{}, ambient: map[string]*Enrolment{}}
	for _, u := range cluster.Units() {
		if labels := ManagedLabels(u.Owner); labels.Exists() {
			m.labels[u.Namespace] = append(m.labels[u.Namespace], labels)
		}
	}
	for _, o := range cluster.List("Namespace") {
		if o.Group == "" {
			m.labels[o.Name] = append(m.labels[o.Name], o.Get("metadata", "labels"))
		}
	}
	for _, job := range cluster.List("Job", "CronJob") {
		for _, found := range Labellings(job, side.Unit(job.Unit).Objects) {
			m.ambient[found.Namespace] = &Enrolment{At: []model.Subject{model.Field(found.Script)}, Job: job}
		}
	}
	for _, namespace := range cluster.Config().AmbientNamespaces {
		m.ambient[namespace] = &Enrolment{}
	}
	for namespace := range m.labels {
		if mode := m.Label(namespace, ModeLabel); mode.Str() == "ambient" {
			m.ambient[namespace] = &Enrolment{At: []model.Subject{model.Field(mode)}}
		}
	}
	return m
}

// ManagedLabels is the labels that an Application gives the namespace that it creates.
func ManagedLabels(o *object.Object) object.Node {
	policy := o.Get("spec", "syncPolicy")
	if !slices.Contains(policy.Get("syncOptions").Strings(), "CreateNamespace=true") {
		return object.Node{}
	}
	return policy.Get("managedNamespaceMetadata", "labels")
}

// Namespaces lists the namespaces that git or the configuration tells of.
func (m *Mesh) Namespaces() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(m.labels)), maps.Keys(m.ambient))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == everyNamespace })
}

// Label is where a namespace gets a label.
func (m *Mesh) Label(namespace, key string) object.Node {
	for _, labels := range slices.Backward(m.labels[namespace]) {
		if label := labels.Get(key); label.Exists() {
			return label
		}
	}
	return object.Node{}
}

// Labels is a namespace's labels. One that git does not hold can have any others.
func (m *Mesh) Labels(namespace string) selector.Labels {
	all := selector.Labels{NameLabel: cmp.Or(namespace, selector.Unknown)}
	if len(m.labels[namespace]) == 0 {
		all[selector.Unknown] = selector.Unknown
	}
	for _, labels := range m.labels[namespace] {
		maps.Copy(all, labels.StringMap())
	}
	if m.Namespace(namespace) != nil {
		all[ModeLabel] = "ambient"
	}
	return all
}

// Namespace returns the evidence that a namespace is ambient, or nil.
func (m *Mesh) Namespace(name string) *Enrolment {
	return cmp.Or(m.ambient[name], m.ambient[everyNamespace])
}

// Ambient returns the evidence that ztunnel carries a pod's traffic, or nil.
func (m *Mesh) Ambient(pod selector.Pod) *Enrolment {
	template := pod.Workload.PodTemplate()
	mode, labelled := pod.Labels[ModeLabel]
	switch {
	case template.Get("spec", "hostNetwork").Bool() || m.Sidecar(pod):
		return nil
	case !labelled:
		return m.Namespace(pod.Namespace)
	case mode == "ambient" && pod.Workload != nil:
		return &Enrolment{At: []model.Subject{model.Field(template.Get("metadata", "labels", ModeLabel))}}
	}
	return nil
}

// Sidecar reports whether a pod has a proxy of its own, as Istio's gateways do too. That comes before ambient mode.
func (m *Mesh) Sidecar(pod selector.Pod) bool {
	const inject = "sidecar.istio.io/inject"
	if pod.Labels["istio"] != "" || pod.Labels["gateway.networking.k8s.io/gateway-name"] != "" || pod.Labels["istio.io/gateway-name"] != "" ||
		slices.ContainsFunc(pod.Workload.Containers(), func(c object.Node) bool { return c.Get("name").Str() == "istio-proxy" }) {
		return true
	}
	injection := m.Label(pod.Namespace, "istio-injection").Str()
	if injection == "disabled" || cmp.Or(pod.Labels[inject], pod.Workload.PodTemplate().Get("metadata", "annotations", inject).Scalar()) == "false" {
		return false
	}
	return injection == "enabled" || m.Label(pod.Namespace, "istio.io/rev").Exists() || pod.Labels[inject] == "true" || pod.Labels["istio.io/rev"] != ""
}

// Enrolling lists the clusters in which the change alters Istio's labels on a namespace, or what a script enrols.
// The rule must list UnitLabels under Requires.
func Enrolling(pass *rules.Pass) []string {
	var clusters []string
	for _, change := range pass.Changes {
		if o := change.Either(); o.Is("", "Namespace") && !slices.Equal(istioLabels(change.Before.Get("metadata", "labels")), istioLabels(change.After.Get("metadata", "labels"))) {
			clusters = append(clusters, o.Cluster)
		}
	}
	for _, sides := range pass.Units {
		if !slices.Equal(UnitLabels.Get(pass, sides.Before), UnitLabels.Get(pass, sides.After)) {
			clusters = append(clusters, cmp.Or(sides.After, sides.Before).Cluster)
		}
	}
	return clusters
}

func istioLabels(labels object.Node) []string {
	var found []string
	for key, value := range labels.Fields() {
		if strings.HasPrefix(key, "istio") {
			found = append(found, key+"="+value.Scalar())
		}
	}
	return found
}

// UnitLabels sums up how a unit labels namespaces that it does not hold, through its Application or its Jobs' scripts.
var UnitLabels = &rules.Shared[*unit.Rendered, []string]{Name: "a unit's mesh labels", Do: labelledBy}

func labelledBy(u *unit.Rendered) []string {
	if u == nil {
		return nil
	}
	var summary []string
	for _, label := range istioLabels(ManagedLabels(u.Owner)) {
		summary = append(summary, u.Namespace+" "+label)
	}
	for _, o := range u.Objects {
		for _, found := range Labellings(o, u.Objects) {
			summary = append(summary, found.Namespace)
		}
	}
	return summary
}
