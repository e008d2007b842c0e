package analysis_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
)

// oldFlow is served up to Kubernetes 1.31, and oldBudget up to 1.24.
const (
	oldFlow = "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: FlowSchema\nmetadata: {name: batch}\n" +
		"spec: {priorityLevelConfiguration: {name: workload-low}}\n"
	oldBudget = "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: shop, namespace: shop}\n" +
		"spec: {maxUnavailable: 1}\n"
)

// fluxClusters makes a repository in which each cluster installs the folder apps/NAME, which holds that manifest.
func fluxClusters(manifest string, names ...string) files {
	repository := files{}
	for _, name := range names {
		repository["clusters/"+name+"/apps.yaml"] = "apiVersion: kustomize.toolkit.fluxcd.io/v1\n" +
			"kind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n" +
			"spec: {interval: 1m, prune: true, path: ./apps/" + name +
			", sourceRef: {kind: GitRepository, name: flux-system}}\n"
		repository["apps/"+name+"/all.yaml"] = manifest
	}
	return repository
}

func eksctl(name, version string) string {
	return "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata:\n  name: " + name + "\n  version: " + version
}

func configured(version string) string {
	return "clusters:\n  - name: prod\n    paths: [clusters/prod]\n    kubernetesVersion: " + version + "\n"
}

// threads lists the findings above a note, each as its rule, its severity, its place and the related files.
func threads(result *report.Report) (lines []string) {
	for _, f := range result.Findings {
		line := fmt.Sprintf("%s %s %s:%d", f.Rule, f.Severity, f.Location.Path, f.Location.StartLine)
		for _, related := range f.Related {
			line += " " + related.Path
		}
		if f.Severity != report.Note {
			lines = append(lines, line)
		}
	}
	return lines
}

func wantThreads(t *testing.T, base, head files, want ...string) *report.Report {
	t.Helper()
	result := (&reviewCase{base: base}).review(t, head)
	if got := threads(result); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	return result
}

func TestEachFileThatRaisesTheVersion(t *testing.T) {
	const plan = "apiVersion: upgrade.cattle.io/v1\nkind: Plan\nmetadata: {name: server}\nspec:\n"
	for file, text := range map[string]string{
		".leadline.yaml": configured(`"1.NN"`),
		".leadline.yml":  "\ufeff" + strings.ReplaceAll(configured("v1.NN.2"), "\n", "\r\n"),
		"infra/eks.yaml": "---\n# empty\n---\n" + eksctl("acme", "1.NN") + "\naddons:\n  - version: 1.40\n",
		"infra/eks.json": `{"apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig",` + "\n" +
			`"metadata": {"version": "1.NN"}}`,
		"talos/talconfig.yaml": "clusterName: home\ntalosVersion: v1.9.0\nkubernetesVersion: v1.NN.1\n",
		"talos/talenv.yml":     "pinned: &v v1.NN.1\nkubernetesVersion: *v\n",
		"talos/cp.yaml": "version: v1alpha1\nmachine: {kubelet: {image: 'kubelet:v1.31.0'}}\ncluster:\n  apiServer:\n" +
			"    image: registry.k8s.io/kube-apiserver:v1.NN.0\n",
		"machines/template.yaml": "kind: Cluster\nname: live\ntalos: {version: v1.40.0}\nkubernetes:\n" +
			"  version: v1.NN.1\n---\nkind: Cluster\nname: of-another-tool\nkubernetes: {version: v1.33.0}\n" +
			"---\nkind: Workers\nmachines: []\n",
		"upgrades/tuppr.yaml": "apiVersion: tuppr.home-operations.com/v1alpha1\nkind: KubernetesUpgrade\n" +
			"metadata: {name: kubernetes}\nspec:\n  kubernetes:\n    version: v1.NN.0\n",
		"upgrades/k3s.yaml": strings.Replace(plan, "server", "agent", 1) + "  version: v1.31.3+k3s1\n---\n" +
			plan + "  version: v1.NN.3+k3s1\n",
		"upgrades/rke2.yaml": plan + "  channel: https://update.rke2.io/v1-release/channels/v1.NN\n",
		"k3d.yaml": "apiVersion: k3d.io/v1alpha5\nkind: Simple\nmetadata: {name: prod}\n" +
			"image: rancher/k3s:v1.NN.5-k3s1\n",
		"fleet/topology.yaml": "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: prod}\n" +
			"spec:\n  topology:\n    version: v1.NN.0\n",
		"fleet/kubeadm.yaml": "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: prod}\n" +
			"spec: {controlPlaneRef: {name: masters}}\n---\napiVersion: controlplane.cluster.x-k8s.io/v1beta1\n" +
			"kind: KubeadmControlPlane\nmetadata: {name: masters}\nspec:\n  version: v1.NN.0\n",
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			at := func(minor string) files {
				repository := fluxClusters(oldFlow+"---\n"+oldBudget, "prod")
				return with(repository, file, strings.Replace(text, "NN", minor, 1))
			}
			before, _, _ := strings.Cut(text, "NN")
			line := strings.Count(before, "\n") + 1
			want := fmt.Sprintf("api-removed error %s:%d apps/prod/all.yaml", file, line)
			harmful, harmless := wantThreads(t, at("31"), at("32"), want), wantThreads(t, at("30"), at("31"))
			if got := harmful.Findings[0].Message; strings.Contains(got, "PodDisruptionBudget") {
				t.Errorf("the old fault is reported: %s", got)
			}
			if harmful.Coverage[0].Status != "checked" || len(harmless.Gaps()) > 0 {
				t.Errorf("the coverage is %+v, and %+v", harmful.Coverage, harmless.Coverage)
			}
		})
	}
}

