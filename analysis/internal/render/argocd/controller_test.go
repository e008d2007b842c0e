package argocd

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// declared makes an object of Argo CD. In its spec, OWN stands for the repoURL of the tree under review.
func declared(t *testing.T, kind, spec string) *object.Object {
	t.Helper()
	spec = strings.ReplaceAll(spec, "OWN", `repoURL: "`+ownURL+`"`)
	const head = "apiVersion: argoproj.io/v1alpha1, metadata: {name: shop, namespace: argocd}"
	return decode(t, "{"+head+", kind: "+kind+", spec: {"+spec+"}}")[0]
}

func names(result *unit.Result) []string {
	var all []string
	for _, o := range result.Objects {
		all = append(all, o.Name)
	}
	return all
}

func TestStopsNameTheirCause(t *testing.T) {
	w := fixtureWorld(t)
	w.Tree = w.Tree.With(map[string][]byte{"cue/app.cue": {}, "cue/README.md": {}})
	for _, test := range []struct {
		name, spec, reason, place string
		status                    unit.Status
	}{
		{"no source", `project: default`, "has no source", "spec", unit.StatusFailed},
		{"missing path", `source: {OWN, path: plian}`, "plian does not exist", "spec.source.path", unit.StatusFailed},
		{"missing values", `sources: [{OWN, path: charts/echo, helm: {valueFiles: [one.yaml, prod.yaml]}}]`,
			"charts/echo/prod.yaml does not exist", "spec.sources[0].helm.valueFiles[1]", unit.StatusFailed},
		{"values outside", `source: {OWN, path: charts/echo, helm: {valueFiles: [../../../etc/passwd]}}`,
			"does not exist", "spec.source.helm.valueFiles[0]", unit.StatusFailed},
		{"ref without sources", `source: {OWN, path: charts/echo, helm: {valueFiles: [$values/a.yaml]}}`,
			"`ref: values`", "spec.source.helm.valueFiles[0]", unit.StatusFailed},
		{
			"broken manifest", `source: {OWN, path: broken/syntax}`, "a.yaml:3", "broken/syntax/a.yaml",
			unit.StatusFailed,
		},
		{
			"broken import", `source: {OWN, path: broken/jsonnet}`, "absent.libsonnet",
			"broken/jsonnet/main.jsonnet", unit.StatusFailed,
		},
		{
			"named plugin", `source: {OWN, path: plain, plugin: {name: vault}}`, "the plugin vault",
			"spec.source.plugin", unit.StatusSkipped,
		},
		{"discovered plugin", `source: {OWN, path: cue}`, "cue/app.cue needs a plugin", "", unit.StatusSkipped},
		{
			"token", `source: {OWN, path: "clusters/<CLUSTER_NAME>"}`, "does not fill in", "spec.source.path",
			unit.StatusSkipped,
		},
		{"chart out of reach", `source: {repoURL: ghcr.io/acme, chart: db, targetRevision: 1.0.0}`,
			"db from oci://ghcr.io/acme at 1.0.0", "spec.source.targetRevision", unit.StatusSkipped},
		{"release name", `source: {OWN, path: charts/echo, helm: {releaseName: Shop}}`,
			"release name `Shop`", "spec.source.helm.releaseName", unit.StatusFailed},
		{"range of tags", `source: {repoURL: "https://git.example.com/far.git", path: a, targetRevision: 1.*}`,
			"far.git at 1.*", "spec.source.targetRevision", unit.StatusSkipped},
	} {
		t.Run(test.name, func(t *testing.T) {
			stop := w.render(t, declared(t, "Application", test.spec)).Stop
			if stop == nil {
				t.Fatal("it renders")
			}
			place := stop.File + stop.Field.String()
			if stop.Status != test.status || !strings.Contains(stop.Reason, test.reason) || place != test.place {
				t.Errorf("got %#v, want %s with %q at %s", stop, test.status, test.reason, test.place)
			}
		})
	}
}

