package helm_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

const repository = "https://charts.example.test"

// chartWithVersions is the environment of a chart, whose repository has db in the versions 1.0.0 and 1.1.0.
type chartWithVersions struct{ unittest.Env }

func (e chartWithVersions) Open(source unit.Source) (tree.FS, error) {
	switch {
	case source.Local():
		return e.Tree, nil
	case source.Range != "1.0.0" && source.Range != "1.1.0":
		return nil, unit.Failed("%s does not exist", source)
	}
	return unittest.Tree(versionChart("", source.Name, source.Range)), nil
}

// versionChart prints its name and version.
func versionChart(dir, name, version string) string {
	return fmt.Sprintf("-- %[1]sChart.yaml --\napiVersion: v2\nname: %[2]s\nversion: %[3]s\n"+
		"-- %[1]stemplates/a.yaml --\n%[4]s  out: %[2]s-%[3]s\n", dir, name, version, configMap)
}

// outcome is the status of a render that stops, or else what it prints, and "!" for each flaw.
func outcome(result *unit.Result) string {
	if result.Stop != nil {
		return string(result.Stop.Status)
	}
	var words []string
	for _, o := range result.Objects {
		words = append(words, o.Get("data", "out").Scalar())
	}
	return strings.Join(words, " ") + strings.Repeat("!", len(result.Releases[0].Flaws))
}

func TestDependenciesAreThoseThatTheRunnerGets(t *testing.T) {
	item := func(name, version string) string {
		return fmt.Sprintf("- {name: %s, version: %s, repository: '%s', condition: %[1]s.use}\n",
			name, version, repository)
	}
	wants := metadata + "dependencies:\n" + item("db", "1.1.0")
	oldLock := "-- shop/Chart.lock --\ndigest: sha256:0\ndependencies:\n" + item("db", "1.0.0")
	oldCopy := versionChart("shop/charts/db/", "db", "1.0.0")
	off := defaultsAt + "db: {use: false}\n"
	runners := []unit.Runner{unit.AnyRunner, unit.BuildAndTemplate, unit.TemplateOnly, unit.Controller}
	for name, c := range map[string]struct {
		archive string
		want    [4]string
	}{
		"not vendored":        {wants, [4]string{"db-1.1.0", "db-1.1.0", "failed", "db-1.1.0"}},
		"stale lock":          {wants + oldLock, [4]string{"db-1.1.0", "failed", "failed", "db-1.0.0!"}},
		"stale lock, and off": {wants + oldLock + off, [4]string{"", "failed", "failed", ""}},
		"left in the lock":    {metadata + oldLock, [4]string{"", "", "", "db-1.0.0!"}},
		"stale copy":          {wants + oldCopy, [4]string{"db-1.0.0!", "db-1.0.0!", "db-1.0.0!", "db-1.0.0!"}},
		"no such version, and off": {
			strings.Replace(wants, "1.1.0", "9.9.9", 1) + off, [4]string{"failed", "failed", "failed", "failed"},
		},
		"stale lock, good copy": {
			wants + oldLock + versionChart("shop/charts/db/", "db", "1.1.0"),
			[4]string{"db-1.1.0", "db-1.1.0", "db-1.1.0", "db-1.1.0"},
		},
		"not in the lock": {
			metadata + "dependencies:\n" + item("db", "1.0.0") + item("mq", "1.0.0") + oldLock,
			[4]string{"db-1.0.0 mq-1.0.0", "failed", "failed", "db-1.0.0!"},
		},
		"of a dependency": {
			metadata + "-- shop/charts/a/Chart.yaml --\napiVersion: v2\nname: a\nversion: 1.0.0\ndependencies:\n" +
				item("db", "1.0.0"),
			[4]string{"db-1.0.0", "", "", ""},
		},
	} {
		for i, runner := range runners {
			spec := helm.Spec{Release: unit.Release{Dir: "shop", Runner: runner}}
			result := spec.Render(chartWithVersions{unittest.Env{Tree: unittest.Tree(c.archive)}})
			if got := outcome(result); got != c.want[i] {
				t.Errorf("%s, runner %d: got %q and %v, want %q", name, runner, got, result.Stop, c.want[i])
			}
		}
	}
}

