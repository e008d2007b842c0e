package analysis_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

const (
	// snapshotFile lies where a file of values would look deployed.
	snapshotFile = "envs/prod.yaml"
	withSnapshot = "clusters:\n  - name: live\n    snapshot: " + snapshotFile + "\n"
	liveCluster  = `leadlineSnapshot: 1
taken: "2026-03-14"
kubernetesVersion: v1.33.4
apis:
  v1: {namespaced: [ConfigMap, Pod, Secret], cluster: [Namespace]}
  shop.example.com/v1: {namespaced: [Till]}
namespaces:
  store: {}
  strict: {pod-security.kubernetes.io/enforce: baseline}
secrets:
  store:
    db: {type: Opaque, keys: [password]}
configMaps: {}
definitions:
  tills.shop.example.com:
    kind: Till
    scope: Namespaced
    versions:
      - name: v1
        schema: '{"type":"object","properties":{"spec":{"type":"object","properties":{"size":{"type":"integer"}}}}}'
`
	shopFile = "apps/prod/all.yaml"
	shopMap  = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: store}\ndata: {colour: blue}\n"
)

func podWithKey(secret, key string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: shop, namespace: store}\nspec:\n  containers:\n" +
		"    - name: shop\n      image: shop:1.4.0\n      env:\n        - name: A\n" +
		"          valueFrom: {secretKeyRef: {name: " + secret + ", key: " + key + "}}\n"
}

func till(spec string) string {
	return "apiVersion: shop.example.com/v1\nkind: Till\nmetadata: {name: a, namespace: store}\nspec: " + spec + "\n"
}

func shopWithSnapshot() files {
	return with(with(fluxClusters(shopMap, "prod"), config.RepoFile, withSnapshot), snapshotFile, liveCluster)
}

func rulesAndSeverities(result *report.Report) (found []string) {
	for _, f := range result.Findings {
		found = append(found, f.Rule+" "+string(f.Severity))
	}
	return found
}

func TestAChangeThatEditsTheSnapshot(t *testing.T) {
	const (
		hostPID = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: strict}\n" +
			"spec: {hostPID: true, containers: [{name: a, image: 'a:1.0.0'}]}\n"
		absent, refused = "dangling-reference warning", "schema-invalid error"
	)
	for name, test := range map[string]struct{ old, now, manifest, want string }{
		"adds the key that it uses":   {"[password]", "[password, user]", podWithKey("db", "user"), ""},
		"adds another key":            {"[password]", "[password, port]", podWithKey("db", "user"), absent},
		"drops the key that it uses":  {"[password]", "[user]", podWithKey("db", "password"), absent},
		"adds the field that it uses": {`{"size"`, `{"open":{"type":"boolean"},"size"`, till("{open: true}"), ""},
		"loosens a schema":            {`"integer"`, `"string"`, till("{size: large}"), refused},
		"drops a definition":          {"kind: Till", "kind: Other", till("{size: large}"), refused},
		"lifts a label":               {"baseline", "privileged", hostPID, "pod-security error"},
		"lowers the version":          {"v1.33.4", "v1.31.0", oldFlow, "api-removed error"},
		"raises the version":          {"v1.33.4", "v1.35.0", "", ""},
		"makes the Secrets unknown": {
			"secrets:\n  store:\n    db: {type: Opaque, keys: [password]}", "notListed: [{what: secrets, reason: x}]",
			podWithKey("db", "user"), absent,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base := shopWithSnapshot()
			head := with(base, snapshotFile, strings.Replace(liveCluster, test.old, test.now, 1))
			head[shopFile] += "---\n" + test.manifest
			result := (&reviewCase{base: base}).review(t, head)
			if got := strings.Join(rulesAndSeverities(result), ", "); got != test.want || len(result.Gaps()) > 0 {
				t.Errorf("got %q, want %q\n%s", got, test.want, report.Markdown{}.Summary(result))
			}
			if !strings.Contains(strings.Join(result.Notes, ""), "This change edits it") {
				t.Errorf("the notes are %q", result.Notes)
			}
		})
	}
}

