package references

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
)

// sight is how much git shows of a cluster's namespaces.
type sight struct {
	// used holds those with objects in git, and operated those with a resource whose operator can make anything.
	used, operated map[string]bool
}

// mayBeOperated reports whether an operator could make pods, Services or Secrets of an object that the catalog
// does not list.
func mayBeOperated(o *object.Object) bool { return schema.Custom(o) && !o.Entry().IsPassive() }

// isOperatorLabel reports whether a label's key looks like one that an operator puts on what it makes.
func isOperatorLabel(key string) bool {
	hasOwnPrefix := strings.Contains(key, "/") && !strings.HasPrefix(key, "app.kubernetes.io/")
	return hasOwnPrefix || strings.HasSuffix(key, "managed-by")
}

// mayProvide reports whether a unit that did not render could hold the target.
// No chart is expected to bring one of Flux's sources.
func mayProvide(u *unit.Rendered, target object.ID) bool {
	return target.Group != flux.SourceGroup &&
		(target.Namespace == "" || u.Namespace == "" || u.Namespace == target.Namespace)
}

// isRendered reports whether every unit rendered that is likely to hold a target.
func (s *search) isRendered(cluster string, target object.ID) bool {
	kinds := append([]string{target.Kind}, s.Head.Catalog().Makers(target.Kind)...)
	return !slices.ContainsFunc(s.Head.Cluster(cluster).Unseen(kinds...), func(u *unit.Rendered) bool {
		if u.Namespace == "" && len(u.Releases) == 0 && !s.isReached(u) {
			// Nearly every cluster has some remote folder, and it was not added for this target.
			return false
		}
		return mayProvide(u, target) && (target.Group == "" || couldName(u, target.Name))
	})
}

func (s *search) isReached(u *unit.Rendered) bool {
	return slices.ContainsFunc(s.Units, func(sides model.UnitChange) bool { return sides.After == u })
}

// couldName reports whether a chart that is out of reach could give something a name. It takes its names from its
// own, its release's and its values. That holds less for Kubernetes' common kinds, of which a chart can have dozens.
func couldName(u *unit.Rendered, name string) bool {
	return len(u.Releases) == 0 || slices.ContainsFunc(u.Releases, func(release unit.Release) bool {
		own := strings.Join([]string{release.Name, release.Source.Name, path.Base(release.Source.URL)}, "-")
		isPart := func(word string) bool { return strings.Contains(own, word) }
		isInValues := func(layer unit.Layer) bool { return layer.Secret || bytes.Contains(layer.Values, []byte(name)) }
		return release.Incomplete != "" || slices.ContainsFunc(wordsOf(name), isPart) ||
			slices.ContainsFunc(release.Layers, isInValues)
	})
}

// isInSight reports whether git would show a target, unless it is made by hand. Asking renders the whole cluster.
func (s *search) isInSight(cluster string, target object.ID) bool {
	if s.Head.Cluster(cluster).Standalone() || !s.isRendered(cluster, target) {
		return false
	}
	known, found := s.sight[cluster]
	if !found {
		known = sight{map[string]bool{}, map[string]bool{}}
		for _, o := range s.Head.Cluster(cluster).All() {
			known.used[o.Namespace] = true
			known.operated[o.Namespace] = known.operated[o.Namespace] || mayBeOperated(o)
		}
		s.sight[cluster] = known
	}
	// An operator makes Kubernetes' own kinds, and seldom those of another operator.
	isCustom := strings.Contains(target.Group, ".") && !strings.HasSuffix(target.Group, "authorization.k8s.io")
	return known.used[target.Namespace] && (isCustom || !known.operated[target.Namespace])
}