func TestARaiseReachesOnlyItsOwnCluster(t *testing.T) {
	const harm = "api-removed error infra/a.yaml:5 apps/staging/all.yaml"
	both := fluxClusters(oldFlow, "prod", "staging")
	raise := func(base files, name string, want ...string) {
		t.Helper()
		at := func(version string) files { return with(base, "infra/a.yaml", eksctl(name, version)) }
		wantThreads(t, at("1.31"), at("1.32"), want...)
	}
	raise(both, "staging", harm)
	raise(with(both, "infra/b.yaml", eksctl("prod", "1.31")), "staging", harm)
	// A name that is only alike makes the version a guess.
	raise(with(both, "infra/b.yaml", eksctl("acme-prod", "1.31")), "acme-staging",
		strings.Replace(harm, "error", "warning", 1))

	// The cluster that holds a Cluster API file is not the one that the file makes.
	workload := func(version string) files {
		return with(both, "clusters/prod/workload.yaml", "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\n"+
			"metadata: {name: staging, namespace: fleet}\nspec: {topology: {version: "+version+"}}\n")
	}
	wantThreads(t, workload("v1.31.0"), workload("v1.32.0"),
		"api-removed error clusters/prod/workload.yaml:4 apps/staging/all.yaml")
}

func TestOneRaiseInSeveralFilesIsOneFindingBesideTheChangesOwn(t *testing.T) {
	at := func(version string) files {
		repository := fluxClusters(oldFlow, "prod")
		repository["apps/prod/more.yaml"] = strings.Replace(oldFlow, "batch", "more", 1)
		repository["talos/prod/talconfig.yaml"] = "kubernetesVersion: v" + version + ".0\n"
		return with(with(repository, "infra/eks.yaml", eksctl("prod", version)), ".leadline.yaml", configured(version))
	}
	result := wantThreads(t, at("1.31"), with(at("1.32"), "apps/prod/new.yaml", oldBudget),
		"api-removed error apps/prod/new.yaml:1",
		"api-removed error infra/eks.yaml:5 apps/prod/all.yaml apps/prod/more.yaml")
	if slices.ContainsFunc(result.Coverage, func(file report.Coverage) bool { return file.Status != "checked" }) {
		t.Errorf("the coverage is %+v", result.Coverage)
	}

	// A configuration that is left behind does not hide the raise.
	stale := func(version string) files { return with(at(version), ".leadline.yaml", configured("1.31")) }
	wantThreads(t, stale("1.31"), stale("1.32"),
		"api-removed error infra/eks.yaml:5 apps/prod/all.yaml apps/prod/more.yaml")
}

