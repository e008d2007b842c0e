package analysis_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema/schematest"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

var (
	refusalSeed      = flag.Uint64("refusals.seed", 1, "the seed of the mutations that each applier gets")
	refusalMutations = flag.Int("refusals.mutations", 100, "how many mutations each applier gets")
)

// attempt is an object for an applier to create, or to update.
type attempt struct {
	// name is that of the object, and of its unit and its folder.
	name, what string
	// before is nil for a new object.
	before, after *object.Object
	// text is after as it is written.
	text string
	// row is set for a row of the table.
	row *refusalRow
}

// TestAppliersRefuseWhatWeSay has real programs apply faulty objects to a real API server. It holds what they did
// against a review of a repository that sets up the same applier.
func TestAppliersRefuseWhatWeSay(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs an API server")
	}
	server := kubetest.Start(t)
	valid := objectsOfText(t, readFixture(t, "internal/kube/schema/testdata/valid.yaml"))
	definition := readFixture(t, "internal/kube/schema/testdata/definition.yaml")
	for _, o := range slices.Concat(objectsOfText(t, definition), objectsOfText(t, fluxSetUp), valid) {
		// A claim can grow only if its class allows it.
		if !slices.Contains(valid, o) || o.Kind == "StorageClass" {
			must(t, server.Apply(o.JSON))
		}
	}
	for i, applier := range realAppliers {
		t.Run(applier.name, func(t *testing.T) {
			attempts := tableAttempts(t, applier)
			if !applier.replaces {
				attempts = append(attempts, mutatedAttempts(t, applier, valid, *refusalSeed<<8+uint64(i))...)
			}
			said := applier.review(t, server.Version, definition, attempts)
			compareRefusals(t, applier, attempts, said, applier.refusals(t, server, attempts))
		})
	}
	// It shares the server, which is slow to start. It goes last, since it adds a default StorageClass.
	t.Run("snapshot", func(t *testing.T) { testSnapshots(t, server) })
}

func readFixture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	must(t, err)
	return string(content)
}

func objectsOfText(t *testing.T, text string) []*object.Object {
	t.Helper()
	objects, err := object.Decode([]byte(text), object.Origin{})
	must(t, err)
	return objects
}

// oldMark is an annotation that only the base of an update has. It shows whether the update went through.
const oldMark = "example.com/old"

// copyNamed returns a copy that can stand beside all others in one cluster.
func copyNamed(t *testing.T, o *object.Object, name string, old bool) *object.Object {
	t.Helper()
	renamed, err := o.Edited(func(content map[string]any) {
		root := object.Wrap(content)
		metadata := root.Get("metadata").Map()
		if o.Kind != "CustomResourceDefinition" {
			metadata["name"] = name
		}
		if o.Namespace == "" && !o.ClusterScoped() {
			metadata["namespace"] = "default"
		}
		if old {
			annotations := map[string]any{oldMark: "yes"}
			maps.Copy(annotations, root.Get("metadata", "annotations").Map())
			metadata["annotations"] = annotations
		}
		for _, port := range root.Find("spec.ports[]") {
			delete(port.Map(), "nodePort")
		}
	})
	must(t, err)
	return renamed
}

// mutatedAttempts edits the valid objects in turn. Every third is an update.
func mutatedAttempts(t *testing.T, applier realApplier, valid []*object.Object, seed uint64) (attempts []attempt) {
	var originals []*object.Object
	for _, o := range valid {
		originals = append(originals, copyNamed(t, o, o.Name, false))
	}
	mutator := schematest.NewMutator(seed, originals)
	for i := range *refusalMutations {
		one, original := attempt{name: fmt.Sprintf("%s-m%04d", applier.name, i)}, originals[i%len(originals)]
		one.after, one.what = mutator.Mutate(t, copyNamed(t, original, one.name, false), false)
		if (i+i/len(originals))%3 == 0 {
			one.before, one.what = copyNamed(t, original, one.name, true), "update of "+one.what
		}
		one.text = asYAML(t, one.after.Content())
		attempts = append(attempts, one)
	}
	return attempts
}