func renderAs(release unit.Release, archive string) *unit.Result {
	release.Dir = "shop"
	return helm.Spec{Release: release}.Render(unittest.Env{Tree: unittest.Tree(archive)})
}

func TestOnlyAFailureForWantOfLookupIsSkipped(t *testing.T) {
	const (
		lookup  = `(lookup "v1" "Secret" "shop" "db")`
		found   = "x\n{{ $found := " + lookup + " }}\n"
		helpers = "-- shop/templates/_h.tpl --\n" +
			"{{ define \"get\" }}{{ " + lookup + ".data }}{{ end }}\n" +
			"{{ define \"need\" }}\n{{ required \"no data\" " + lookup + ".data }}\n" +
			"{{ end }}{{ define \"both\" }}{{ $f := " + lookup + " }}\n" +
			"{{ required \"no host\" .Values.host }}{{ end }}\n" +
			"{{ define \"deep\" }}{{ .data.host }}{{ end }}\n"
	)
	for code, want := range map[string]string{
		found + "{{ $found.data.host }}":                                              "skipped",
		found + "{{ if not $found }}\n{{ fail \"make it\" }}{{ end }}":                "skipped",
		found + "{{ $p := 0 }}{{ with $found }}{{ $p = 1 }}{{ end }}\n{{ div 1 $p }}": "skipped",
		found + "{{ include \"deep\" $found }}":                                       "skipped",
		found + "{{ $d := dict }}{{ $_ := set $d \"a\" $found.a }}\n{{ $d.a.b }}":     "skipped",
		`{{ include "need" . }}`:                                                      "skipped",
		`{{ required "no secret" (include "get" . | replace "<no value>" "") }}`:      "skipped",
		`{{ tpl .Values.code . }}`:                                                    "skipped",
		found + "{{ .Values.db.host }}":                                               "failed",
		found + "{{ required \"no host\" .Values.host }}":                             "failed",
		found + "{{ if $found }}y{{ end }}\n  bad: a: b":                              "failed",
		found + "{{ $found | nosuch }}":                                               "failed",
		`{{ include "both" . }}`:                                                      "failed",
		`{{ include "deep" . }}`:                                                      "failed",
	} {
		archive := printing(code) + helpers + defaultsAt + "code: '{{ " + lookup + ".data.host }}'\n"
		for major := range programs {
			version := unit.ConfiguredHelm(major)
			live := renderAs(unit.Release{Runner: unit.Controller, Helm: version}, archive)
			offline := renderAs(unit.Release{Runner: unit.BuildAndTemplate, Helm: version}, archive)
			if outcome(live) != want || outcome(offline) != "failed" {
				t.Errorf("Helm %d, %q: got %+v and %+v, want %s and failed", major, code, live.Stop, offline.Stop, want)
			}
		}
	}
}

func TestAssumedKubernetesYieldsToTheChart(t *testing.T) {
	const version = "{{ .Capabilities.KubeVersion.Version }}"
	needs := func(versions string) string { return printing(version) + "kubeVersion: '" + versions + "'\n" }
	gate := printing(version + "\n{{ if semverCompare \"<1.37\" .Capabilities.KubeVersion.Version }}\n" +
		"{{ fail \"too old\" }}{{ end }}")
	for _, c := range []struct{ archive, assumed, stated string }{
		{needs(">=1.38.0-0"), "v1.38.0", "failed"},
		{needs("<1.33.0-0"), "v1.32.0", "failed"},
		{needs(">=1.36.2"), "v1.36.2", "v1.36.2"},
		{needs("<1.22.0"), "failed", "failed"},
		{needs(">=2.0.0"), "failed", "failed"},
		{gate, "v1.37.0", "failed"},
	} {
		assumed := renderAs(unit.Release{KubernetesVersion: "1.36", KubernetesAssumed: true}, c.archive)
		stated := renderAs(unit.Release{KubernetesVersion: "1.36"}, c.archive)
		if outcome(assumed) != c.assumed || outcome(stated) != c.stated {
			t.Errorf("got %s and %s, want %s and %s", outcome(assumed), outcome(stated), c.assumed, c.stated)
		}
		if assumed.Stop == nil && !strings.Contains(strings.Join(assumed.Notes, ""), "kubernetesVersion") {
			t.Errorf("%s: got the notes %q", c.assumed, assumed.Notes)
		}
	}
}