func TestAPatchReleaseAndAnotherPlanReachNothing(t *testing.T) {
	for _, texts := range [][]string{
		{"talos/talenv.yaml", "kubernetesVersion: v1.31.1\n", "kubernetesVersion: v1.31.2\n"},
		{"archive/eks.yaml", eksctl("prod", "1.31"), eksctl("prod", "1.32")},
		{
			"os/plan.yaml",
			"apiVersion: upgrade.cattle.io/v1\nkind: Plan\nmetadata: {name: os}\nspec: {version: v1.31.0}\n",
			"apiVersion: upgrade.cattle.io/v1\nkind: Plan\nmetadata: {name: os}\nspec: {version: v1.32.0}\n",
		},
	} {
		repository := fluxClusters(oldFlow, "prod")
		result := wantThreads(t, with(repository, texts[0], texts[1]), with(repository, texts[0], texts[2]))
		if slices.ContainsFunc(result.Units, func(u report.Unit) bool { return u.Cluster == "prod" }) {
			t.Errorf("%s reaches %+v", texts[0], result.Units)
		}
	}
}

func TestEditingTheVersionEscapesNoFinding(t *testing.T) {
	const file, added = "infra/eks.yaml", "api-removed error apps/prod/new.yaml:1"
	empty := fluxClusters("apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n", "prod")
	inFile, inConfig := with(empty, file, eksctl("acme", "1.32")), with(empty, ".leadline.yaml", configured("1.32"))
	for name, edit := range map[string]struct {
		base, head files
		manifest   string
	}{
		"lowered in a file":      {inFile, with(empty, file, eksctl("acme", "1.31")), oldFlow},
		"its file removed":       {inFile, empty, oldFlow},
		"made a guess":           {inFile, with(inFile, "infra/other.yaml", eksctl("other", "1.33")), oldFlow},
		"overruled by a file":    {inFile, with(inFile, "infra/own.yaml", eksctl("prod", "1.31")), oldFlow},
		"overruled by a setting": {inFile, with(inFile, ".leadline.yaml", configured("1.31")), oldFlow},
		"lowered in the setting": {inConfig, with(empty, ".leadline.yaml", configured("1.31")), oldFlow},
		"the setting removed":    {inConfig, empty, oldFlow},
		"an old one in a file":   {empty, with(empty, file, eksctl("prod", "1.24")), oldBudget},
		"an old one as setting":  {empty, with(empty, ".leadline.yaml", configured("1.24")), oldBudget},
		"raised, the rule off": {
			inConfig, with(empty, ".leadline.yaml", configured("1.33")+"rules: {api-removed: 'off'}\n"), oldFlow,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantThreads(t, edit.base, with(edit.head, "apps/prod/new.yaml", edit.manifest), added)
		})
	}
}

func TestANewlyStatedVersionCounts(t *testing.T) {
	base := fluxClusters(oldFlow+"---\n"+oldBudget, "prod")
	stating := func(version string) files {
		return with(base, ".leadline.yaml", strings.Replace(configured(version), "name: prod", "name: live", 1))
	}
	wantThreads(t, base, stating("1.31"))
	wantThreads(t, base, stating("1.33"), "api-removed error .leadline.yaml:4 apps/prod/all.yaml")
	own := (&reviewCase{base: base}).review(t, stating("1.33"), func(o *analysis.Options) { o.OwnConfig = true })
	if len(own.Units) > 0 {
		t.Errorf("with a configuration of the caller's, the file reaches %+v", own.Units)
	}

	// A new cluster has its own version, however new the others are.
	base = with(fluxClusters("", "staging"), "talos/talenv.yaml", "kubernetesVersion: v1.33.0\n")
	head := with(base, "clusters/prod/eks.yaml", eksctl("prod", "1.31"))
	maps.Copy(head, fluxClusters(oldFlow, "prod"))
	wantThreads(t, base, head, "api-removed warning apps/prod/all.yaml:1")
}

