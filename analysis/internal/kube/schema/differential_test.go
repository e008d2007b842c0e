package schema

import (
	"errors"
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema/schematest"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the differential test")
	mutations = flag.Int("mutations", 1200, "how many mutations the differential test sends")
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, file string) []*object.Object {
	t.Helper()
	content, err := os.ReadFile("testdata/" + file)
	must(t, err)
	objects, err := object.Decode(content, object.Origin{})
	must(t, err)
	return objects
}

// verdict returns what a strict request is refused for. before is nil for a new object, which is sent whole.
func verdict(t testing.TB, crd, before, after *object.Object, release Release) []Fault {
	sent := unit.Delivery{Approach: unit.Approach{Method: unit.Replace}, Strict: true}
	if before != nil {
		sent.Method = unit.ServerSide
	}
	return slices.DeleteFunc(allFaults(t, crd, before, after, release), func(fault Fault) bool {
		return sent.Outcome(fault.Defect) != unit.Refused && fault.Leaves == nil
	})
}

func allFaults(t testing.TB, crd, before, after *object.Object, release Release) []Fault {
	if Defines(crd, after) {
		definition := FromCRD(crd, after.Version())
		faults := definition.Check(t.Context(), after)
		if before != nil {
			faults = append(faults, definition.CheckUpdate(t.Context(), before, after)...)
		}
		return faults
	}
	faults, _ := CheckBuiltIn(after, release)
	if fault, found := CheckSchedule(after); found {
		faults = append(faults, fault)
	}
	if before != nil {
		faults = append(faults, CheckBuiltInUpdate(before, after)...)
	}
	return faults
}

// pendingUpdate is an update still to be sent, with the server's answer to creating the same object.
type pendingUpdate struct {
	original, mutant *object.Object
	what             string
	asNew            error
}

type tally struct{ accepted, falseErrors, refused, caught, setAside int }

func (count *tally) add(t *testing.T, what string, faults []Fault, answer error) {
	t.Helper()
	switch {
	case answer == nil:
		count.accepted++
		if len(faults) > 0 {
			count.falseErrors++
			t.Errorf("false error: %s: %s %s", what, faults[0].At.Path(), faults[0].Text)
		}
	case !errors.As(answer, new(*kubetest.Refusal)):
		t.Fatal(answer)
	case len(faults) > 0:
		count.refused, count.caught = count.refused+1, count.caught+1
	default:
		count.refused++
		t.Logf("missed: %.200s: %.200q", what, answer)
	}
}

func TestAgreesWithTheAPIServer(t *testing.T) {
	server := kubetest.Start(t)
	valid, crd, release := load(t, "valid.yaml"), load(t, "definition.yaml")[0], ParseRelease(server.Version)
	must(t, server.Apply(crd.JSON))
	for _, o := range valid {
		must(t, server.TryCreate(o.JSON))
	}

	m := schematest.NewMutator(*seed, valid)
	var creates, updates tally
	var pending []pendingUpdate
	for i := range *mutations / 2 {
		original := valid[i%len(valid)]
		mutant, what := m.Mutate(t, original, true)
		creates.add(t, what, verdict(t, crd, nil, mutant, release), server.TryCreate(mutant.JSON))
		mutant, what = m.Mutate(t, original, false)
		pending = append(pending, pendingUpdate{original, mutant, what, server.TryCreate(mutant.JSON)})
	}

	for _, o := range valid {
		must(t, server.Apply(o.JSON))
	}
	// Only a bound claim can grow.
	must(t, server.ApplyStatus([]byte(`{"apiVersion": "v1", "kind": "PersistentVolumeClaim",
		"metadata": {"name": "uploads"}, "status": {"phase": "Bound", "capacity": {"storage": "5Gi"}}}`)))
	for _, one := range pending {
		// An apply can hide a fault, by keeping a stored field or by cutting a number to 32 bits.
		// The server then both accepts and refuses the same text, so that neither verdict is wrong.
		if answer := server.TryApply(one.mutant.JSON); answer == nil && one.asNew != nil {
			updates.setAside++
		} else {
			updates.add(t, one.what, verdict(t, crd, one.original, one.mutant, release), answer)
		}
	}

	t.Logf("%s, seed %d\ncreates: %+v\nupdates: %+v", server.Version, *seed, creates, updates)
	for _, count := range []tally{creates, updates} {
		caughtEnough := count.caught*100 >= count.refused*95
		comparedEnough := count.accepted > 0 && count.refused > 0 && count.setAside*100 <= *mutations
		if !caughtEnough || !comparedEnough {
			t.Errorf("too little was caught or compared: %+v", count)
		}
	}
}

func TestValidObjectsHaveNoFaults(t *testing.T) {
	valid, crd := load(t, "valid.yaml"), load(t, "definition.yaml")[0]
	var kinds []string
	for _, o := range append(valid, crd) {
		kinds = append(kinds, o.Kind)
		for _, fault := range verdict(t, crd, o, o, 34) {
			t.Errorf("%s: %s %s", o.ID, fault.At.Path(), fault.Text)
		}
	}
	if slices.Sort(kinds); len(slices.Compact(kinds)) < 20 {
		t.Errorf("the objects cover only %v", kinds)
	}
}

// An unknown value may stand anywhere, and makes no fault of a valid object.
func TestUnknownValuesAreNoFaults(t *testing.T) {
	crd := load(t, "definition.yaml")[0]
	for _, o := range load(t, "valid.yaml") {
		for _, n := range schematest.Editable(o, false) {
			if n.IsMap() || n.IsList() || n.Key() == "" {
				continue
			}
			path := n.Path()
			masked, err := o.Edited(func(content map[string]any) {
				object.Wrap(content).At(path[:len(path)-1]).Map()[n.Key()] = "${SETTING}"
			})
			must(t, err)
			for _, fault := range append(verdict(t, crd, o, masked, 34), verdict(t, crd, masked, o, 34)...) {
				t.Errorf("%s with %s unknown: %s %s", o.ID, path, fault.At.Path(), fault.Text)
			}
		}
	}
}

func BenchmarkDeployment(b *testing.B) {
	deployment := load(b, "valid.yaml")[0]
	for b.Loop() {
		CheckBuiltIn(deployment, 34)
	}
}
