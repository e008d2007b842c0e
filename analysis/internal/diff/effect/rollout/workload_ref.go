package rollout

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// templateHolder returns the object of head that has a workload's pod template, which is mostly the workload itself.
func (s *step) templateHolder(workload *object.Object) *object.Object {
	if !scaling.WorkloadRef(workload).Exists() {
		return workload
	}
	id := scaling.Lender(workload)
	if reached := s.paired[key{workload.Cluster, id}].After; reached != nil {
		return reached
	}
	return cmp.Or(s.Head.Cluster(workload.Cluster).Get(id), workload)
}

// borrowers lists the Rollouts that take their template from another workload, in the clusters that are reached.
func (s *step) borrowers() (rollouts []*object.Object) {
	// Most repositories have none, and their other Rollouts need not be rendered to see that.
	anyWritten := len(s.reached) > 0 && slices.ContainsFunc(s.Head.FilesNaming("Rollout"), func(file string) bool {
		return bytes.Contains(s.Head.Tree().Content(file), []byte("workloadRef"))
	})
	for _, cluster := range slices.Sorted(maps.Keys(s.reached)) {
		candidates := s.reached[cluster]
		if anyWritten && slices.ContainsFunc(candidates, isDeployment) {
			candidates = slices.Concat(candidates, s.Head.Cluster(cluster).Declared("Rollout"))
		}
		for _, o := range candidates {
			if scaling.WorkloadRef(o).Exists() {
				rollouts = append(rollouts, o)
			}
		}
	}
	return rollouts
}

func isDeployment(o *object.Object) bool { return o.Is("apps", "Deployment") }

// takesOver reports whether a Rollout scales down the Deployment whose template it uses.
func takesOver(rollout *object.Object) bool {
	return cmp.Or(scaling.WorkloadRef(rollout).Get("scaleDown").Str(), "never") != "never"
}

// templatePair returns both sides of the object that holds a workload's template.
func (s *step) templatePair(workload model.Change) model.Change {
	if !scaling.WorkloadRef(workload.After).Exists() {
		return workload
	}
	return s.pairOf(s.templateHolder(workload.After))
}