func TestAskingAboutAVersion(t *testing.T) {
	unknown := with(fluxClusters(oldFlow, "prod"), "lone/budget.yaml", oldBudget)
	known := with(fluxClusters(oldFlow+"---\n"+oldBudget, "prod"), ".leadline.yaml", configured("1.30"))
	const flow, budget = "api-removed error apps/prod/all.yaml:1", "api-removed error lone/budget.yaml:1"
	for _, test := range []struct {
		repository files
		version    string
		want       []string
	}{
		{known, "1.31", nil},
		{known, "v1.32.1", []string{flow}},
		{unknown, "1.24", []string{flow}},
		{unknown, "1.31", []string{budget}},
		{unknown, "1.36", []string{flow, budget}},
	} {
		result := (&reviewCase{base: test.repository}).review(t, test.repository, func(o *analysis.Options) {
			o.KubeVersion = test.version
		})
		if got := threads(result); !slices.Equal(got, test.want) {
			t.Errorf("at %s: got %q\nwant %q", test.version, got, test.want)
		}
	}
}

func TestAnAssumedVersionBlocksOnlyOnWhatEveryReleaseRefuses(t *testing.T) {
	base := fluxClusters("", "prod")
	wantThreads(t, base, with(with(base, "apps/prod/flow.yaml", oldFlow), "apps/prod/budget.yaml", oldBudget),
		"api-removed error apps/prod/budget.yaml:1", "api-removed warning apps/prod/flow.yaml:1")
}

func TestAnAssumedVersionDoesNotBlockOnANewerPodSecurityCheck(t *testing.T) {
	const namespace = "apiVersion: v1\nkind: Namespace\n" +
		"metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}\n"
	// The check of a probe's host came in 1.34.
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: shop, namespace: shop}\n" +
		"spec: {containers: [{name: shop, image: 'shop:1.0.0', " +
		"livenessProbe: {tcpSocket: {host: db, port: 80}}}]}\n"
	assumed := fluxClusters(namespace, "prod")
	for severity, base := range map[string]files{
		"warning": assumed, "error": with(assumed, ".leadline.yaml", configured("1.34")),
	} {
		result := (&reviewCase{base: base}).review(t, with(base, "apps/prod/pod.yaml", pod))
		if got := threads(result); len(got) != 1 || !strings.HasPrefix(got[0], "pod-security "+severity) {
			t.Errorf("got %q, want one %s", got, severity)
		}
	}
}

func TestARaiseMeetsAFieldThatWasDropped(t *testing.T) {
	// The field source was there up to 1.30, and Flux drops it. The typo beside it is an old fault.
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: shop, namespace: shop}\nspec:\n" +
		"  containers: [{name: shop, image: 'shop:1.0.0', imagePullPolicy: always}]\n" +
		"  resourceClaims: [{name: gpu, source: {resourceClaimName: gpu}}]\n"
	at := func(version string) files {
		return with(fluxClusters(pod, "prod"), ".leadline.yaml", configured(version))
	}
	wantThreads(t, at("1.29"), at("1.30"))
	result := wantThreads(t, at("1.30"), at("1.31"), "schema-invalid warning .leadline.yaml:4 apps/prod/all.yaml")
	if message := result.Findings[0].Message; !strings.Contains(message, "only until Kubernetes 1.30") ||
		strings.Contains(message, "imagePullPolicy") {
		t.Errorf("the message is: %s", message)
	}
}

func TestAVersionBeyondTheSchemasGivesAtMostAWarning(t *testing.T) {
	base := with(fluxClusters("", "prod"), ".leadline.yaml", configured("1.60"))
	for _, manifest := range []string{
		"apiVersion: apps/v2\nkind: Deployment\nmetadata: {name: shop, namespace: shop}\n",
		"apiVersion: apps/v1\nkind: Fleet\nmetadata: {name: shop, namespace: shop}\n",
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop, namespace: shop}\nencoding: utf8\n",
		"apiVersion: resource.k8s.io/v1beta2\nkind: DeviceClass\nmetadata: {name: gpu}\nspec: {}\n",
	} {
		result := (&reviewCase{base: base}).review(t, with(base, "apps/prod/new.yaml", manifest))
		if result.Verdict != report.Pass {
			t.Errorf("%s gives %+v", manifest, result.Findings)
		}
	}
	wantThreads(t, base, with(base, "apps/prod/new.yaml", oldFlow), "api-removed error apps/prod/new.yaml:1")

	// A change cannot excuse its own typo in that way.
	const typo = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop, namespace: shop}\ndatta: {a: b}\n"
	wantThreads(t, with(base, ".leadline.yaml", configured("1.36")), with(base, "apps/prod/new.yaml", typo),
		"schema-invalid error apps/prod/new.yaml:4")
}
