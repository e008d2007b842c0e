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
	plantOrigin = flag.String("plant.origin", "https://git.example.test/acme/gitops.git", "that repository's address")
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

func (s site) sameLine(other site) bool { return s.file == other.file && s.index == other.index }

// planter is a repository with the lines in which faults can be planted.
type planter struct {
	base    *Tree
	options Options
	random  *rand.Rand
	lines   map[string][]string
	// sites holds the possible faults by the kind of place.
	sites map[string][]site
}

// TestPlanting plants one fault at a time among three harmless edits, and counts how often it is reported
// on its own line. docs/accuracy.md says how to point it at a checkout.
func TestPlanting(t *testing.T) {
	p := newPlanter(t, plantingBase(t))
	places := slices.Sorted(maps.Keys(p.sites))
	tally := map[string]map[string]int{"all": {}}
	for turn := 0; tally["all"]["planted"] < *plantCount && len(places) > 0; turn++ {
		place := places[turn%len(places)]
		fault := p.sites[place][0]
		if p.sites[place] = p.sites[place][1:]; len(p.sites[place]) == 0 {
			places = slices.DeleteFunc(places, func(other string) bool { return other == place })
		}
		if tally[place] == nil {
			tally[place] = map[string]int{}
		}
		results := p.plant(t, fault)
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

func newPlanter(t testing.TB, base *Tree) *planter {
	p := &planter{
		base:   base,
		random: rand.New(rand.NewPCG(*plantSeed, 0)),
		lines:  map[string][]string{},
		sites:  map[string][]site{},
		options: Options{
			Origins: []string{*plantOrigin}, Sources: config.Sources{Offline: true},
			CacheDir: t.TempDir(), FieldsOnly: true,
		},
	}
	if url, place, given := strings.Cut(*plantMirror, "="); given {
		p.options.Sources.Mirrors = []config.Mirror{{URL: url, Place: place}}
	}
	p.addApplications()
	patches := map[string]bool{}
	for _, name := range p.base.files.Paths() {
		isYAML := slices.Contains([]string{".yaml", ".yml", ".tpl"}, path.Ext(name))
		if !isYAML || name[0] == '.' || slices.Contains(p.base.files.Links(), name) {
			continue
		}
		if content, err := p.base.ReadFile(name); err == nil {
			p.lines[name] = strings.Split(string(content), "\n")
			for _, patch := range patchFiles(name, string(content)) {
				patches[patch] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.lines)) {
		if place := placeOf(name, strings.Join(p.lines[name], "\n"), patches); place != "" {
			if sites := p.fitting(name, faults...); len(sites) > 0 {
				p.sites[place] = append(p.sites[place], sites...)
			}
		}
	}
	for _, place := range slices.Sorted(maps.Keys(p.sites)) {
		p.sites[place] = p.spread(p.sites[place])
	}
	return p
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
func (p *planter) addApplications() {
	added, charts := map[string][]byte{}, 0
	for _, name := range p.base.files.Paths() {
		if matched, _ := path.Match("charts/*/values.yaml", name); !matched {
			continue
		}
		values, err := p.base.ReadFile(name)
		if charts++; err != nil || charts%3 != 0 {
			continue
		}
		chart := path.Base(path.Dir(name))
		block := strings.TrimSpace(strings.TrimPrefix(string(values), "---"))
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
`, chart, *plantOrigin, everyLine.ReplaceAllString(block, "        "))
	}
	p.base = &Tree{files: p.base.files.With(added)}
}

func (p *planter) fitting(name string, rewrites ...rewrite) []site {
	var sites []site
	for i, line := range p.lines[name] {
		for _, r := range rewrites {
			if r.pattern.MatchString(line) {
				sites = append(sites, site{name, i, r})
			}
		}
	}
	return sites
}

func (p *planter) shuffled(sites []site) []site {
	p.random.Shuffle(len(sites), func(i, j int) { sites[i], sites[j] = sites[j], sites[i] })
	return sites
}

// spread shuffles sites so that the kinds of fault take turns, however common each one is.
func (p *planter) spread(sites []site) []site {
	byFault := map[string][]site{}
	for _, s := range p.shuffled(sites) {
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
func (p *planter) decoys(fault site, count int) []site {
	pool := p.shuffled(p.fitting(fault.file, harmless...))
	for _, dir := range []string{path.Dir(fault.file), path.Dir(path.Dir(fault.file))} {
		var more []site
		for _, name := range slices.Sorted(maps.Keys(p.lines)) {
			if len(pool) <= count && name != fault.file && tree.Under(name, dir) {
				more = append(more, p.fitting(name, harmless...)...)
			}
		}
		pool = append(pool, p.shuffled(more)...)
	}
	chosen := []site{fault}
	for _, s := range append(pool, p.shuffled(p.fitting(fault.file, comment))...) {
		if len(chosen) <= count && !slices.ContainsFunc(chosen, s.sameLine) {
			chosen = append(chosen, s)
		}
	}
	return chosen[1:]
}

// review makes the edits and reviews them. It returns where the first edit is.
func (p *planter) review(t testing.TB, sites ...site) (*report.Report, report.Location) {
	fault := sites[0]
	at := report.Location{Path: fault.file, Side: report.Head, StartLine: fault.index + 1}
	edited := map[string][]string{}
	for _, s := range slices.SortedFunc(slices.Values(sites), func(a, b site) int { return b.index - a.index }) {
		if edited[s.file] == nil {
			edited[s.file] = slices.Clone(p.lines[s.file])
		}
		text := s.line(s.pattern.FindStringSubmatch(p.lines[s.file][s.index]))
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
	result, err := Review(t.Context(), p.base, &Tree{files: p.base.files.With(contents)}, p.options)
	if err != nil {
		t.Fatal(err)
	}
	return result, at
}

// reaches reports whether an edit stops a unit, or changes an object of a kind that Kubernetes itself would refuse
// it in. A fault in a branch that is switched off, in a chart that is out of reach or in a ConfigMap's text does
// neither.
func reaches(result *report.Report) bool {
	return slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == "render-failed" }) ||
		slices.ContainsFunc(result.Changes, func(c report.Change) bool {
			group := path.Dir(c.Object.APIVersion)
			builtIn := !strings.Contains(group[1:], ".") ||
				group == "networking.k8s.io" ||
				group == "rbac.authorization.k8s.io"
			return builtIn && c.Object.Kind != "ConfigMap" && c.Object.Kind != "Secret" &&
				slices.ContainsFunc(c.Fields, func(field report.FieldChange) bool {
					return !strings.Contains(field.Path, "annotations")
				})
		})
}

// plant returns the counters that a fault adds to.
func (p *planter) plant(t *testing.T, fault site) []string {
	decoys := p.decoys(fault, 3)
	if alone, _ := p.review(t, fault); !reaches(alone) || len(decoys) < 3 {
		return []string{"not rendered"}
	}
	result, at := p.review(t, append([]site{fault}, decoys...)...)
	counters := []string{"planted"}
	if slices.ContainsFunc(decoys, func(s site) bool { return s.name == comment.name }) {
		counters = append(counters, "beside comments")
	}
	loud := slices.DeleteFunc(result.Findings, func(found report.Finding) bool { return found.Severity == report.Note })
	for _, found := range loud {
		l := found.Location
		if l.Path == at.Path && l.Side == at.Side && l.StartLine <= at.StartLine && at.StartLine <= l.EndLine {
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
		l := found.Location
		t.Logf("    %s at %s:%d (%s): %s", found.Rule, l.Path, l.StartLine, l.Side, found.Message)
	}
	return append(counters, miss)
}
