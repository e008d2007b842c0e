package analysis_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

const deployer = "https://other.example.test/config.git"

// deployedChart is a case whose chart renames a key, with only the given files in the repository that deploys it.
func deployedChart(t *testing.T, other files) *reviewCase {
	c := loadCase(t, "testdata/cases/layouts/deployed-by-argocd.txtar")
	c.other = other
	return c
}

func applicationOf(name, path string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: "` + name + `", namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: shop}
  source:
    repoURL: https://git.example.test/acme/gitops.git
    path: "` + path + `"
    helm: {valuesObject: {db: {host: canary-host}}}
`
}

func deployedBy(entries ...config.Deployer) func(*analysis.Options) {
	return func(options *analysis.Options) { options.Config.DeployedBy = entries }
}

func wantGap(t *testing.T, result *report.Report, verdict report.Verdict, reason string) {
	t.Helper()
	gaps := result.Gaps()
	if result.Verdict != verdict || len(gaps) != 2 || !strings.Contains(inEveryFormat(t, result), reason) {
		t.Errorf("want %s and two gaps for %q, got %s with %+v", verdict, reason, result.Verdict, result.Coverage)
	}
}

func TestOwnersThatCannotBeSeenLeaveAGap(t *testing.T) {
	t.Parallel()
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTeapot)
	}))
	defer down.Close()
	outage := func(options *analysis.Options) {
		options.Sources, options.Config.DeployedBy = config.Sources{}, []config.Deployer{{URL: down.URL + "/a/b"}}
	}
	c := deployedChart(t, files{"config/shop.yaml": applicationOf("shop", "chart")})

	wantGap(t, c.review(t, c.head, outage), report.Errored, "418")
	if code := c.review(t, with(c.base, "main.go", "package main\n"), outage); code.Verdict != report.Pass {
		t.Errorf("a change that nothing can deploy is %s during an outage", code.Verdict)
	}
	wantGap(t, c.review(t, c.head, deployedBy(config.Deployer{URL: deployer, Branch: "gone"})),
		report.Pass, "Correct its entry")
	wantGap(t, c.review(t, c.head, func(options *analysis.Options) { options.Origins = nil }), report.Pass, "`self`")

	c.other["config/shop.yaml"] += "\tbroken: [\n"
	wantGap(t, c.review(t, c.head), report.Pass, "not all of its owners are known")
}

func TestADeployerThatDoesNotUseThisRepositoryIsNamed(t *testing.T) {
	t.Parallel()
	c := deployedChart(t, files{
		"config/shop.yaml":      applicationOf("shop", "chart") + "    targetRevision: v1.0.0\n",
		"config/.leadline.yaml": "clusterz: []\n",
	})
	result := c.review(t, c.head)
	notes := strings.Join(result.Notes, "\n")
	if len(result.Units) != 1 || result.Units[0].Kind != report.KindHelm || len(result.Gaps()) > 0 ||
		!strings.Contains(notes, "nothing in it follows") || !strings.Contains(notes, "is not valid") {
		t.Errorf("units %+v, notes %q", result.Units, notes)
	}
}

func TestTwoDeployersCanHaveOwnersOfOneName(t *testing.T) {
	t.Parallel()
	shop := applicationOf("shop", "chart")
	c := deployedChart(t, files{"config/shop.yaml": shop, "second/shop.yaml": shop})
	result := c.review(t, c.head,
		deployedBy(config.Deployer{URL: deployer}, config.Deployer{URL: "https://other.example.test/second.git"}))
	if len(result.Changes) != 2 || len(result.Findings) != 1 || len(result.Findings[0].Units) != 2 {
		t.Errorf("changes %+v, findings %+v", result.Changes, result.Findings)
	}
}

func TestADeployersGeneratorFindsANewFolderHere(t *testing.T) {
	t.Parallel()
	c := deployedChart(t, files{"config/set.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: all, namespace: argocd}
spec:
  generators:
    - git: {repoURL: "https://git.example.test/acme/gitops.git", revision: main, directories: [{path: "apps/*"}]}
  template:
    metadata: {name: "{{path.basename}}"}
    spec:
      project: default
      destination: {name: prod, namespace: "{{path.basename}}"}
      source: {repoURL: "https://git.example.test/acme/gitops.git", path: "{{path}}"}
`})
	result := c.review(t, with(c.base, "apps/web/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"))
	inItsNamespace := func(change report.Change) bool {
		return change.Cluster == "prod" && change.Object.Kind == "ConfigMap" && change.Object.Namespace == "web"
	}
	if !slices.ContainsFunc(result.Changes, inItsNamespace) || len(result.Gaps()) > 0 {
		t.Errorf("changes %+v, coverage %+v", result.Changes, result.Coverage)
	}
}