var (
	// refusingRules are those whose errors say that something will not apply.
	refusingRules = []string{
		"schema-invalid", "immutable-field", "leftover-default", "embedded-syntax",
		"duplicate-key", "duplicate-object", "render-failed",
	}
	// letThrough matches the errors that block a slip although the applier takes it.
	letThrough  = regexp.MustCompile(`(Argo CD|Flux) applies `)
	attemptName = regexp.MustCompile(`[a-z0-9]+-[mr]\d{4}`)
)

// review gives each attempt a unit of its own, and returns the messages that call one refused, by its name.
func (a realApplier) review(t *testing.T, version, definition string, attempts []attempt) map[string]string {
	settings := "clusters:\n  - {name: prod, paths: [clusters/prod], kubernetesVersion: %s, helmVersion: %d}\n"
	c := reviewCase{base: files{".leadline.yaml": fmt.Sprintf(settings, version, a.helm)}}
	if a.owner != argoOwner {
		c.base["clusters/prod/sync.yaml"] = fluxRoot
	}
	a.addUnit(c.base, "definitions", definition, "1.0.0")
	c.head = maps.Clone(c.base)
	for _, one := range attempts {
		if one.before != nil {
			a.addUnit(c.base, one.name, asYAML(t, one.before.Content()), "1.0.0")
		}
		a.addUnit(c.head, one.name, one.text, "1.0.1")
	}
	// Each finding lies in its attempt's files, without a search for the very line.
	result := c.review(t, c.head, func(options *analysis.Options) { options.Limits.Trials = 1 })
	said := map[string]string{}
	for _, finding := range result.Findings {
		if finding.Severity != report.Error || !slices.Contains(refusingRules, finding.Rule) ||
			letThrough.MatchString(finding.Message) {
			continue
		}
		name := attemptName.FindString(finding.Location.Path)
		if name == "" {
			t.Errorf("%s in %s belongs to no attempt: %s", finding.Rule, finding.Location.Path, finding.Message)
		}
		said[name] = finding.Message
	}
	return said
}

type refusalTally struct{ taken, calledRefused, refused, caught int }

// compareRefusals demands that each row of the table is right, that no mutation is wrongly called refused,
// and that 98% of all refusals are caught.
func compareRefusals(t *testing.T, applier realApplier, attempts []attempt, said, refused map[string]string) {
	var rows, mutations refusalTally
	for _, one := range attempts {
		message, weSay := said[one.name]
		output, itDid := refused[one.name]
		count := &mutations
		if one.row != nil {
			count = &rows
			if listed := slices.Contains(strings.Fields(one.row.refusedBy), applier.name); listed != itDid {
				t.Errorf("%s: refused is %t in the table, and %t in fact: %s", one.what, listed, itDid, output)
			}
		}
		switch {
		case !itDid && weSay:
			count.taken, count.calledRefused = count.taken+1, count.calledRefused+1
			t.Errorf("called refused, and taken: %.200s: %s", one.what, message)
		case !itDid:
			count.taken++
		case weSay:
			count.refused, count.caught = count.refused+1, count.caught+1
		default:
			count.refused++
			t.Logf("missed: %.200s: %s", one.what, output)
		}
	}
	t.Logf("seed %d: table %+v, mutations %+v", *refusalSeed, rows, mutations)
	if rows.caught < rows.refused || rows.refused == 0 || rows.taken == 0 {
		t.Errorf("the table's rows gave %+v", rows)
	}
	tooFew := mutations.refused == 0 || mutations.taken == 0
	if !applier.replaces && (tooFew || mutations.caught*100 < mutations.refused*98) {
		t.Errorf("too little was caught or compared: %+v", mutations)
	}
}
