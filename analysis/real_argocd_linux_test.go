package analysis_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

const (
	gitOpsURL   = "https://git.example.test/acme/gitops.git"
	application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: NAME, namespace: argocd}
spec:
  project: default
  source: {repoURL: "` + gitOpsURL + `", path: NAME}
  destination: {name: in-cluster, namespace: default}
  syncPolicy: `
)

func argoCDRows() []deletion {
	const prunes, leaves = "{automated: {prune: true}}", "{automated: {}}"
	with := func(class, options string) string {
		return claimOf(class, `argocd.argoproj.io/sync-options: "`+options+`"`)
	}
	policy := func(options string) string { return "{automated: {prune: true}, syncOptions: [" + options + "]}" }
	const both, forcedServerSide = "Force=true,Replace=true", "Force=true,ServerSideApply=true"
	standard, fast := claimOf("standard", ""), claimOf("fast", "")
	return []deletion{
		{"force-and-replace", standard, with("standard", both), leaves, leaves, true},
		{"force-alone", with("standard", "Force=true"), with("fast", "Force=true"), leaves, leaves, true},
		{"force-server-side", standard, with("standard", forcedServerSide), leaves, leaves, false},
		{"force-of-the-application", standard, fast, policy(both), policy(both), false},
		{"replace-joins-force", with("standard", "Force=true"), with("standard", "Force=true"),
			prunes, policy("Replace=true"), true},
		{"definition-forced", definitionOf(""), definitionOf(`argocd.argoproj.io/sync-options: "` + both + `"`),
			leaves, leaves, false},
		{"hook", standard, claimOf("standard", "helm.sh/hook: pre-install"), leaves, leaves, true},
		{"test-hook", standard, claimOf("standard", "helm.sh/hook: test"), prunes, prunes, true},
		{"pruned", standard, "", prunes, prunes, true},
		{"prune-turned-on", standard, "", leaves, prunes, true},
		{"not-pruned", standard, "", leaves, leaves, false},
		{"protected", with("standard", "Prune=false"), "", prunes, prunes, false},
		{"definition-removed", definitionOf(""), "", prunes, prunes, false},
	}
}

// argoCDDeletes has Argo CD's own controller sync base and then head.
func argoCDDeletes(t *testing.T, cluster realCluster) {
	rows, repository := argoCDRows(), t.TempDir()
	base := func(d deletion) files {
		return files{"apps/NAME.yaml": application + d.ownerBefore, "NAME/a.yml": marker("a"), "NAME/b.yml": d.before}
	}
	head := func(d deletion) files {
		return files{"apps/NAME.yaml": application + d.ownerAfter, "NAME/a.yml": marker("b"), "NAME/b.yml": d.after}
	}
	git := func(args ...string) string {
		identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
		return strings.TrimSpace(cluster.run(t, repository, "", "git", append(identity, args...)...))
	}
	// merge commits a side, applies its Applications as a parent would, and returns the commit.
	merge := func(side func(deletion) files) string {
		var owners []string
		for _, d := range rows {
			must(t, os.RemoveAll(filepath.Join(repository, d.name)))
			d.named(side(d)).write(t, repository)
			owners = append(owners, d.named(side(d))["apps/"+d.name+".yaml"])
		}
		git("add", "--all")
		git("commit", "--message=merge")
		commit := git("rev-parse", "HEAD")
		// With the commit in each Application, its new settings and the new objects arrive together.
		local := strings.NewReplacer(`"`+gitOpsURL+`"`, `"file://`+repository+`", targetRevision: "`+commit+`"`)
		cluster.run(t, "", local.Replace(strings.Join(owners, "---\n")), "kubectl", "apply", "--filename=-")
		return commit
	}
	git("init", "--initial-branch=main")
	log := startArgoCDController(t, cluster)

	awaitSyncs(t, cluster, log, rows, merge(base), nil)
	before := cluster.living(t)
	commit := merge(head)
	// A sync that has deleted a claim waits for it to go, which takes a controller.
	failed := awaitSyncs(t, cluster, log, rows, commit, before)
	deleted := cluster.since(t, before)
	for _, d := range rows {
		verdict := d.judge(t, base(d), head(d), deleted(d))
		// Whether a deletion blocks depends on what still uses the object.
		if !deleted(d) && (verdict == "fail") != (failed[d.name] != "") {
			t.Errorf("%s: the verdict is %s, and the sync's failure is %q", d.name, verdict, failed[d.name])
		}
	}
}

// awaitSyncs waits until each row's sync of a commit has ended, has failed once, or has deleted the object
// that was there before. It returns the messages of those that failed.
func awaitSyncs(
	t *testing.T, c realCluster, log string, rows []deletion, commit string, before map[string]string,
) map[string]string {
	t.Helper()
	waiting, failed := map[string]deletion{}, map[string]string{}
	for _, d := range rows {
		waiting[d.name] = d
	}
	for deadline := time.Now().Add(5 * time.Minute); len(waiting) > 0; time.Sleep(2 * time.Second) {
		deleted := func(deletion) bool { return false }
		if before != nil {
			deleted = c.since(t, before)
		}
		listed := c.run(t, "", "", "kubectl", "get", "applications", "--namespace=argocd", "--output=json")
		for _, item := range object.WrapJSON([]byte(listed)).Get("items").Items() {
			name, state := item.Get("metadata", "name").Str(), item.Get("status", "operationState")
			d, awaited := waiting[name]
			if !awaited || state.Get("operation", "sync", "revision").Str() != commit {
				continue
			}
			if state.Get("retryCount").Exists() {
				failed[name] = state.Get("message").Str()
			}
			if state.Get("phase").Str() == "Succeeded" || failed[name] != "" || deleted(d) {
				delete(waiting, name)
			}
		}
		if time.Now().After(deadline) {
			written, err := os.ReadFile(log)
			must(t, err)
			last := written[max(0, len(written)-4096):]
			t.Fatalf("Argo CD did not sync %v:\n%s", slices.Sorted(maps.Keys(waiting)), last)
		}
	}
	return failed
}

// startArgoCDController runs the application controller and what it needs, and returns its log file.
func startArgoCDController(t *testing.T, cluster realCluster) string {
	installation, err := os.ReadFile("internal/render/argocd/testdata/installation.yaml")
	must(t, err)
	objects, err := object.Decode(installation, object.Origin{})
	must(t, err)
	for _, o := range objects {
		if o.Kind != "ApplicationSet" {
			must(t, cluster.Apply(o.JSON))
		}
	}
	must(t, cluster.Apply([]byte(`{"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject",
		"metadata": {"name": "default", "namespace": "argocd"},
		"spec": {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}],
			"clusterResourceWhitelist": [{"group": "*", "kind": "*"}]}}`)))
	// Argo CD's API server would make this key.
	must(t, cluster.Apply([]byte(`{"apiVersion": "v1", "kind": "Secret", "stringData": {"server.secretkey": "test"},
		"metadata": {"name": "argocd-secret", "namespace": "argocd",
			"labels": {"app.kubernetes.io/part-of": "argocd"}}}`)))

	argocd, dir, ports := testprogram.Need(t, "argocd"), t.TempDir(), kubetest.FreePorts(t, 4)
	environment := func(server string) []string {
		return []string{
			"ARGOCD_BINARY_NAME=" + server, "PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir,
			"ARGOCD_GPG_ENABLED=false", "ARGOCD_PLUGINSOCKFILEPATH=" + dir,
			"ARGOCD_FAKE_IN_CLUSTER=true", "KUBECONFIG=" + cluster.Kubeconfig,
		}
	}
	redis := "--redis=127.0.0.1:" + ports[0]
	kubetest.Run(t, nil, testprogram.Need(t, "redis-server"),
		"--bind", "127.0.0.1", "--port", ports[0], "--save", "", "--dir", dir)
	kubetest.Run(t, environment("argocd-repo-server"), argocd, redis, "--loglevel=warn", "--disable-tls",
		"--address=127.0.0.1", "--port="+ports[1], "--metrics-address=127.0.0.1", "--metrics-port="+ports[2])
	log, _ := kubetest.Run(t, environment("argocd-application-controller"), argocd, redis, "--loglevel=warn",
		"--namespace=argocd", "--repo-server=127.0.0.1:"+ports[1], "--repo-server-plaintext",
		"--metrics-port="+ports[3], "--operation-processors=20", "--app-resync=30", "--app-resync-jitter=0")
	return log
}