func TestADeployersStandInClustersComeFromTheValuesOfEitherRepository(t *testing.T) {
	t.Parallel()
	const production = "db: {host: db.prod.example.test}\n"
	for _, holder := range []string{"https://git.example.test/acme/gitops.git", deployer} {
		c := deployedChart(t, files{"config/set.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shop, namespace: argocd}
spec:
  generators: [{clusters: {}}]
  template:
    metadata: {name: "shop-{{name}}"}
    spec:
      project: default
      destination: {server: "{{server}}", namespace: shop}
      sources:
        - repoURL: https://git.example.test/acme/gitops.git
          path: chart
          helm: {valueFiles: ["$values/tiers/{{metadata.labels.tier}}.yaml"]}
        - {repoURL: "` + holder + `", ref: values}
`})
		if holder == deployer {
			c.other["config/tiers/prod.yaml"] = production
		} else {
			c.base["tiers/prod.yaml"], c.head["tiers/prod.yaml"] = production, production
		}
		result := c.review(t, c.head)
		if f := result.Findings; len(f) != 1 || f[0].Rule != "values-unknown-key" || len(f[0].Units) != 1 {
			t.Errorf("with values in %s: findings %+v, units %+v", holder, f, result.Units)
		}
		wantGap(t, result, report.Pass, "stand-in")
	}
}

func TestAProblemThatLiesWhollyInADeployerIsShownAtItsEntry(t *testing.T) {
	t.Parallel()
	c := loadCase(t, "testdata/cases/layouts/deployed-by-overlays.txtar")
	c.other = files{
		"config/.leadline.yaml": `clusters: [{name: live, paths: [prod], kubernetesVersion: "1.31"}]`,
		"config/prod/kustomization.yaml": "resources:\n  - flow.yaml\n" +
			"  - https://git.example.test/acme/gitops//base?ref=main\n",
		"config/prod/flow.yaml": "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: FlowSchema\n" +
			"metadata: {name: a}\nspec: {priorityLevelConfiguration: {name: a}}\n",
	}
	result := c.review(t, c.base, func(options *analysis.Options) { options.KubeVersion = "1.33" })
	if f := result.Findings; len(f) != 1 || f[0].Rule != "api-removed" || f[0].Location.Path != config.RepoFile ||
		!slices.Equal(f[0].Clusters, []string{"live"}) {
		t.Errorf("findings %+v", f)
	}
}

func TestAVariableThatADeployerDoesNotDefineIsAnError(t *testing.T) {
	t.Parallel()
	c := loadCase(t, "testdata/cases/layouts/deployed-by-flux.txtar")
	const settings = "config/clusters/prod/settings.yaml"
	c.other[settings] = strings.Replace(c.other[settings], "DOMAIN", "ZONE", 1)
	result := c.review(t, with(c.base, "deploy/web.yaml", c.head["deploy/web.yaml"]))
	if f := result.Findings; len(f) != 1 || f[0].Rule != "substitution-undefined" || f[0].Severity != report.Error ||
		f[0].Location.Path != "deploy/web.yaml" || len(f[0].Related) > 0 {
		t.Errorf("findings %+v", f)
	}
}

func TestRemovingAChartThatADeployerInstallsFailsHere(t *testing.T) {
	t.Parallel()
	c := deployedChart(t, files{"config/shop.yaml": applicationOf("shop", "chart")})
	head := files{}
	for name, text := range c.base {
		head[strings.Replace(name, "chart/", "charts/shop/", 1)] = text
	}
	result := c.review(t, head)
	if len(result.Findings) != 1 || result.Findings[0].Rule != "render-failed" ||
		!strings.HasPrefix(result.Findings[0].Location.Path, "chart") {
		t.Errorf("findings %+v", result.Findings)
	}
}

func TestAPublishedReviewShowsADeployerOnlyIfItIsGranted(t *testing.T) {
	t.Parallel()
	const repository = "git.example.test/acme/gitops"
	c := deployedChart(t, files{
		"config/canary-path.yaml": applicationOf("canary-name", "chart"),
		"config/base/a.yaml":      "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: canary-base}\n",
	})
	// The change also asks for the repository by itself, under another spelling.
	head := maps.Clone(c.head)
	head["peek/kustomization.yaml"] = "resources:\n  - git@other.example.test:Config.git//base/a.yaml\n" +
		"  - https://other.example.test/config//base/a.yaml\n"
	cache := t.TempDir()
	review := func(url, glob string) string {
		return inEveryFormat(t, c.review(t, head, func(options *analysis.Options) {
			options.Published, options.Repository, options.CacheDir = true, repository, cache
			options.Sources.Credentials = []config.Credential{{URL: url, Repositories: []string{glob}}}
		}))
	}
	if shown := review("https://other.example.test/config", "*/acme/*"); !strings.Contains(shown, "canary-host") {
		t.Errorf("a granted repository is not shown:\n%s", shown)
	}
	for url, glob := range map[string]string{"https://other.example.test": "**", deployer: "*/other/*"} {
		shown := review(url, glob)
		if strings.Contains(shown, "canary") || !strings.Contains(shown, "`repositories: ["+repository+"]`") {
			t.Errorf("with a credential for %s and %s:\n%s", url, glob, shown)
		}
	}
}

func TestADeployerThatAnyoneReadsNeedsNoGrant(t *testing.T) {
	t.Parallel()
	served := t.TempDir()
	files{"config/shop.yaml": applicationOf("shop", "chart")}.writeRepositories(t, served)
	must(t, exec.Command("git", "--git-dir", filepath.Join(served, "config.git"), "update-server-info").Run())
	var private atomic.Bool
	forge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if private.Load() {
			http.NotFound(w, r)
			return
		}
		http.FileServer(http.Dir(served)).ServeHTTP(w, r)
	}))
	defer forge.Close()
	c, cache := deployedChart(t, nil), t.TempDir()
	published := func(options *analysis.Options) {
		options.Published, options.Forge, options.Sources, options.CacheDir = true, forge.URL, config.Sources{}, cache
		options.Config.DeployedBy = []config.Deployer{{URL: forge.URL + "/config.git"}}
	}
	if shown := inEveryFormat(t, c.review(t, c.head, published)); !strings.Contains(shown, "canary-host") {
		t.Errorf("a public repository is not shown:\n%s", shown)
	}
	// It is in the cache now.
	private.Store(true)
	wantGap(t, c.review(t, c.head, published), report.Pass, "is withheld")
}

func TestAnUngrantedDeployerIsNoWayPastTheGuard(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	internal := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer internal.Close()
	c, address := deployedChart(t, nil), internal.URL+"/acme/config"
	for reason, sources := range map[string]config.Sources{
		// The operator's allowHosts does not make it public, and a grant does not lift the guard.
		"is withheld":  {Guard: true, AllowHosts: []string{"127.0.0.1"}},
		"`allowHosts`": {Guard: true, Credentials: []config.Credential{{URL: address, Repositories: []string{"**"}}}},
	} {
		wantGap(t, c.review(t, c.head, deployedBy(config.Deployer{URL: address}), func(options *analysis.Options) {
			options.Published, options.Sources = true, sources
		}), report.Pass, reason)
	}
	if requests.Load() > 0 {
		t.Errorf("the internal server got %d requests", requests.Load())
	}
}
