package analysis_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/report"
)

// These tests measure values-unknown-key on a checkout that has charts/*/ci/*-values.yaml.
// docs/accuracy.md has the figures.
const chartsVariable = "LEADLINE_TEST_CHARTS"

var slipSeed = flag.Uint64("slips.seed", 1, "the seed of the misspellings and misplacements")

// ciValues is one values file of a chart's ci folder.
type ciValues struct {
	name     string
	text     string
	chart    files
	defaults object.Node
	values   object.Node
}

const ciFile = "chart/ci/tried-values.yaml"

func loadCIValues(t *testing.T) []ciValues {
	root := os.Getenv(chartsVariable)
	if root == "" {
		t.Skipf("%s names no checkout", chartsVariable)
	}
	names, err := filepath.Glob(filepath.Join(root, "charts", "*", "ci", "*.yaml"))
	must(t, err)
	var all []ciValues
	for _, name := range names {
		text, err := os.ReadFile(name)
		must(t, err)
		chart := files{}
		addChart(t, chart, "chart", filepath.Dir(filepath.Dir(name)))
		all = append(all, ciValues{
			name: strings.TrimPrefix(name, root+"/"), text: string(text), chart: chart,
			defaults: decoded(t, chart["chart/values.yaml"]), values: decoded(t, string(text)),
		})
	}
	if len(all) == 0 {
		t.Fatalf("%s holds no charts/*/ci/*.yaml", root)
	}
	return all
}

func decoded(t *testing.T, text string) object.Node {
	encoded, err := yaml.YAMLToJSON([]byte(text))
	must(t, err)
	return object.WrapJSON(encoded)
}

// addChart vendors the dependencies from the charts beside it.
// One that is not there becomes a chart that reads all its values.
func addChart(t *testing.T, into files, at, dir string) {
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, "ci/") {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		into[path.Join(at, name)] = string(text)
		return err
	}))
	for _, dependency := range decoded(t, into[at+"/Chart.yaml"]).Get("dependencies").Items() {
		name := dependency.Get("name").Str()
		vendored, sibling := path.Join(at, "charts", name), filepath.Join(filepath.Dir(dir), name)
		if _, err := os.Stat(sibling); err == nil {
			addChart(t, into, vendored, sibling)
		} else if into[vendored+"/Chart.yaml"] == "" {
			into[vendored+"/Chart.yaml"] = "apiVersion: v2\nversion: 0.0.0\nname: " + name
			into[vendored+"/templates/all.yaml"] = "# {{ toJson .Values | sha256sum }}"
		}
	}
}

// review gives the values file one text at base and another at head.
func (v ciValues) review(t *testing.T, before, after string) *report.Report {
	c := &reviewCase{base: maps.Clone(v.chart), head: maps.Clone(v.chart)}
	c.base[ciFile], c.head[ciFile] = before, after
	return c.review(t, c.head, func(options *analysis.Options) {
		var off []string
		for _, rule := range analysis.Rules() {
			if rule.ID != "values-unknown-key" {
				off = append(off, rule.ID+`: "off"`)
			}
		}
		var err error
		options.Config, err = analysis.ParseConfig([]byte("rules: {" + strings.Join(off, ", ") + "}"))
		must(t, err)
	})
}

// TestAccuracyOfReportedKeys lists the keys that are reported, and fails for one that a template spells out in full.
func TestAccuracyOfReportedKeys(t *testing.T) {
	all, rendered, reported := loadCIValues(t), 0, 0
	for _, v := range all {
		result := v.review(t, "# no values\n", v.text)
		if u := triedUnit(t, result); u.Status != report.StatusRendered {
			t.Logf("%s does not render: %s", v.name, u.Reason)
			continue
		}
		rendered++
		for _, finding := range result.Findings {
			reported++
			t.Logf("%s: %s", v.name, finding.Message)
			key := strings.Split(finding.Message, "`")[3]
			for name, text := range v.chart {
				if strings.HasPrefix(name, "chart/templates/") && strings.Contains(text, ".Values."+key+" ") {
					t.Errorf("%s reads %s", name, key)
				}
			}
		}
	}
	t.Logf("%d of %d values files render; %d keys are reported", rendered, len(all), reported)
}