func TestASnapshotThatCannotBeUsed(t *testing.T) {
	for reason, text := range map[string]string{
		"no such file":                    "",
		"is not what `leadline snapshot`": shopMap,
		"line 4 is not as":                strings.Replace(liveCluster, "apis:", "api:", 1),
		"it has format 2":                 strings.Replace(liveCluster, ": 1\n", ": 2\nnodes: []\n", 1),
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			whole := shopWithSnapshot()
			broken := with(whole, snapshotFile, text)
			maps.DeleteFunc(broken, func(_, text string) bool { return text == "" })
			for _, step := range []struct {
				name       string
				base, head files
				want       report.Verdict
			}{
				{"another change", broken, with(broken, shopFile, shopMap+"immutable: false\n"), report.Errored},
				{"breaking it", whole, broken, report.Fail},
				{"naming it", with(broken, config.RepoFile, "{}"), broken, report.Fail},
				{"mending it", broken, whole, report.Pass},
				{"giving it up", broken, with(broken, config.RepoFile, "{}"), report.Pass},
			} {
				result := (&reviewCase{base: step.base}).review(t, step.head)
				shown := report.Markdown{}.Summary(result) + inEveryFormat(t, result)
				if result.Verdict != step.want || strings.Contains(shown, reason) != (step.want != report.Pass) {
					t.Errorf("%s gives %s:\n%s", step.name, result.Verdict, report.Markdown{}.Summary(result))
				}
			}
		})
	}
}

func TestASnapshotOverTheSizeLimitIsRefused(t *testing.T) {
	base := shopWithSnapshot()
	base[snapshotFile] += "# " + strings.Repeat("x", int(config.Limits{}.WithDefaults().FileSize))
	result := (&reviewCase{base: base}).review(t, with(base, shopFile, shopMap+"immutable: false\n"))
	got := strings.Join(result.Failures, "")
	if result.Verdict != report.Errored || !strings.Contains(got, "fileSize") {
		t.Errorf("the verdict is %s, for %q", result.Verdict, got)
	}
}

func TestASnapshotThatNothingNamesYetIsUnrelated(t *testing.T) {
	result := (&reviewCase{base: fluxClusters(shopMap, "prod")}).review(t, shopWithSnapshot())
	if result.Verdict != report.Pass || len(result.Coverage) != 2 || len(result.Gaps()) > 0 {
		t.Errorf("the verdict is %s, with %+v", result.Verdict, result.Coverage)
	}
}

func TestWhichClustersASnapshotIsFor(t *testing.T) {
	folders := files{shopFile: shopMap, "apps/test/all.yaml": shopMap}
	prod := strings.Replace(withSnapshot, "live", "prod", 1)
	for name, test := range map[string]struct {
		repository files
		settings   string
		want       []string
	}{
		"the only cluster":         {fluxClusters(shopMap, "prod"), withSnapshot, []string{shopFile}},
		"folders of no cluster":    {folders, withSnapshot, []string{shopFile, "apps/test/all.yaml"}},
		"one of two, by its name":  {fluxClusters(shopMap, "prod", "test"), prod, []string{shopFile}},
		"one of two, by its paths": {folders, withSnapshot + "    paths: [apps/prod]\n", []string{shopFile}},
		"neither of two":           {fluxClusters(shopMap, "prod", "test"), withSnapshot, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base := with(with(test.repository, config.RepoFile, test.settings), snapshotFile, liveCluster)
			head := with(base, shopFile, podWithKey("db", "user"))
			if base["apps/test/all.yaml"] != "" {
				head["apps/test/all.yaml"] = podWithKey("db", "port")
			}
			result := (&reviewCase{base: base}).review(t, head)
			var got []string
			for _, f := range result.Findings {
				if f.Rule == "dangling-reference" {
					got = append(got, f.Location.Path)
				}
			}
			note := "was taken on 2026-03-14"
			if slices.Sort(got); len(got) == 0 {
				note = "is not used"
			}
			if !slices.Equal(got, test.want) || !strings.Contains(strings.Join(result.Notes, ""), note) {
				t.Errorf("the findings are in %q, with the notes %q", got, result.Notes)
			}
		})
	}
}

