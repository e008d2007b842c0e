package rollout_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/diff/difftest"
	"github.com/leadline-bot/leadline/analysis/internal/diff/effect/rollout"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

var (
	changeCount = flag.Int("restart.count", 40, "how many changes are held against the real controllers")
	changeSeed  = flag.Uint64("restart.seed", 1, "the seed of those changes")
)

// The first half of the changes is applied client-side, and the second server-side.
func TestRestartsAgreeWithTheControllers(t *testing.T) {
	server := kubetest.Start(t)
	server.RunControllers(t, "deployment-controller", "statefulset-controller", "daemonset-controller")
	kubectl := testprogram.Need(t, "kubectl")
	random := rand.New(rand.NewPCG(*changeSeed, 0))
	var changes []seededChange
	var base, head []string
	for i := range *changeCount {
		c := newSeededChange(random, fmt.Sprint("w", i))
		changes, base, head = append(changes, c), append(base, c.before), append(head, c.after)
	}
	var running map[string]object.Node
	for _, side := range [][]string{base, head} {
		for i, half := range [][]string{side[:len(side)/2], side[len(side)/2:]} {
			apply := exec.CommandContext(t.Context(), kubectl, "apply", "--filename=-", "--validate=false",
				"--kubeconfig="+server.Kubeconfig, "--cache-dir=", "--openapi-patch=false",
				fmt.Sprint("--server-side=", i == 1))
			apply.Stdin = strings.NewReader(strings.Join(half, "---\n"))
			if output, err := apply.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
		}
		running = awaitControllers(t, server)
	}

	revisions := map[string]int{}
	for _, revision := range list(t, server, "replicasets", "controllerrevisions") {
		revisions[revision.Find("metadata.ownerReferences[].name")[0].Str()]++
	}
	restarts, agreed := 0, 0
	for _, c := range changes {
		effects := rollout.Derive(difftest.Delta(t, difftest.Unit{Before: c.before, After: c.after}))
		got := slices.ContainsFunc(effects, func(e model.Effect) bool { return e.Kind == model.EffectRestart })
		want := revisions[c.name] > 1 && rollsOut(running[c.name].Get("spec"))
		if want {
			restarts++
		}
		if got == want && revisions[c.name] > 0 {
			agreed++
			continue
		}
		t.Errorf("%s %s has %d revisions, and restart is %t, after %s",
			c.kind, c.name, revisions[c.name], got, strings.Join(c.edits, " and "))
	}
	t.Logf("%d of %d agree with %s, which restarts %d", agreed, len(changes), server.Version, restarts)
	if restarts == 0 || restarts == len(changes) {
		t.Error("the changes do not have both outcomes")
	}
}

// rollsOut reads the stored strategy, since no pod becomes ready without a node and so no rollout can be watched.
func rollsOut(spec object.Node) bool {
	replicas, counted := spec.Get("replicas").Int()
	partition, _ := spec.Get("updateStrategy", "rollingUpdate", "partition").Int()
	return spec.Get("updateStrategy", "type").Str() != "OnDelete" && (!counted || replicas > partition)
}

// awaitControllers returns the workloads by name, once the controllers have seen the last generation of each.
func awaitControllers(t *testing.T, server *kubetest.Server) map[string]object.Node {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(300 * time.Millisecond) {
		observed := map[string]object.Node{}
		for _, workload := range list(t, server, "deployments", "statefulsets", "daemonsets") {
			if workload.Get("status", "observedGeneration").Value == workload.Get("metadata", "generation").Value {
				observed[workload.Get("metadata", "name").Str()] = workload
			}
		}
		if len(observed) == *changeCount {
			return observed
		}
	}
	t.Fatal("the controllers did not catch up")
	return nil
}

func list(t *testing.T, server *kubetest.Server, resources ...string) (items []object.Node) {
	t.Helper()
	for _, resource := range resources {
		answer, err := server.Get("/apis/apps/v1/namespaces/default/" + resource)
		testprogram.Must(t, err)
		items = append(items, object.WrapJSON(answer).Get("items").Items()...)
	}
	return items
}
