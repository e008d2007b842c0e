package externaldns

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Watches says whether an instance reads a host at all.
func (i *Instance) Watches(h Host) selector.Answer {
	answer := max(selector.If(slices.Contains(i.values(sourceFlag), h.source)), i.leastAnswer())
	o := h.At.Object
	// narrow applies a flag that limits which objects the instance reads.
	narrow := func(flag string, passes func(wanted string) bool) {
		switch wanted := i.values(flag); {
		case len(wanted) == 0:
		case o == nil || slices.ContainsFunc(wanted, unknown):
			answer = min(answer, selector.Maybe)
		default:
			answer = min(answer, selector.If(slices.ContainsFunc(wanted, passes)))
		}
	}
	narrow(namespaceFlag, func(wanted string) bool { return o.Namespace == wanted })
	narrow(annotationFlag, func(wanted string) bool {
		return selects(wanted, o.Get("metadata", "annotations").StringMap())
	})
	narrow(labelFlag, func(wanted string) bool { return selects(wanted, o.Labels()) })
	if h.source == "ingress" {
		narrow(classFlag, func(wanted string) bool {
			class := o.Get("spec", "ingressClassName").Str()
			return wanted == cmp.Or(class, o.Annotation("kubernetes.io/ingress.class"))
		})
	}
	if strings.HasPrefix(h.source, "gateway-") {
		hasParent := func(is func(object.Node) bool) bool {
			return slices.ContainsFunc(o.Get("spec", "parentRefs").Items(), is)
		}
		narrow("gateway-name", func(wanted string) bool {
			return hasParent(func(ref object.Node) bool { return ref.Get("name").Str() == wanted })
		})
		narrow(gatewayNamespaceFlag, func(wanted string) bool {
			return hasParent(func(ref object.Node) bool {
				return cmp.Or(ref.Get("namespace").Str(), o.Namespace) == wanted
			})
		})
		if len(i.values("gateway-label-filter")) > 0 {
			answer = min(answer, selector.Maybe)
		}
	}
	return answer
}

func selects(expression string, set map[string]string) bool {
	parsed, err := labels.Parse(expression)
	return err == nil && parsed.Matches(labels.Set(set))
}

// Same reports whether two hosts look alike to every instance.
func (h Host) Same(other Host) bool {
	a, b := h.At.Object, other.At.Object
	alike := func(keys ...string) bool { return reflect.DeepEqual(a.Get(keys...).Value, b.Get(keys...).Value) }
	return h.Name == other.Name && h.source == other.source && selector.SameLabels(a.Labels(), b.Labels()) &&
		alike("metadata", "annotations") && alike("spec", "ingressClassName") && alike("spec", "parentRefs")
}
