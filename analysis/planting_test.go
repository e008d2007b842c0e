package analysis

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

var (
	plantIn     = flag.String("plant.checkout", "", "the folder to plant faults in, in place of a small fixture")
	plantOrigin = flag.String("plant.origin", "https://git.example.test/acme/gitops.git", "the address of that repository")
	plantMirror = flag.String("plant.mirror", "", "URL=PLACE, as for --mirror")
	plantCount  = flag.Int("plant.count", 20, "how many faults must reach a rendered object")
	plantSeed   = flag.Uint64("plant.seed", 1, "the seed")
)

// site is a line that a rewrite fits.
type site struct {
	file string
	// index counts from 0.
	index int
	rewrite
}

// field is a repository with the lines in which faults can be planted.
type field struct {
	base    *Tree
	options Options
	random  *rand.Rand
	lines   map[string][]string
	// sites holds the possible faults by the kind of place.
	sites map[string][]site
}

// TestPlanting plants one fault at a time among three harmless edits, and counts how often it is reported on its own line.
// docs/accuracy.md says how to point it at a checkout.
func TestPlanting(t *testing.T) {
	f := newField(t, plantingBase(t))
	places := slices.Sorted(maps.Keys(f.sites))
	tally := map[string]map[string]int{"all": {}}
	for turn := 0; tally["all"]["planted"] < *plantCount && len(places) > 0; turn++ {
		place := places[turn%len(places)]
		fault := f.sites[place][0]
		if f.sites[place] = f.sites[place][1:]; len(f.sites[place]) == 0 {
			places = slices.DeleteFunc(places, func(other string) bool { return other == place })
		}
		if tally[place] == nil {
			tally[place] = map[string]int{}
		}
		results := f.plant(t, fault)
		t.Logf("%s, %s at %s:%d: %s", place, fault.name, fault.file, fault.index+1, strings.Join(results, ", "))
		for _, result := range results {
			tally[place][result]++
			tally["all"][result]++
		}
	}
	for _, place := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%-14s %v", place, tally[place])
	}
	if all := tally["all"]; all["planted"] < *plantCount || all["on its line"]*100 < all["planted"]*97 {
		t.Errorf("%d of %d faults are on their line; want 97%% of %d", all["on its line"], all["planted"], *plantCount)
	}
}

