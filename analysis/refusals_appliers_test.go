package analysis_test

import (
	"encoding/base64"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

// realApplier is an applier as a repository sets it up, with the commands that apply objects in its way.
type realApplier struct {
	name string
	// owner is the manifest of a unit's owner, and options the rest of its spec.
	owner, options string
	helm           int
	// install sends the base of an update. create and update send head.
	install, create, update string
	// replaces is set for an applier that gets only the table's updates.
	replaces bool
}

const (
	clientApply = "kubectl apply --validate=warn -f templates"
	serverApply = "kubectl apply --validate=warn -f templates --server-side --force-conflicts --field-manager="
	argoApply   = serverApply + "argocd-controller"
	fluxDiff    = "flux diff kustomization test --namespace default --path templates --progress-bar=false " +
		"--kustomization-file owner.yaml --kube-api-qps 1000"
	helmUpgrade = " upgrade --install RELEASE . --qps 1000"
)

var realAppliers = []realApplier{
	{
		name: "client", owner: argoOwner, options: "syncPolicy: {automated: {}}", helm: 4,
		install: clientApply, create: clientApply, update: clientApply,
	},
	{
		name: "server", owner: argoOwner, helm: 4,
		options: "syncPolicy: {automated: {}, syncOptions: [ServerSideApply=true]}",
		install: argoApply, create: argoApply, update: argoApply,
	},
	{
		name: "flux", owner: kustomizationOwner, helm: 4,
		install: serverApply + "kustomize-controller", create: fluxDiff, update: fluxDiff,
	},
	{
		name: "helm3", owner: releaseOwner, helm: 3,
		install: "helm" + helmUpgrade, create: "helm" + helmUpgrade, update: "helm" + helmUpgrade,
	},
	{
		name: "helm4", owner: releaseOwner, options: "upgrade: {serverSideApply: enabled}", helm: 4,
		install: "helm4" + helmUpgrade, create: "helm4" + helmUpgrade, update: "helm4" + helmUpgrade,
	},
	{
		name: "replace", owner: argoOwner, helm: 4, replaces: true,
		options: "syncPolicy: {automated: {}, syncOptions: [Replace=true]}",
		install: "kubectl create -f templates", update: "kubectl replace --validate=warn -f templates",
	},
	{
		name: "force4", owner: releaseOwner, options: "upgrade: {serverSideApply: disabled, force: true}", helm: 4,
		replaces: true, install: "helm4" + helmUpgrade + " --server-side=false",
		update: "helm4" + helmUpgrade + " --server-side=false --force-replace",
	},
}

const (
	argoOwner = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: UNIT, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.test/acme/gitops.git", path: units/UNIT/templates}
  destination: {server: "https://kubernetes.default.svc", namespace: default}
`
	kustomizationOwner = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: UNIT, namespace: default}
spec:
  interval: 10m
  path: ./units/UNIT/templates
  prune: false
  sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
`
	releaseOwner = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: UNIT, namespace: default}
spec:
  interval: 10m
  chart:
    spec:
      chart: ./units/UNIT
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
`
	fluxRoot = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: "https://git.example.test/acme/gitops.git", ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 10m, path: ./clusters/prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
`
	// fluxSetUp is what `flux diff` looks for in the cluster.
	fluxSetUp = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kustomizations.kustomize.toolkit.fluxcd.io}
spec:
  group: kustomize.toolkit.fluxcd.io
  scope: Namespaced
  names: {plural: kustomizations, kind: Kustomization}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: test, namespace: default}
