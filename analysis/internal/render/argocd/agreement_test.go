package argocd

import (
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
)

var update = flag.Bool("update", false, "record Argo CD's answers again")

const (
	recording    = "answers.yaml"
	servedValues = "a: downloaded\n"
)

// answers holds the objects of each owner that is not refused.
type answers map[string][]map[string]any

func isRefused(owner *object.Object) bool { return strings.HasPrefix(owner.Name, "refused") }

func TestRendersWhatArgoCDWasRecordedToRender(t *testing.T) {
	recorded, w := recordedAnswers(t), fixtureWorld(t)
	for _, owner := range owners(t) {
		t.Run(owner.Name, func(t *testing.T) {
			result, want := w.render(t, owner), unit.StatusRendered
			if isRefused(owner) {
				want = unit.StatusFailed
			}
			if result.Status() != want {
				t.Fatalf("status %s (%v), want %s", result.Status(), result.Stop, want)
			}
			var objects []map[string]any
			for _, o := range result.Objects {
				objects = append(objects, essentials(t, o.JSON))
			}
			if difference := gocmp.Diff(recorded[owner.Name], sorted(objects)); difference != "" {
				t.Errorf("-Argo CD +ours:\n%s", difference)
			}
		})
	}
}

func TestRecordingIsWhatArgoCDRenders(t *testing.T) {
	argo, live := startArgoCD(t), answers{}
	for _, owner := range owners(t) {
		objects, refusal := argo.render(t, owner)
		if isRefused(owner) != (refusal != "") {
			t.Errorf("%s: Argo CD gives %d objects and the refusal %q", owner.Name, len(objects), refusal)
		}
		if refusal != "" {
			t.Logf("%s: %s", owner.Name, refusal)
			continue
		}
		live[owner.Name] = sorted(objects)
	}
	if *update {
		var text strings.Builder
		text.WriteString("# What Argo CD renders for owners.yaml. Written by `go test -run TestRecording -update`.\n")
		for _, owner := range slices.DeleteFunc(owners(t), isRefused) {
			text.WriteString(owner.Name + ":\n")
			for _, o := range live[owner.Name] {
				text.WriteString("  - " + string(must(json.Marshal(o))(t)) + "\n")
			}
		}
		must(0, os.WriteFile("testdata/"+recording, []byte(text.String()), 0o600))(t)
	}
	if difference := gocmp.Diff(recordedAnswers(t), live); difference != "" {
		t.Errorf("-recorded +live:\n%s", difference)
	}
}

func recordedAnswers(t *testing.T) answers {
	var recorded answers
	must(0, yaml.Unmarshal([]byte(testdata(t, recording)), &recorded))(t)
	return recorded
}

// owners reads owners.yaml, and adds what all of them have in common.
func owners(t *testing.T) []*object.Object {
	var all []*object.Object
	for _, document := range must(object.Documents([]byte(testdata(t, "owners.yaml"))))(t) {
		owner := object.WrapJSON(document.JSON)
		owner.Map()["apiVersion"], owner.Get("metadata").Map()["namespace"] = "argoproj.io/v1alpha1", "argocd"
		spec := owner.Get("spec").Map()
		if template := owner.Get("spec", "template"); template.Exists() {
			spec = map[string]any{"source": map[string]any{"repoURL": ownURL, "path": "plain"}}
			maps.Copy(spec, template.Get("spec").Map())
			template.Map()["spec"] = spec
		}
		spec["project"] = "default"
		spec["destination"] = map[string]any{"server": "https://kubernetes.default.svc", "namespace": "shop"}
		all = append(all, must(object.New(owner.Map(), object.Origin{}))(t))
	}
	return all
}

func fixtureWorld(t *testing.T) world {
	files := unittest.Tree(testdata(t, "repository.txtar"))
	other, chart := tree.FromMap(filesUnder(t, files, "other/")), tree.FromMap(filesUnder(t, files, "charts/echo/"))
	values := tree.FromMap(map[string][]byte{unit.DownloadName: []byte(servedValues)})
	remote := map[unit.Source]*tree.Tree{
		{Kind: unit.SelfAt, Ref: oldTag}:                                 files,
		{Kind: unit.Git, URL: otherURL}:                                  other,
		{Kind: unit.Chart, URL: chartsURL, Name: "echo", Range: "1.2.0"}: chart,
		{Kind: unit.Download, URL: chartsURL + "/values.yaml"}:           values,
	}
	return world{
		objects: decode(t, testdata(t, "clusters.yaml")), Env: unittest.Env{Tree: files, Remote: remote},
		settings: settingsOf(unittest.Tree("-- argo.yaml --\n" + testdata(t, "installation.yaml"))),
	}
}

func filesUnder(t *testing.T, files *tree.Tree, prefix string) map[string][]byte {
	under := map[string][]byte{}
	for _, name := range files.Paths() {
		if rest, found := strings.CutPrefix(name, prefix); found {
			under[rest] = must(files.ReadFile(name))(t)
		}
	}
	return under
}

// essentials drops Argo CD's tracking annotation, and what its API writes differently for an Application.
func essentials(t *testing.T, encoded []byte) map[string]any {
	var content map[string]any
	must(0, json.Unmarshal(encoded, &content))(t)
	metadata := object.Wrap(content).Get("metadata")
	delete(metadata.Get("annotations").Map(), AnnotationPrefix+"tracking-id")
	if len(metadata.Get("annotations").Map()) == 0 {
		delete(metadata.Map(), "annotations")
	}
	if object.Wrap(content).Get("spec", "destination").Exists() {
		return map[string]any{"metadata": content["metadata"], "spec": content["spec"]}
	}
	return content
}

func sorted(objects []map[string]any) []map[string]any {
	slices.SortFunc(objects, func(a, b map[string]any) int {
		return cmp.Compare(string(object.Wrap(a).JSON()), string(object.Wrap(b).JSON()))
	})
	return objects
}
