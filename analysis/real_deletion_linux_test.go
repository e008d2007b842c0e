package analysis_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

// deletion is a change to one costly object, or to its owner. In its texts, NAME stands for a name of its own.
type deletion struct {
	name string
	// before and after are the object. Head lacks it if after is empty.
	before, after string
	// ownerBefore and ownerAfter are further lines of the owner's spec.
	ownerBefore, ownerAfter string
	deleted                 bool
}

func claimOf(class, annotations string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim,
metadata: {name: NAME, namespace: default, annotations: {%s}},
spec: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, annotations, class)
}

func definitionOf(annotations string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
metadata: {name: things.NAME.example.test, annotations: {%s}},
spec: {group: NAME.example.test, scope: Namespaced, names: {kind: Thing, plural: things},
versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, annotations)
}

// marker changes on each side, so that there is always something to apply.
func marker(side string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, namespace: default}, data: {side: " + side + "}}"
}

// named gives the files with the row's name in their paths and texts, and without the empty ones.
func (d deletion) named(given files) files {
	named := files{}
	for name, text := range given {
		if text != "" {
			named[strings.ReplaceAll(name, "NAME", d.name)] = strings.ReplaceAll(text, "NAME", d.name) + "\n"
		}
	}
	return named
}

// judge holds the review and the row to what happened in the cluster, and returns the verdict.
func (d deletion) judge(t *testing.T, base, head files, deleted bool) report.Verdict {
	t.Helper()
	c := &reviewCase{base: d.named(base), remote: files{}}
	result := c.review(t, d.named(head))
	blocked := slices.ContainsFunc(result.Findings, func(finding report.Finding) bool {
		return finding.Rule == "destructive-delete" && finding.Severity != "note"
	})
	if deleted != d.deleted || blocked != deleted {
		t.Errorf("%s: deleted is %t, the row says %t, and the review %t", d.name, deleted, d.deleted, blocked)
	}
	return result.Verdict
}

// realCluster runs real programs against an API server.
type realCluster struct {
	*kubetest.Server
	home string
}

func (c realCluster) try(t *testing.T, dir, input, program string, args ...string) (string, error) {
	t.Helper()
	command := exec.CommandContext(t.Context(), testprogram.Need(t, program), args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.home, "KUBECONFIG=" + c.Kubeconfig}
	command.Dir, command.Stdin = dir, strings.NewReader(input)
	output, err := command.CombinedOutput()
	return string(output), err
}

func (c realCluster) run(t *testing.T, dir, input, program string, args ...string) string {
	t.Helper()
	output, err := c.try(t, dir, input, program, args...)
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return output
}

// living gives, by the name of its row, the identity of each claim and CRD that is not being deleted.
// No controller runs that would finish a deletion.
func (c realCluster) living(t *testing.T) map[string]string {
	t.Helper()
	identities := map[string]string{}
	listed := c.run(t, "", "", "kubectl", "get", "pvc,crd", "--output=json")
	for _, metadata := range object.WrapJSON([]byte(listed)).Find("items[].metadata") {
		name := strings.TrimSuffix(strings.TrimPrefix(metadata.Get("name").Str(), "things."), ".example.test")
		if !metadata.Get("deletionTimestamp").Exists() {
			identities[name] = metadata.Get("uid").Str()
		}
	}
	return identities
}

// since returns whether a row's object has been deleted after its identity was taken.
func (c realCluster) since(t *testing.T, before map[string]string) func(deletion) bool {
	t.Helper()
	after := c.living(t)
	return func(d deletion) bool {
		if before[d.name] == "" {
			t.Fatalf("%s was never made", d.name)
		}
		return after[d.name] != before[d.name]
	}
}

// TestRealProgramsDeleteWhatTheReviewSays makes each change in a cluster, and sees whether the object survives it.
func TestRealProgramsDeleteWhatTheReviewSays(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs no code of ours that the cases do not")
	}
	for _, program := range strings.Fields("kube-apiserver etcd kubectl helm helm4 argocd redis-server") {
		testprogram.Need(t, program)
	}
	t.Parallel()
	if !testprogram.Isolated(t) {
		return
	}
	cluster := realCluster{kubetest.Start(t), t.TempDir()}
	t.Run("force", func(t *testing.T) { forceDeletes(t, cluster) })
	t.Run("Helm 3", func(t *testing.T) { helmDeletes(t, cluster, "helm") })
	t.Run("Helm 4", func(t *testing.T) { helmDeletes(t, cluster, "helm4") })
	t.Run("Argo CD", func(t *testing.T) { argoCDDeletes(t, cluster) })
}