`
	plainChart = "apiVersion: v2\nname: test\nversion: "
)

// addUnit writes a unit that holds a text, with its owner.
func (a realApplier) addUnit(repository files, name, text, version string) {
	repository["clusters/prod/"+name+".yaml"] = strings.ReplaceAll(a.owner, "UNIT", name) + "  " + a.options + "\n"
	repository["units/"+name+"/templates/objects.yaml"] = text
	if a.owner == releaseOwner {
		repository["units/"+name+"/Chart.yaml"] = plainChart + version
	}
}

// goesAlone reports whether a program could stop at an attempt before it has sent the others.
func (one attempt) goesAlone() bool {
	isNoText := func(n object.Node) bool { _, is := n.Value.(string); return !is }
	return (one.row != nil && one.row.repeatsText) ||
		slices.ContainsFunc([]string{"labels", "annotations"}, func(key string) bool {
			n := one.after.Get("metadata", key)
			return n.Written() && (!n.IsMap() || len(n.Find("*")) < len(n.Map()) ||
				slices.ContainsFunc(n.Find("*"), isNoText))
		})
}

// refusals applies the attempts, and returns what the program said of each that it refused, by its name.
func (a realApplier) refusals(t *testing.T, server *kubetest.Server, attempts []attempt) map[string]string {
	// A release is one Secret, which must stay small.
	const mostInABatch = 150
	var alone, creates, updates []attempt
	for _, one := range attempts {
		switch {
		case one.goesAlone():
			alone = append(alone, one)
		case one.before == nil:
			creates = append(creates, one)
		default:
			updates = append(updates, one)
		}
	}
	batches := slices.Collect(slices.Chunk(alone, 1))
	batches = slices.AppendSeq(batches, slices.Chunk(creates, mostInABatch))
	batches = slices.AppendSeq(batches, slices.Chunk(updates, mostInABatch))

	refused, home := map[string]string{}, t.TempDir()
	for _, batch := range batches {
		w := workbench{t, server, home, t.TempDir(), batch}
		output, count := a.send(w), 0
		for _, one := range batch {
			if !a.took(w, one, output) {
				refused[one.name] = regexp.MustCompile(one.name + `.{0,250}`).FindString(complaints(output))
				count++
			}
		}
		if count > 10 && count == len(batch) {
			t.Fatalf("the program took nothing of a batch: %.2000s", output)
		}
	}
	return refused
}

// complaints leaves out the patches that kubectl prints.
func complaints(output string) string {
	return regexp.MustCompile(`(?m)^(\{|Name:|.*error when (applying patch|creating "\S*"):).*?(: |$)`).
		ReplaceAllString(output, "")
}

// send installs the bases of a batch, if it has any, and then applies head. It returns what the program printed.
func (a realApplier) send(w workbench) string {
	command := a.create
	if w.batch[0].before != nil {
		command = a.update
		if output, err := w.run(a.install, func(one attempt) string { return a.baseText(w.t, one) }); err != nil {
			w.t.Fatalf("installing the valid objects: %v: %.2000s", err, output)
		}
		w.bindClaims()
	}
	// Flux passes what a chart prints through Kustomize, and the Helm program does not.
	if row := w.batch[0].row; a.owner == releaseOwner && row != nil && row.repeatsText {
		if output, err := w.run("kustomize build .", headText); err != nil {
			return output
		}
	}
	return w.sendHead(command)
}

// sendHead halves a batch of which flux lists nothing, since one object that does not build stops them all.
func (w workbench) sendHead(command string) string {
	// The program fails if it refuses any one object.
	output, _ := w.run(command, headText)
	if len(w.batch) == 1 || command != fluxDiff || strings.Contains(output, "►") {
		return output
	}
	output = ""
	for half := range slices.Chunk(w.batch, (len(w.batch)+1)/2) {
		output += workbench{w.t, w.server, w.home, w.t.TempDir(), half}.sendHead(command)
	}
	return output
}

func headText(one attempt) string { return one.text }

// baseText is the running object as its applier sent it. Flux moves a Secret's stringData into its data.
func (a realApplier) baseText(t *testing.T, one attempt) string {
	sent, err := one.before.Edited(func(content map[string]any) {
		if root := object.Wrap(content); a.update == fluxDiff && one.before.Kind == "Secret" {
			for key, value := range root.Get("stringData").Fields() {
				root.Get("data").Map()[key] = base64.StdEncoding.EncodeToString([]byte(value.Str()))
			}
			delete(content, "stringData")
		}
	})
	must(t, err)
	return asYAML(t, sent.Content())
}

// took goes by what the server has stored, or for a dry run by the program's list of what it would change.
func (a realApplier) took(w workbench, one attempt, output string) bool {
	if a.update == fluxDiff {
		return regexp.MustCompile(`/` + regexp.QuoteMeta(one.after.Name) + ` (created|drifted)`).MatchString(output)
	}
	stored, err := w.server.Stored(one.after.JSON)
	must(w.t, err)
	return stored != nil && !object.WrapJSON(stored).Get("metadata", "annotations", oldMark).Exists()
}

// workbench runs programs on one batch.
type workbench struct {
	t         *testing.T
	server    *kubetest.Server
	home, dir string
	batch     []attempt
}

// run writes the batch as a chart, whose templates are plain manifests, and runs a command in it.
func (w workbench) run(command string, text func(attempt) string) (string, error) {
	content := files{
		"Chart.yaml":         plainChart + "1.0.0",
		"owner.yaml":         strings.ReplaceAll(kustomizationOwner, "UNIT", "test"),
		"kustomization.yaml": fmt.Sprintf("resources: [templates/%s.yaml]", w.batch[0].name),
	}
	for _, one := range w.batch {
		content["templates/"+one.name+".yaml"] = text(one)
	}
	content.write(w.t, w.dir)
	words := strings.Fields(strings.ReplaceAll(command, "RELEASE", w.batch[0].name))
	program := exec.CommandContext(w.t.Context(), testprogram.Need(w.t, words[0]), words[1:]...)
	program.Dir, program.Env = w.dir, []string{"HOME=" + w.home, "KUBECONFIG=" + w.server.Kubeconfig}
	output, err := program.CombinedOutput()
	return string(output), err
}

// bindClaims does what a controller would. Only a bound claim can grow.
func (w workbench) bindClaims() {
	const bound = `{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": %q},
		"status": {"phase": "Bound", "capacity": {"storage": "5Gi"}}}`
	for _, one := range w.batch {
		if one.before.Kind == "PersistentVolumeClaim" {
			must(w.t, w.server.ApplyStatus(fmt.Appendf(nil, bound, one.name)))
		}
	}
}