func TestSettingsThatSayNothingChooseNoTool(t *testing.T) {
	result := fixtureWorld(t).render(t, declared(t, "Application",
		`source: {OWN, path: kustomize/base, helm: {}, directory: {recurse: false, jsonnet: {}}}`))
	if got := names(result); !slices.Equal(got, []string{"own-shop"}) {
		t.Errorf("got %v, %v", got, result.Stop)
	}
}

func TestLaterSourceWins(t *testing.T) {
	w := fixtureWorld(t)
	const later = "{apiVersion: v1, kind: ConfigMap, metadata: {name: e, namespace: shop}}"
	w.Tree = w.Tree.With(map[string][]byte{"later/e.yaml": []byte(later)})
	result := w.render(t, declared(t, "Application",
		`destination: {namespace: shop}, sources: [{OWN, path: plain/sub}, {OWN, path: later}]`))
	if len(result.Objects) != 1 || result.Objects[0].Origin.Path != "later/e.yaml" || len(result.Notes) != 1 {
		t.Errorf("got %v with the notes %q", names(result), result.Notes)
	}
}

func TestChartOutOfReachKeepsItsValuesAndTheOtherSources(t *testing.T) {
	result := fixtureWorld(t).render(t, declared(t, "Application", `sources: [{OWN, path: plain/sub, ref: own},
		{repoURL: "https://far.example.com", chart: db, helm: {valueFiles: [$own/values/root.yaml], values: "b: 1"}}]`))
	if result.Status() != unit.StatusSkipped || !result.Partial || !slices.Equal(names(result), []string{"e"}) {
		t.Fatalf("got %v, %v", names(result), result.Stop)
	}
	layers := result.Releases[0].Layers
	if len(layers) != 2 || layers[0].File != "values/root.yaml" ||
		layers[1].Field.String() != "spec.sources[1].helm.values" || !layers[1].Embedded {
		t.Errorf("layers: %+v", layers)
	}
}

func TestValuesOfAnOverrideFileArePlacedThere(t *testing.T) {
	result := fixtureWorld(t).render(t, declared(t, "Application", `source: {OWN, path: charts/updated}`))
	layer := result.Releases[0].Layers[0]
	if layer.File != "charts/updated/.argocd-source.yaml" || layer.Field.String() != "helm.parameters[name=tag]" {
		t.Errorf("got %s in %s", layer.Field, layer.File)
	}
}

func TestUnknownValuesStayUnknown(t *testing.T) {
	result := fixtureWorld(t).render(t, declared(t, "Application",
		`source: {OWN, path: charts/echo, helm: {valueFiles: ["secrets://a.yaml"],
			parameters: [{name: a, value: $ARGOCD_APP_REVISION}]}}`))
	echo := result.Objects[slices.Index(names(result), "shop")]
	if echo.Get("data", "values").Known() || !strings.Contains(result.Releases[0].Incomplete, "secrets://a.yaml") {
		t.Errorf("values %s, incomplete %q", echo.Get("data", "values").Str(), result.Releases[0].Incomplete)
	}
}

func TestPluginGetsArgoCDsEnvironment(t *testing.T) {
	w := fixtureWorld(t)
	w.plugins = []config.Plugin{{Name: "echo", Command: []string{"sh", "-c",
		`echo "{apiVersion: v1, kind: ConfigMap, ` +
			`metadata: {name: $ARGOCD_ENV_SIZE-$PARAM_MY_LIST_1-$(basename "$PWD")}}"`}}}
	result := w.render(t, declared(t, "Application",
		`source: {OWN, path: plain, plugin: {name: echo, env: [{name: SIZE, value: $ARGOCD_APP_NAME}],
			parameters: [{name: my-list, array: [a, b]}]}}`))
	if got := names(result); !slices.Equal(got, []string{"shop-b-plain"}) {
		t.Errorf("got %v, %v", got, result.Stop)
	}
}

