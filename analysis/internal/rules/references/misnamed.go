package references

import (
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// checkMisnamed looks for something new that nothing uses, beside an old reference to almost its name.
func (s *search) checkMisnamed(old map[need]bool) {
	for _, id := range slices.Sorted(maps.Keys(s.added)) {
		before, after := s.Base.Unit(id), s.Head.Unit(id)
		if before == nil || after == nil {
			continue
		}
		isAdded := map[reference.Provision]bool{}
		kinds := map[string]bool{}
		for _, p := range s.added[id] {
			isAdded[p], kinds[p.Kind] = true, p.By.Origin.Unhashed == "" || kinds[p.Kind]
		}
		for _, o := range after.Objects {
			for _, ref := range reference.From(o) {
				isOldNeed := !ref.Optional && (old[needsOf(ref)[0]] || !s.changed[o])
				if !kinds[ref.Target.Kind] || !isOldNeed || !s.resemblesAdded(ref) || !s.wasNeverInGit(ref) {
					continue
				}
				if like, found := s.findLookalike(ref); found && isAdded[like.Provision] && s.isUnused(like.Provision) {
					problem := neverHad(ref, like, "though "+like.description+" is")
					problem.Also = []model.Subject{model.Field(like.By.Get("metadata", "name"))}
					s.Report(problem)
				}
			}
		}
	}
}

// resemblesAdded spares the search of the cluster for a target that is like nothing new.
func (s *search) resemblesAdded(ref reference.Reference) bool {
	own := s.shelf(shelfKey{side: s.Head, unit: ref.Name.Object.Unit, kind: ref.Target.Kind})
	name := ref.Target.Name
	return len(own.providing(ref.Target)) == 0 &&
		slices.ContainsFunc(s.added[ref.Name.Object.Unit], func(p reference.Provision) bool {
			return p.Kind == ref.Target.Kind &&
				(p.By.Name == name || differsByWord(p.Name, name) || nearName(name, []string{p.Name}) != "")
		})
}

func (s *search) wasNeverInGit(ref reference.Reference) bool {
	referrer := ref.Name.Object
	return !ref.IsBuiltIn() && len(s.providers(s.Head, referrer, ref.Target)) == 0 &&
		len(s.lost[inCluster{referrer.Cluster, ref.Target.Kind}].providing(ref.Target)) == 0 &&
		len(s.Head.Cluster(referrer.Cluster).Outside(ref.Target)) == 0
}
