package traffic

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/diff"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// revision is one side of a cluster that is one unit. It counts how often it is asked for all that it holds.
type revision struct {
	model.Revision
	model.Inventory
	objects  []*object.Object
	listings int
}

func (r *revision) Cluster(string) model.Inventory        { return r }
func (r *revision) Applier(string) (unit.Applier, bool)   { return unit.Applier{Tool: "Flux"}, true }
func (r *revision) Units() []*unit.Unit                   { return nil }
func (r *revision) Unseen(...string) []*unit.Rendered     { return nil }
func (r *revision) Outside(object.ID) []*object.Object    { return nil }
func (r *revision) Declared(kind string) []*object.Object { return r.ofKinds(kind) }

func (r *revision) List(kinds ...string) []*object.Object {
	r.listings++
	return r.ofKinds(kinds...)
}

func (r *revision) Workloads() []*object.Object { return r.List(catalog.BuiltIn.Workloads()...) }

func (r *revision) ofKinds(kinds ...string) []*object.Object {
	return slices.DeleteFunc(slices.Clone(r.objects), func(o *object.Object) bool {
		return !slices.Contains(kinds, o.Kind)
	})
}

// revisionOf reads documents, of which a later one takes the place of an earlier one with its identity.
func revisionOf(t testing.TB, documents []string) *revision {
	t.Helper()
	objects, err := object.Decode([]byte(strings.Join(documents, "\n---\n")), object.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	r, seen := &revision{}, map[object.ID]bool{}
	for _, o := range slices.Backward(objects) {
		if !seen[o.ID] {
			seen[o.ID], r.objects = true, append(r.objects, o.Placed("unit", "prod", o.Namespace))
		}
	}
	return r
}

// deltaOf is the step between two lists of documents, under an applier that prunes.
func deltaOf(t testing.TB, before, after []string) model.Delta {
	t.Helper()
	was, is := revisionOf(t, before), revisionOf(t, after)
	delta := model.Delta{Base: was, Head: is, Changes: diff.Objects(was.objects, is.objects)}
	delta.Effects = func(...model.EffectKind) (deletions []model.Effect) {
		for _, change := range delta.Changes {
			if change.After == nil {
				deletions = append(deletions, model.NewEffect(model.EffectDelete, change.Before, ""))
			}
		}
		return deletions
	}
	return delta
}

// app is a Deployment "namespace/name", whose pods have some labels and call one port "http".
func app(path, labels string, port int) string {
	namespace, name, _ := strings.Cut(path, "/")
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: %s}, spec: {template: "+
		"{metadata: {labels: {%s}}, spec: {containers: [{name: main, ports: [{name: http, containerPort: %d}]}]}}}}",
		name, namespace, labels, port)
}

func namespace(name, labels string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s}}}", name, labels)
}

// policy is a NetworkPolicy of the namespace "shop".
func policy(name, selects, rest string) string {
	return fmt.Sprintf("{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: %s, "+
		"namespace: shop}, spec: {podSelector: {matchLabels: {%s}}, %s}}", name, selects, rest)
}

// cilium is a CiliumNetworkPolicy of the namespace "shop".
func cilium(selects, rest string) string {
	return fmt.Sprintf("{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: cnp, "+
		"namespace: shop}, spec: {endpointSelector: {matchLabels: {%s}}, %s}}", selects, rest)
}

func pods(labels string) string { return "{podSelector: {matchLabels: {" + labels + "}}}" }

func namespaces(labels string) string { return "{namespaceSelector: {matchLabels: {" + labels + "}}}" }

func addressBlock(cidr, except string) string {
	return fmt.Sprintf("{ipBlock: {cidr: %q, except: [%s]}}", cidr, except)
}
