package analysis_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
)

// editable marks the words of the fleet that an edit may change.
var editable = regexp.MustCompile(`knob\d*`)

// mutate makes one to three edits: mostly harmless, sometimes fatal to a unit.
func mutate(random *rand.Rand, base files) files {
	head, names := maps.Clone(base), slices.Sorted(maps.Keys(base))
	for edits := 1 + random.IntN(3); edits > 0; {
		name := names[random.IntN(len(names))]
		knobs := editable.FindAllStringIndex(head[name], -1)
		switch roll := random.IntN(20); {
		case roll == 0:
			delete(head, name)
		case roll == 1:
			head[name] += "\n\tbroken: [\n"
		case roll == 2:
			head[path.Dir(name)+"/extra.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra}\n"
		case roll == 3:
			head[name] += "\n# a remark\n"
		case len(knobs) == 0:
			continue
		default:
			knob := knobs[random.IntN(len(knobs))]
			head[name] = fmt.Sprintf("%sknob%d%s", head[name][:knob[0]], random.IntN(1000), head[name][knob[1]:])
		}
		edits--
	}
	return head
}

// renderedUnits maps each unit that renders to its objects, by a way that knows nothing of reach.
func renderedUnits(t *testing.T, c *reviewCase, content files) map[string][]json.RawMessage {
	t.Helper()
	root := t.TempDir()
	rendering, err := analysis.Render(t.Context(), c.tree(t, root, "tree", content), c.options(t, root))
	must(t, err)
	units := map[string][]json.RawMessage{}
	for _, u := range rendering.Units {
		if u.Status == report.StatusRendered {
			units[u.ID] = u.Objects
		}
	}
	return units
}

func TestChangedOnlyEqualsAll(t *testing.T) {
	fleet := loadCase(t, "testdata/fleet.txtar")
	before := renderedUnits(t, fleet, fleet.base)
	seeds := uint64(60)
	if testing.Short() {
		seeds = 10
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			head := mutate(rand.New(rand.NewPCG(seed, 1)), fleet.base)
			reached := fleet.review(t, head)
			all := fleet.review(t, head, func(options *analysis.Options) { options.All = true })
			difference := cmp.Diff(all.Changes, reached.Changes) + cmp.Diff(all.Findings, reached.Findings)
			if difference != "" {
				t.Errorf("-all +changed only:\n%s", difference)
			}
			for id, objects := range renderedUnits(t, fleet, head) {
				old, known := before[id]
				differs := known && !cmp.Equal(old, objects)
				listed := slices.ContainsFunc(reached.Units, func(u report.Unit) bool { return u.ID == id })
				if differs && !listed {
					t.Errorf("%s differs and was not reached", id)
				}
			}
		})
	}
}

func TestEveryEditableWordOfTheFleetIsSeen(t *testing.T) {
	fleet := loadCase(t, "testdata/fleet.txtar")
	for name, text := range fleet.base {
		for _, knob := range editable.FindAllStringIndex(text, -1) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				head := maps.Clone(fleet.base)
				head[name] = text[:knob[0]] + "turned" + text[knob[1]:]
				if result := fleet.review(t, head); len(result.Changes) == 0 {
					t.Errorf("no change; units: %+v", result.Units)
				}
			})
		}
	}
}

func TestAnImageBumpRendersOnlyItsReadersWhenBaseIsCached(t *testing.T) {
	fleet, cache := loadCase(t, "testdata/fleet.txtar"), t.TempDir()
	var last analysis.Progress
	watched := func(options *analysis.Options) {
		options.CacheDir, options.Progress = cache, func(state analysis.Progress) { last = state }
	}
	fleet.review(t, fleet.base, watched, func(options *analysis.Options) { options.All = true })

	head := maps.Clone(fleet.base)
	const deployment = "apps/web/base/deployment.yaml"
	head[deployment] = strings.Replace(head[deployment], "web:1.0.0", "web:1.1.0", 1)
	result := fleet.review(t, head, watched)
	var units []string
	for _, u := range result.Units {
		units = append(units, u.ID)
	}
	want := []string{"in-cluster/argocd-application/argocd/web", "prod/flux-kustomization/flux-system/web"}
	if !slices.Equal(units, want) || last.Rendered != len(want) {
		t.Errorf("%d renders for %q, want one for each of %q", last.Rendered, units, want)
	}
}

func TestACachedReviewGivesTheSameReport(t *testing.T) {
	fleet, cache := loadCase(t, "testdata/fleet.txtar"), t.TempDir()
	for seed := range uint64(10) {
		head := mutate(rand.New(rand.NewPCG(seed, 2)), fleet.base)
		fresh := fleet.review(t, head)
		for range 2 {
			cached := fleet.review(t, head, func(options *analysis.Options) { options.CacheDir = cache })
			if difference := cmp.Diff(fresh, cached); difference != "" {
				t.Fatalf("seed %d: -fresh +cached:\n%s", seed, difference)
			}
		}
	}
}