func TestTheVersionOfASnapshot(t *testing.T) {
	// That API is served until 1.31.
	for name, test := range map[string]struct{ snapshot, file, text, want string }{
		"serves an API":    {"v1.31.4-eks-1a2b", "", "", "api-removed warning"},
		"is no assumption": {"v1.32.0+k3s1", "", "", "api-removed error"},
		"yields to the setting": {
			"v1.32.0", config.RepoFile, withSnapshot + "    kubernetesVersion: '1.31'\n", "api-removed warning",
		},
		"yields to a later upgrade": {"v1.31.4", "eks.yaml", eksctl("prod", "'1.32'"), "api-removed error"},
		"outdates a file":           {"v1.32.0", "eks.yaml", eksctl("prod", "'1.31'"), "api-removed error"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			served := "apis:\n  flowcontrol.apiserver.k8s.io/v1beta3: {cluster: [FlowSchema]}"
			text := strings.NewReplacer("v1.33.4", test.snapshot, "apis:", served).Replace(liveCluster)
			base := with(shopWithSnapshot(), snapshotFile, text)
			if test.file != "" {
				base[test.file] = test.text
			}
			result := (&reviewCase{base: base}).review(t, with(base, shopFile, shopMap+"---\n"+oldFlow))
			if got := strings.Join(rulesAndSeverities(result), ", "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestWhatAnArgoClusterOnlyLacksInTheSnapshotIsAWarning(t *testing.T) {
	const set = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: agents, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [{clusters: {selector: {matchLabels: {tier: prod}}}}]
  template:
    metadata: {name: "agent-{{.name}}", finalizers: [resources-finalizer.argocd.argoproj.io]}
    spec:
      project: default
      source: {repoURL: https://git.example.test/acme/gitops.git, path: "agent"}
      destination: {server: "{{.server}}", namespace: store}
`
	base := files{
		config.RepoFile: withSnapshot, "argocd/set.yaml": set,
		snapshotFile: liveCluster + "argoClusters:\n  argocd/edge:\n    server: https://edge.example.test\n" +
			"    labels: {tier: prod}\n    annotations: {token: '${hidden}'}\n",
		"agent/data.yaml": "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n" +
			"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n",
		"agent/pod.yaml": podWithKey("db", "password") +
			"  volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]\n",
	}
	for name, test := range map[string]struct{ old, now, want string }{
		"a new annotation":  {`"agent"`, `"agent/{{.metadata.annotations.zone}}"`, "render-failed warning"},
		"a hidden one":      {`"agent"`, `"agent/{{.metadata.annotations.token}}"`, "not-checked warning"},
		"a new label":       {"tier: prod", "tier: prod, agent: wanted", "destructive-delete warning"},
		"no such parameter": {`"agent"`, `"agent/{{.zone}}"`, "render-failed error"},
		"no such folder":    {`"agent"`, `"agent/{{.metadata.labels.tier}}"`, "render-failed error"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			head := with(base, "argocd/set.yaml", strings.Replace(set, test.old, test.now, 1))
			result := (&reviewCase{base: base}).review(t, head)
			if got := strings.Join(rulesAndSeverities(result), ", "); got != test.want {
				t.Errorf("got %q, want %q\n%s", got, test.want, report.Markdown{}.Summary(result))
			}
		})
	}
}

func TestRenderingNeedsItsSnapshot(t *testing.T) {
	c := &reviewCase{base: with(shopWithSnapshot(), snapshotFile, "{}")}
	root := t.TempDir()
	tree, options := c.tree(t, root, "base", c.base), c.options(t, root)
	options.Config.Clusters = []config.Cluster{{Name: "prod", Snapshot: snapshotFile}}
	if _, err := analysis.Render(t.Context(), tree, options); err == nil ||
		!strings.Contains(err.Error(), "the snapshot `envs/prod.yaml` cannot be used") {
		t.Errorf("got %v", err)
	}
}