func TestAssumedHelmYieldsToTheOneThatRenders(t *testing.T) {
	for name, c := range differences {
		for major, own := range map[int]string{3: c.helm3, 4: c.helm4} {
			want := own
			switch {
			case own != refused:
			case name == "broken second document":
				want = "failed"
			case strings.Contains(name, "apiVersion"):
				want = c.helm3 + "!"
			default:
				want = cmp.Or(strings.TrimPrefix(c.helm3, refused), c.helm4)
			}
			result := asTemplate(c.archive, unit.Helm{Major: major})
			noted := strings.Contains(strings.Join(result.Notes, ""), "helmVersion")
			got := strings.TrimSuffix(outcome(result), " ")
			if got != want || noted != (own == refused && want != "failed") {
				t.Errorf("%s, Helm %d: got %q with the notes %q, want %q", name, major, got, result.Notes, want)
			}
		}
	}
}

func TestAPIsFollowTheRunnerAndTheVersion(t *testing.T) {
	for _, c := range []struct {
		api, version string
		runner       unit.Runner
		want         string
	}{
		{"policy/v1beta1", "1.36", unit.BuildAndTemplate, "true"},
		{"policy/v1beta1", "1.36", unit.TemplateOnly, "true"},
		{"policy/v1beta1", "1.36", unit.Controller, "false"},
		{"policy/v1beta1/PodDisruptionBudget", "1.36", unit.BuildAndTemplate, "false"},
		{"flowcontrol.apiserver.k8s.io/v1beta3", "1.31", unit.Controller, "true"},
		{"flowcontrol.apiserver.k8s.io/v1beta3", "1.32", unit.Controller, "false"},
		{"admissionregistration.k8s.io/v1/MutatingAdmissionPolicy", "1.35", unit.Controller, "false"},
		{"admissionregistration.k8s.io/v1/MutatingAdmissionPolicy", "1.36", unit.Controller, "true"},
		{"storagemigration.k8s.io/v1", "1.36", unit.Controller, "false"},
		{"storagemigration.k8s.io/v1", "1.40", unit.Controller, "true"},
	} {
		archive := printing(`{{ .Capabilities.APIVersions.Has "` + c.api + `" }}`)
		release := unit.Release{KubernetesVersion: c.version, Runner: c.runner}
		if got := outcome(renderAs(release, archive)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestRefusedReleaseNameIsLeftToTheOwner(t *testing.T) {
	stop := renderAs(unit.Release{Name: strings.Repeat("a", 54), Runner: unit.TemplateOnly}, printing("x")).Stop
	if stop == nil || stop.File != "" || !strings.Contains(stop.Reason, "53") {
		t.Errorf("got %+v", stop)
	}
}

func TestBuildFollowsTheParsedVersion(t *testing.T) {
	archive := strings.Replace(printing("{{ .Chart.Version }}"), "1.0.0", "v1.2+old", 1)
	if got := outcome(renderAs(unit.Release{Build: "1"}, archive)); got != "1.2.0+1" {
		t.Errorf("got %s", got)
	}
}

func TestRepeatedDefaultsKeepTheirNullsUnderHelm4(t *testing.T) {
	release := unit.Release{Helm: unit.ConfiguredHelm(4), RepeatsDefaults: true}
	if got := outcome(renderAs(release, printing(allValues)+defaultsAt+"a: {b: null}\n")); got != `{"a":{"b":null}}` {
		t.Errorf("got %s", got)
	}
}