// What a render reads must lie within its inputs, or a change there would go unreviewed.
func TestInputsCoverWhatIsReadOutsideTheFolder(t *testing.T) {
	w := fixtureWorld(t)
	for file, spec := range map[string]string{
		"jsonnet/lib/make.libsonnet": `source: {OWN, path: jsonnet/app}`,
		"plain/sub/e.yaml":           `source: {OWN, path: plain, directory: {recurse: true}}`,
		"values/new.yaml": `source: {OWN, path: charts/echo,
			helm: {valueFiles: ["/values/*.yaml"]}}`,
		"kustomize/extra/kustomization.yaml": `source: {OWN, path: kustomize/base,
			kustomize: {components: [../extra]}}`,
		"a.yaml": `sources: [{repoURL: a.io, chart: b, helm: {valueFiles: [$v/a.yaml]}},
			{OWN, ref: v}]`,
	} {
		inputs := Controller{}.Plan(w, declared(t, "Application", spec)).Spec.Inputs()
		if !slices.ContainsFunc(inputs, func(input unit.Input) bool {
			return input.Source.Local() && (input.Anywhere || (!input.Shallow && tree.Under(file, input.Path)))
		}) {
			t.Errorf("%s: %s is not among %+v", spec, file, inputs)
		}
	}
}

func TestDestinationsOfOneClusterAgree(t *testing.T) {
	w := fixtureWorld(t)
	w.config.Clusters = []config.Cluster{{Name: "home", Server: "https://kubernetes.default.svc"}}
	for destination, want := range map[string]string{
		`name: in-cluster`: "",
		`name: home`:       "",
		`server: "https://kubernetes.default.svc.cluster.local:443/"`: "",
		`server: "https://prod.example.com"`:                          "Prod_1",
		`name: Prod_1`:                                                "Prod_1",
		`server: "https://new.example.com"`:                           "https://new.example.com",
	} {
		application := declared(t, "Application", "destination: {"+destination+"}")
		if got := (Controller{}).Plan(w, application).Destination; got != want {
			t.Errorf("%s: got %q, want %q", destination, got, want)
		}
	}
}

func TestPrunesOnlyUnderAutomatedSync(t *testing.T) {
	for policy, want := range map[string]bool{
		`{automated: {prune: true}}`:                 true,
		`{automated: {}}`:                            false,
		`{automated: {prune: true, enabled: false}}`: false,
	} {
		plan := Controller{}.Plan(world{}, declared(t, "Application", "syncPolicy: "+policy))
		if got := plan.Applier.Prunes; got != want {
			t.Errorf("%s: got %t", policy, got)
		}
	}
}

func TestGeneratorsThatNeedMoreThanGit(t *testing.T) {
	const selecting = `{clusters: {selector: {matchLabels: {env: prod}}}}`
	for _, test := range []struct {
		name, generators, reason string
		clusters                 []config.Cluster
		want                     []string
	}{
		{
			"live service", `{pullRequest: {github: {}}}, {list: {elements: [{name: a}]}}`,
			"pullRequest generator", nil, []string{"a"},
		},
		{"a stand-in for unregistered clusters", selecting, "", nil, []string{"prod"}},
		{
			"configured clusters", selecting, "",
			[]config.Cluster{{Name: "eu", Labels: map[string]string{"env": "prod"}}, {Name: "us"}},
			[]string{"eu"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := world{config: config.Repo{Clusters: test.clusters}}
			result := w.render(t, declared(t, "ApplicationSet",
				`template: {metadata: {name: "{{name}}"}}, generators: [`+test.generators+`]`))
			if difference := cmp.Diff(test.want, names(result)); difference != "" {
				t.Error(difference)
			}
			skipped := result.Status() == unit.StatusSkipped
			if skipped != (test.reason != "") || (skipped && !strings.Contains(result.Stop.Reason, test.reason)) {
				t.Errorf("stop %v, want %q", result.Stop, test.reason)
			}
		})
	}
}

func TestEmptyAddressFromAChartIsUnknown(t *testing.T) {
	for template, want := range map[string]unit.Status{
		"": unit.StatusFailed, "apps/templates/shop.yaml": unit.StatusSkipped,
	} {
		application := declared(t, "Application", `source: {repoURL: "", path: plain}`)
		application.Origin.Template = template
		if got := (world{}).render(t, application).Status(); got != want {
			t.Errorf("from %q: got %s, want %s", template, got, want)
		}
	}
}