func newField(t testing.TB, base *Tree) *field {
	f := &field{
		base: base, random: rand.New(rand.NewPCG(*plantSeed, 0)), lines: map[string][]string{}, sites: map[string][]site{},
		options: Options{Origins: []string{*plantOrigin}, CacheDir: t.TempDir(), FieldsOnly: true, Sources: config.Sources{Offline: true}},
	}
	if url, place, given := strings.Cut(*plantMirror, "="); given {
		f.options.Sources.Mirrors = []config.Mirror{{URL: url, Place: place}}
	}
	f.addApplications()
	patches := map[string]bool{}
	for _, name := range f.base.files.Paths() {
		if !slices.Contains([]string{".yaml", ".yml", ".tpl"}, path.Ext(name)) || name[0] == '.' || slices.Contains(f.base.files.Links(), name) {
			continue
		}
		if content, err := f.base.ReadFile(name); err == nil {
			f.lines[name] = strings.Split(string(content), "\n")
			for _, patch := range patchFiles(name, string(content)) {
				patches[patch] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.lines)) {
		if place := placeOf(name, strings.Join(f.lines[name], "\n"), patches); place != "" {
			if sites := f.fitting(name, faults...); len(sites) > 0 {
				f.sites[place] = append(f.sites[place], sites...)
			}
		}
	}
	for _, place := range slices.Sorted(maps.Keys(f.sites)) {
		f.sites[place] = f.spread(f.sites[place])
	}
	return f
}

func plantingBase(t testing.TB) *Tree {
	if *plantIn != "" {
		base, err := Folder(*plantIn)
		if err != nil {
			t.Fatal(err)
		}
		return base
	}
	archive, err := txtar.ParseFile("testdata/planting.txtar")
	if err != nil {
		t.Fatal(err)
	}
	contents := map[string][]byte{}
	for _, file := range archive.Files {
		contents[file.Name] = file.Data
	}
	return &Tree{files: tree.FromMap(contents)}
}

var everyLine = regexp.MustCompile(`(?m)^`)

// addApplications installs every third chart through an Application that repeats its defaults in a block string,
// so that a repository of charts has inline values too.
func (f *field) addApplications() {
	added, charts := map[string][]byte{}, 0
	for _, name := range f.base.files.Paths() {
		if matched, _ := path.Match("charts/*/values.yaml", name); !matched {
			continue
		}
		values, err := f.base.ReadFile(name)
		if charts++; err != nil || charts%3 != 0 {
			continue
		}
		chart := path.Base(path.Dir(name))
		added["planted/"+chart+"/application.yaml"] = fmt.Appendf(nil, `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s, namespace: argocd}
spec:
  project: default
  destination: {name: %[1]s, namespace: %[1]s}
  source:
    repoURL: %[2]s
    path: charts/%[1]s
    helm:
      values: |
%[3]s
`, chart, *plantOrigin, everyLine.ReplaceAllString(strings.TrimSpace(strings.TrimPrefix(string(values), "---")), "        "))
	}
	f.base = &Tree{files: f.base.files.With(added)}
}

func (f *field) fitting(name string, rewrites ...rewrite) []site {
	var sites []site
	for i, line := range f.lines[name] {
		for _, r := range rewrites {
			if r.pattern.MatchString(line) {
				sites = append(sites, site{name, i, r})
			}
		}
	}
	return sites
}

func (f *field) shuffled(sites []site) []site {
	f.random.Shuffle(len(sites), func(i, j int) { sites[i], sites[j] = sites[j], sites[i] })
	return sites
}

// spread shuffles sites so that the kinds of fault take turns, however common each one is.
func (f *field) spread(sites []site) []site {
	byFault := map[string][]site{}
	for _, s := range f.shuffled(sites) {
		byFault[s.name] = append(byFault[s.name], s)
	}
	var spread []site
	for turn := 0; len(spread) < len(sites); turn++ {
		for _, fault := range faults {
			if turn < len(byFault[fault.name]) {
				spread = append(spread, byFault[fault.name][turn])
			}
		}
	}
	return spread
}

// decoys picks harmless edits as near to a fault as there are any: in its file, and then in the two folders above.
func (f *field) decoys(fault site, count int) []site {
	pool := f.shuffled(f.fitting(fault.file, harmless...))
	for _, dir := range []string{path.Dir(fault.file), path.Dir(path.Dir(fault.file))} {
		var more []site
		for _, name := range slices.Sorted(maps.Keys(f.lines)) {
			if len(pool) <= count && name != fault.file && tree.Under(name, dir) {
				more = append(more, f.fitting(name, harmless...)...)
			}
		}
		pool = append(pool, f.shuffled(more)...)
	}
	chosen := []site{fault}
	for _, s := range append(pool, f.shuffled(f.fitting(fault.file, comment))...) {
		if len(chosen) <= count && !slices.ContainsFunc(chosen, func(other site) bool { return other.file == s.file && other.index == s.index }) {
			chosen = append(chosen, s)
		}
	}
	return chosen[1:]
}

// review makes the edits and reviews them. It returns where the first edit is.
func (f *field) review(t testing.TB, sites ...site) (*report.Report, report.Location) {
	fault := sites[0]
	at := report.Location{Path: fault.file, Side: report.Head, StartLine: fault.index + 1}
	edited := map[string][]string{}
	for _, s := range slices.SortedFunc(slices.Values(sites), func(a, b site) int { return b.index - a.index }) {
		if edited[s.file] == nil {
			edited[s.file] = slices.Clone(f.lines[s.file])
		}
		text := s.line(s.pattern.FindStringSubmatch(f.lines[s.file][s.index]))
		if edited[s.file][s.index] = text; text == "" {
			edited[s.file], at.Side = slices.Delete(edited[s.file], s.index, s.index+1), report.Base
		}
		if s.file == fault.file && s.index < fault.index && at.Side == report.Head {
			at.StartLine += strings.Count(text, "\n")
		}
	}
	contents := map[string][]byte{}
	for name, lines := range edited {
		contents[name] = []byte(strings.Join(lines, "\n"))
	}
	result, err := Review(t.Context(), f.base, &Tree{files: f.base.files.With(contents)}, f.options)
	if err != nil {
		t.Fatal(err)
	}
	return result, at
}

// reaches reports whether an edit stops a unit, or changes an object of a kind that Kubernetes itself would refuse it in.
// A fault in a branch that is switched off, in a chart that is out of reach or in a ConfigMap's text does neither.
func reaches(result *report.Report) bool {
	return slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == "render-failed" }) ||
		slices.ContainsFunc(result.Changes, func(c report.Change) bool {
			group := path.Dir(c.Object.APIVersion)
			builtIn := !strings.Contains(group[1:], ".") || group == "networking.k8s.io" || group == "rbac.authorization.k8s.io"
			return builtIn && c.Object.Kind != "ConfigMap" && c.Object.Kind != "Secret" &&
				slices.ContainsFunc(c.Fields, func(field report.FieldChange) bool { return !strings.Contains(field.Path, "annotations") })
		})
}

// plant returns the counters that a fault adds to.
func (f *field) plant(t *testing.T, fault site) []string {
	decoys := f.decoys(fault, 3)
	if alone, _ := f.review(t, fault); !reaches(alone) || len(decoys) < 3 {
		return []string{"not rendered"}
	}
	result, at := f.review(t, append([]site{fault}, decoys...)...)
	counters := []string{"planted"}
	if slices.ContainsFunc(decoys, func(s site) bool { return s.name == comment.name }) {
		counters = append(counters, "beside comments")
	}
	loud := slices.DeleteFunc(result.Findings, func(found report.Finding) bool { return found.Severity == report.Note })
	for _, found := range loud {
		if l := found.Location; l.Path == at.Path && l.Side == at.Side && l.StartLine <= at.StartLine && at.StartLine <= l.EndLine {
			if found.Fix != nil {
				counters = append(counters, "with a fix")
			}
			return append(counters, "on its line")
		}
	}
	miss := "not found"
	if len(loud) > 0 {
		miss = "elsewhere"
	}
	for _, found := range loud {
		t.Logf("    %s at %s:%d (%s): %s", found.Rule, found.Location.Path, found.Location.StartLine, found.Location.Side, found.Message)
	}
	return append(counters, miss)
}