const selfSync = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: default}
spec: {interval: 1m, url: "https://git.example.test/acme/gitops.git", ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: default}
spec:
  interval: 1m
  prune: true
  path: ./clusters/prod
  sourceRef: {kind: GitRepository, name: flux-system}
`

// forceDeletes stands kubectl in for Flux, whose program applies no Kustomization. Both delete on the answer Invalid.
func forceDeletes(t *testing.T, cluster realCluster) {
	const force = "  force: true"
	standard := claimOf("standard", "")
	for _, d := range []deletion{
		{"forced-class", standard, claimOf("fast", ""), force, force, true},
		{"forced-invalid", standard, claimOf("standard", "not a key: x"), force, force, true},
		{"forced-valid", standard, claimOf("standard", "team: shop"), force, force, false},
		{"unforced-class", standard, claimOf("fast", ""), "", "", false},
	} {
		base := files{"clusters/prod/sync.yaml": selfSync + d.ownerBefore, "clusters/prod/claim.yaml": d.before}
		head := files{"clusters/prod/sync.yaml": selfSync + d.ownerAfter, "clusters/prod/claim.yaml": d.after}
		// A claim's finalizer would make kubectl wait for a controller.
		cluster.run(t, "", d.named(base)["clusters/prod/claim.yaml"], "kubectl", "apply", "--filename=-")
		cluster.run(t, "", "", "kubectl", "patch", "pvc", d.name, "--patch={\"metadata\":{\"finalizers\":null}}")
		before := cluster.living(t)
		// Most of these fail. What counts is what is left.
		output, _ := cluster.try(t, "", d.named(head)["clusters/prod/claim.yaml"],
			"kubectl", "apply", "--filename=-", fmt.Sprint("--force=", d.ownerAfter == force))
		t.Log(strings.SplitN(output, "\n", 2)[0])
		d.judge(t, base, head, cluster.since(t, before)(d))
	}
}

const helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: NAME, namespace: default}
spec:
  interval: 1m
  chart:
    spec: {chart: chart, reconcileStrategy: Revision, sourceRef: {kind: GitRepository, name: flux-system}}
`

// helmDeletes does with Helm what helm-controller does: it uninstalls for a new release name, and else upgrades.
func helmDeletes(t *testing.T, cluster realCluster, helm string) {
	const renamed, keep, inCRDs = "  releaseName: other", "helm.sh/resource-policy: keep", "# crds\n"
	standard, kept := claimOf("standard", ""), claimOf("standard", keep)
	rows := []deletion{
		{"renamed", standard, standard, "", renamed, true},
		{"renamed-kept", kept, kept, "", renamed, false},
		{"renamed-template", definitionOf(""), definitionOf(""), "", renamed, true},
		{"renamed-crds", inCRDs + definitionOf(""), inCRDs + definitionOf(""), "", renamed, false},
		{"to-crds", definitionOf(""), inCRDs + definitionOf(""), "", "", true},
		{"to-hook", standard, claimOf("standard", "helm.sh/hook: pre-install"), "", "", true},
		{"kept-to-hook", kept, claimOf("standard", keep+", helm.sh/hook: pre-install"), "", "", false},
		{"upgraded", standard, standard, "", "", false},
	}
	repository := func(side, costly, owner string) files {
		folder := map[bool]string{true: "crds", false: "templates"}[strings.HasPrefix(costly, inCRDs)]
		return files{
			"clusters/prod/sync.yaml": selfSync, "clusters/prod/release.yaml": helmRelease + owner,
			"chart/Chart.yaml":            "{apiVersion: v2, name: chart, version: 1.0.0}",
			"chart/templates/marker.yaml": marker(side), "chart/" + folder + "/costly.yaml": costly,
		}
	}
	run := func(d deletion, content files, args ...string) {
		dir := t.TempDir()
		d.named(content).write(t, dir)
		cluster.run(t, filepath.Join(dir, "chart"), "", helm, args...)
	}
	for i := range rows {
		d := &rows[i]
		d.name = helm + "-" + d.name
		run(*d, repository("base", d.before, d.ownerBefore), "install", d.name, ".")
	}
	before := cluster.living(t)
	for _, d := range rows {
		args := map[bool][]string{true: {"uninstall", d.name}, false: {"upgrade", d.name, "."}}[d.ownerAfter == renamed]
		run(d, repository("head", d.after, d.ownerAfter), args...)
	}
	deleted := cluster.since(t, before)
	for _, d := range rows {
		d.judge(t, repository("base", d.before, d.ownerBefore), repository("head", d.after, d.ownerAfter), deleted(d))
	}
}
