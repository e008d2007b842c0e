package gitops

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "sync-wave-order",
	Severity: model.Warning,
	Summary:  "An object needs one that Argo CD applies in a later wave or phase.",
	Why: "Argo CD starts a wave only when all before it is healthy. " +
		"An object that cannot become healthy without a later one holds the sync for ever. " +
		"Where the later one exists already, that shows only when the cluster is rebuilt. " +
		"Namespaces and CRDs are no such case: Argo CD moves them forward itself.",
	Remedy: "Give the needed object the same `argocd.argoproj.io/sync-wave` or a lower one. " +
		"What a PreSync hook needs must be a PreSync hook too.",
	Example: `
-- shop/shop.yaml --
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: settings
+  annotations: {argocd.argoproj.io/sync-wave: "2"}
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: shop}
 spec:
   containers:
     - name: shop
       image: shop:1.4
       envFrom: [{configMapRef: {name: settings}}]
`,
	Requires: []rules.Requirement{underArgoCD},
	Check:    checkWaves,
})

// syncStep is the phase and wave in which Argo CD first applies an object.
type syncStep struct{ phase, wave int }

var syncPhases = []string{argocd.PreSync, argocd.Sync, argocd.PostSync}

// syncStepOf returns false for an object that a sync does not apply, or whose wave is unknown.
func syncStepOf(o *object.Object) (syncStep, bool) {
	phases := argocd.Phases(o)
	phase := slices.IndexFunc(syncPhases, func(phase string) bool { return slices.Contains(phases, phase) })
	return syncStep{phase, argocd.Wave(o)}, phase >= 0 && waveField(o).Known()
}

func waveField(o *object.Object) object.Node {
	return o.Get("metadata", "annotations", argocd.WaveAnnotation)
}

func (s syncStep) after(other syncStep) bool {
	return cmp.Or(cmp.Compare(s.phase, other.phase), cmp.Compare(s.wave, other.wave)) > 0
}

// describe names the phase if it differs from that of the other step, and else the wave.
func (s syncStep) describe(other syncStep) string {
	if s.phase != other.phase {
		return "the " + syncPhases[s.phase] + " phase"
	}
	return fmt.Sprintf("wave %d", s.wave)
}

// providers gives, for each identity, the object that first brings it into the cluster.
func providers(u *unit.Rendered) map[object.ID]*object.Object {
	first := map[object.ID]*object.Object{}
	if u == nil {
		return first
	}
	for _, o := range u.Objects {
		mine, applied := syncStepOf(o)
		for _, p := range reference.Provided(o) {
			if earlier, _ := syncStepOf(first[p.ID]); applied && (first[p.ID] == nil || earlier.after(mine)) {
				first[p.ID] = o
			}
		}
	}
	return first
}

func checkWaves(pass *rules.Pass) {
	for _, sides := range argoUnits(pass) {
		provided, providedAtBase := providers(sides.After), providers(sides.Before)
		for _, o := range sides.After.Objects {
			mine, applied := syncStepOf(o)
			if !applied || !canBlockWave(o) {
				continue
			}
			for _, need := range reference.From(o) {
				provider := provided[need.Target]
				theirs, _ := syncStepOf(provider)
				if provider != nil && need.Blocking && !need.Optional && theirs.after(mine) {
					pass.Report(appliedTooEarly(need, provider, pass.Audit || providedAtBase[need.Target] != nil))
				}
			}
		}
	}
}

// canBlockWave reports whether Argo CD may have to wait for an object. It does not for a workload
// that is healthy without running a pod.
func canBlockWave(o *object.Object) bool {
	replicas, set := o.Get("spec", "replicas").Int()
	return o.Kind != "CronJob" && (!set || replicas > 0) && !o.Get("spec", "suspend").Bool()
}

func appliedTooEarly(need reference.Reference, provider *object.Object, exists bool) model.Problem {
	o := need.Name.Object
	mine, _ := syncStepOf(o)
	theirs, _ := syncStepOf(provider)
	problem := model.Problem{At: model.Field(need.Name), Group: o.Unit + " " + provider.String()}
	when := "so the sync never gets there"
	if exists {
		when = "so a sync to a new cluster or namespace never gets there"
	}
	if exists && mine.phase != theirs.phase {
		// Hooks commonly rely on what earlier syncs left.
		problem.Severity = model.Note
	}
	problem.Message = fmt.Sprintf("%s in %s needs %s, which comes in %s. "+
		"Argo CD waits for `%s` to be healthy first, %s.",
		o.Title(), mine.describe(theirs), provider.Title(), theirs.describe(mine), o.Name, when)
	for _, involved := range []*object.Object{o, provider} {
		problem.Also = append(problem.Also, model.Field(waveField(involved)))
		if hook := argocd.HookField(involved); hook.Exists() {
			problem.Also = append(problem.Also, model.Field(hook))
		}
	}
	return problem
}
