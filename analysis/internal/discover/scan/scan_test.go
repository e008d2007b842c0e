package scan

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
)

const repository = `
-- base/kustomization.yaml --
resources: [deployment.yaml]
-- base/deployment.yaml --
apiVersion: apps/v1
kind: Deployment
-- base/unlisted.yaml --
apiVersion: v1
kind: Service
-- prod/kustomization.yaml --
resources: [../base]
components: [../tls]
patches: [{path: patch.yaml}]
configMapGenerator: [{name: a, files: [app.conf=../shared/prod.conf]}]
-- prod/patch.yaml --
spec: {replicas: 2}
-- shared/prod.conf --
-- tls/kustomization.yaml --
kind: Component
-- loop/a/kustomization.yaml --
resources: [../b]
-- loop/b/kustomization.yaml --
resources: [../a, "https://example.test/install.yaml"]
-- chart/Chart.yaml --
name: shop
dependencies: [{name: common, repository: "file://../common"}]
-- chart/values.yaml --
-- chart/values-prod.yaml --
-- chart/templates/job.yaml --
kind: Job
data: {{ .Files.Get "files/a.conf" }}
-- chart/files/a.conf --
-- common/Chart.yaml --
name: common
type: library
-- plain/a.yaml --
apiVersion: v1
kind: ConfigMap
-- plain/settings.yaml --
colour: blue
-- plain/deep/b.yaml --
apiVersion: v1
kind: Secret
`

func scanner() *Scanner { return New(unittest.Tree(repository), OpenCache("", "", nil)) }

func TestWhatAnInputCanRead(t *testing.T) {
	for _, test := range []struct {
		input   unit.Input
		yes, no string
	}{
		{
			unit.Input{Path: "prod"},
			"base/deployment.yaml prod/patch.yaml shared/prod.conf tls/kustomization.yaml",
			"base/unlisted.yaml prod/new.yaml chart/values.yaml",
		},
		{unit.Input{Path: "chart"}, "chart/templates/new.yaml common/Chart.yaml", "charts/a.yaml plain/a.yaml"},
		{unit.Input{Path: "plain"}, "plain/new.yaml plain/deep/b.yaml", "plainer/a.yaml"},
		{unit.Input{Path: "plain", Shallow: true}, "plain/a.yaml plain/.argocd-source.yaml", "plain/deep/b.yaml"},
		{unit.Input{Path: "plain/a.yaml"}, "plain/a.yaml", "plain/settings.yaml"},
		{unit.Input{Path: "plain", Anywhere: true}, "chart/values.yaml", ""},
		{unit.Input{Path: "loop/a"}, "loop/b/kustomization.yaml", "plain/a.yaml"},
		{unit.Input{Path: "../outside"}, "", "plain/a.yaml"},
	} {
		closures := []*Closure{scanner().Closure(test.input)}
		for want, paths := range map[bool]string{true: test.yes, false: test.no} {
			for _, path := range strings.Fields(paths) {
				if got := Touching([]string{path})(closures); got != want {
					t.Errorf("%+v can read %s: got %t", test.input, path, got)
				}
			}
		}
	}
}

func TestMentions(t *testing.T) {
	for dir, want := range map[string][]string{
		"prod": {"Component", "ConfigMap", "Deployment"}, "chart": {ChartFiles, "Job"}, "loop/a": {AnyKind},
	} {
		if got := scanner().Closure(unit.Input{Path: dir}).allWords(); !slices.Equal(got, want) {
			t.Errorf("%s mentions %q, want %q", dir, got, want)
		}
	}
}

func TestWordsIn(t *testing.T) {
	marks := []Mark{{Text: "example.test/v", Kinds: []string{"Bundle"}, Word: Owners}}
	for text, want := range map[string][]string{
		"kind: Job\r\n":            {"Job"},
		`{"kind":"Job"}`:           {"Job"},
		"kind: &k 'Job'":           {"Job"},
		"kind: {{ .Values.kind }}": {AnyKind},
		"kind: *alias":             {AnyKind},
		"a kind word":              nil,
		"apiVersion: example.test/v1\nkind: Bundle": {Owners, "Bundle"},
		"apiVersion: example.test/v1\nkind: Other":  {"Other"},
	} {
		if got := wordsIn([]byte(text), marks); !slices.Equal(got, want) {
			t.Errorf("%q mentions %q, want %q", text, got, want)
		}
	}
}

func TestIsManifest(t *testing.T) {
	for text, want := range map[string]bool{
		"apiVersion: v1\nkind: Pod":                 true,
		"# a\n---\n  apiVersion: v1\n  kind: Pod":   true,
		`{"apiVersion": "v1", "kind": "Pod"}`:       true,
		"apiVersion: v1\nkind: Pod\n\tbroken: [":    true,
		"extra:\n  apiVersion: v1\n  kind: Pod":     false,
		"apiVersion: v2\nname: shop\n# kind: Chart": false,
	} {
		if got := IsManifest([]byte(text)); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

func TestCandidates(t *testing.T) {
	s := scanner()
	var got []string
	for _, c := range s.Candidates(func(file string) bool { return tree.Under(file, "loop") }) {
		if c.Kind == unit.KindManifests {
			c.Files = s.Manifests(c.Files, nil)
		}
		got = append(got, string(c.Kind)+" "+strings.Join(c.Files, " "))
	}
	want := []string{
		"helm chart/Chart.yaml", "kustomize prod/kustomization.yaml",
		"manifests plain/a.yaml", "manifests plain/deep/b.yaml",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestRoles(t *testing.T) {
	want := map[string]Role{
		"base/deployment.yaml": Resource, "prod/patch.yaml": Part, "chart/templates/job.yaml": Part,
		"chart/values.yaml": Values, "chart/values-prod.yaml": Nearby, "chart/files/a.conf": Data,
	}
	s := scanner()
	closures := []*Closure{s.Closure(unit.Input{Path: "prod"}), s.Closure(unit.Input{Path: "chart"})}
	paths := append(slices.Sorted(maps.Keys(want)), "unrelated.yaml")
	if got := Roles(closures, paths); !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestTheCacheGoesByContent(t *testing.T) {
	dir := t.TempDir()
	learns := func(archive, kind string) bool {
		cache := OpenCache(dir, "repository", nil)
		defer cache.Save()
		if got := New(unittest.Tree(archive), cache).FilesNaming(kind); len(got) != 1 {
			t.Errorf("%q name %s", got, kind)
		}
		return cache.learned
	}
	const pod, job = "apiVersion: v1\nkind: Pod\n", "apiVersion: v1\nkind: Job\n"
	first, moved := learns("-- a.yaml --\n"+pod, "Pod"), learns("-- b.yaml --\n"+pod, "Pod")
	if edited := learns("-- a.yaml --\n"+job, "Job"); !first || moved || !edited {
		t.Errorf("the file was read at first: %t, after a move: %t, after an edit: %t", first, moved, edited)
	}
}
