package helm_test

import (
	"flag"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/deploy/testprogram"
)

var chartsFolder = flag.String("charts", "", "a folder of charts to render with both real Helms")

// TestPublicCharts compares each chart of a folder, on its defaults and with each of its ci/ files.
func TestPublicCharts(t *testing.T) {
	if *chartsFolder == "" {
		t.Skip("it needs -charts FOLDER")
	}
	found, err := fs.Glob(os.DirFS(*chartsFolder), "*/Chart.yaml")
	if err != nil || len(found) == 0 {
		t.Fatalf("%s holds no charts: %v", *chartsFolder, err)
	}
	forEachHelm(t, func(t *testing.T, version unit.Helm) {
		var count tally
		for _, file := range found {
			h, name := newRealHelm(t, version, ""), path.Dir(file)
			vendor(t, name, filepath.Join(h.dir, name))
			env := unittest.Env{Tree: treeOf(t, h.dir)}
			release := unit.Release{Dir: name, Helm: version, NoCluster: true, Runner: unit.BuildAndTemplate}
			count.compare(h, name+" --include-crds", helm.Spec{Release: release}.Render(env))
			samples, err := fs.Glob(os.DirFS(h.dir), name+"/ci/*.yaml")
			testprogram.Must(t, err)
			release.SkipCRDs = true
			for _, sample := range samples {
				spec := helm.Spec{Release: release, Values: []helm.Values{{Path: sample}}}
				count.compare(h, name+" -f "+sample, spec.Render(env))
			}
		}
		t.Logf("%d charts: %+v", len(found), count)
	})
}

// tally counts renders, and the objects and random fields of those that are equal.
type tally struct{ equal, bothRefuse, differ, objects, randomFields int }

func (c *tally) compare(h realHelm, flags string, ours *unit.Result) {
	theirs, err := h.template(flags)
	switch {
	case err != nil && ours.Status() == unit.StatusFailed:
		c.bothRefuse++
		h.t.Logf("both refuse %s: %v", flags, ours.Stop)
		return
	case err != nil || ours.Stop != nil || len(theirs) != len(ours.Objects):
		c.differ++
		h.t.Errorf("%s: Helm gives %d objects and %v, we give %d and %v",
			flags, len(theirs), err, len(ours.Objects), ours.Stop)
		return
	}
	// The order differs where a template prints a List, whose items we sort with the other objects.
	byID := func(a, b *object.Object) int { return strings.Compare(a.String(), b.String()) }
	slices.SortStableFunc(theirs, byID)
	slices.SortStableFunc(ours.Objects, byID)
	for i, o := range ours.Objects {
		var their any = theirs[i].Content()
		for _, field := range o.Random {
			their = object.With(their, field, o.Root().At(field).Value)
		}
		if diff := cmp.Diff(their, any(o.Content())); diff != "" {
			c.differ++
			h.t.Errorf("%s: %s: %s", flags, o.ID, diff)
			return
		}
		c.objects, c.randomFields = c.objects+1, c.randomFields+len(o.Random)
	}
	c.equal++
}

// vendor copies a chart, with the dependencies that its folder has. It strikes the others from Chart.yaml.
func vendor(t *testing.T, name, to string) {
	testprogram.Must(t, os.CopyFS(to, os.DirFS(filepath.Join(*chartsFolder, name))))
	text, err := os.ReadFile(filepath.Join(to, "Chart.yaml"))
	testprogram.Must(t, err)
	chart := object.FirstDocument(text)
	kept := []any{}
	for _, dependency := range chart.Get("dependencies").Items() {
		inner := dependency.Get("name").Str()
		exists := func(dir string) bool {
			_, err := os.Stat(filepath.Join(dir, inner, "Chart.yaml"))
			return err == nil
		}
		switch own := filepath.Join(to, "charts"); {
		case exists(own):
		case exists(*chartsFolder):
			vendor(t, inner, filepath.Join(own, inner))
		default:
			t.Logf("%s: the dependency %s is left out", name, inner)
			continue
		}
		kept = append(kept, dependency.Value)
	}
	text, err = yaml.Marshal(object.With(chart.Value, object.Keys("dependencies"), kept))
	testprogram.Must(t, err)
	testprogram.Must(t, os.WriteFile(filepath.Join(to, "Chart.yaml"), text, 0o600))
}

func treeOf(t *testing.T, dir string) *tree.Tree {
	files := map[string][]byte{}
	testprogram.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(os.DirFS(dir), name)
		}
		return err
	}))
	return tree.FromMap(files)
}