// TestAccuracyOnSeededSlips misspells and misplaces keys that the chart documents,
// and whose removal changes the render.
func TestAccuracyOnSeededSlips(t *testing.T) {
	const wanted, goal = 200, 180
	type target struct {
		ciValues
		key object.Path
	}
	var targets []target
	for _, v := range loadCIValues(t) {
		v.values.Walk(func(node object.Node) bool {
			if key := node.Path(); len(key) > 0 && v.defaults.At(key).Written() {
				targets = append(targets, target{v, key})
			}
			return node.IsMap()
		})
	}
	random := rand.New(rand.NewPCG(*slipSeed, 2))
	tried, found, fixed, read := 0, 0, 0, 0
	for _, i := range random.Perm(len(targets)) {
		v, key := targets[i].ciValues, targets[i].key
		to := misspelt(key, random)
		if tried%2 == 1 {
			to = v.misplaced(key, random)
		}
		if to == nil || v.values.At(to).Written() || v.defaults.At(to).Written() {
			continue
		}
		without := v.without(key)
		if len(v.review(t, asYAML(t, v.values.Value), asYAML(t, without)).Changes) == 0 {
			continue
		}
		result := v.review(t, asYAML(t, without), asYAML(t, object.With(without, to, v.values.At(key).Value)))
		namesKey := func(f report.Finding) bool { return strings.Contains(f.Message, "`"+key.String()+"`") }
		if at := slices.IndexFunc(result.Findings, namesKey); at >= 0 {
			if found++; result.Findings[at].Fix != nil {
				fixed++
			}
		} else {
			if len(result.Changes) > 0 {
				read++
			}
			t.Logf("missed in %s: %s written as %s: %s", v.name, key, to, summary(t, result))
		}
		if tried++; tried == wanted {
			break
		}
	}
	t.Logf("%d of %d slips are found with the right key named, %d with a fix; "+
		"%d of the missed keys change the render where they are", found, tried, fixed, read)
	if found < goal {
		t.Errorf("the goal is %d of %d", goal, wanted)
	}
}

func triedUnit(t *testing.T, result *report.Report) report.Unit {
	i := slices.IndexFunc(result.Units, func(u report.Unit) bool { return strings.Contains(u.ID, "tried") })
	if i < 0 {
		t.Fatalf("the values file is no unit: %+v", result.Units)
	}
	return result.Units[i]
}

func summary(t *testing.T, result *report.Report) string {
	text := fmt.Sprint(triedUnit(t, result).Status, " ", triedUnit(t, result).Reason)
	for _, finding := range result.Findings {
		text += "; " + finding.Message
	}
	return text
}

func asYAML(t *testing.T, values any) string {
	text, err := yaml.Marshal(values)
	must(t, err)
	return string(text)
}

// without removes a key, and the maps that it leaves empty.
func (v ciValues) without(key object.Path) any {
	parent := key[:len(key)-1]
	fields := maps.Clone(v.values.At(parent).Map())
	if delete(fields, key.LastKey()); len(fields) == 0 && len(parent) > 0 {
		return v.without(parent)
	}
	return object.With(v.values.Value, parent, fields)
}

// misspelt drops, doubles or swaps letters, or changes the case.
func misspelt(key object.Path, random *rand.Rand) object.Path {
	name := key.LastKey()
	if len(name) < 2 {
		return nil
	}
	at := random.IntN(len(name) - 1)
	slips := []string{
		name[:at] + name[at+1:],
		name[:at+1] + name[at:],
		name[:at] + string(name[at+1]) + string(name[at]) + name[at+2:],
		strings.ToLower(name),
		strings.ToUpper(name[:1]) + name[1:],
	}
	return key[:len(key)-1].Child(slips[random.IntN(len(slips))])
}

// misplaced moves a key one level up, or down into a block beside it that the chart documents.
func (v ciValues) misplaced(key object.Path, random *rand.Rand) object.Path {
	parent, name := key[:len(key)-1], key.LastKey()
	var places []object.Path
	if len(parent) > 0 {
		places = append(places, parent[:len(parent)-1].Child(name))
	}
	for sibling, block := range v.values.At(parent).Fields() {
		if sibling != name && block.IsMap() && len(v.defaults.At(block.Path()).Map()) > 0 {
			places = append(places, block.Path().Child(name))
		}
	}
	if places == nil {
		return nil
	}
	return places[random.IntN(len(places))]
}
