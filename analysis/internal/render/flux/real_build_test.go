package flux

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/sourceignore"
	"golang.org/x/tools/txtar"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/deploy/testprogram"
)

// The fewest Kustomizations that must be compared: those that both build, and those that both refuse.
const fewestBuilt, fewestRefused = 58, 18

func (f realFlux) compareBuilds(t *testing.T) {
	counts := map[string]int{}
	compare := func(name string, w *world, owner *object.Object) {
		t.Run(name, func(t *testing.T) { counts[f.compareBuild(t, w, owner)]++ })
	}
	archives := map[string]string{"overrides": overridden("targetNamespace: web, nameSuffix: -a")}
	for name, fixture := range kustomizationFixtures() {
		archives[name] = fixture.archive
	}
	for name, fixture := range substitutions() {
		archives["substitution "+name] = fixture.archive()
	}
	for name, archive := range archives {
		w := newWorld(t, archive)
		compare(name, w, w.owner())
	}
	for name, w := range caseWorlds(t) {
		for _, owner := range w.List(KustomizeGroup, "Kustomization") {
			compare(name+" "+owner.Name, w, owner)
		}
	}
	t.Logf("%#v", counts)
	if counts["built"] < fewestBuilt || counts["refused"] < fewestRefused {
		t.Errorf("too few Kustomizations were compared: %#v", counts)
	}
}

// caseWorlds makes a cluster of all the manifests on each side of each of the project's Flux cases.
func caseWorlds(t *testing.T) map[string]*world {
	cases, err := filepath.Glob("../../../testdata/cases/flux/*.txtar")
	testprogram.Must(t, err)
	worlds := map[string]*world{}
	for _, file := range cases {
		archive, err := txtar.ParseFile(file)
		testprogram.Must(t, err)
		files := map[string][]byte{}
		for _, side := range []string{"base", "head"} {
			for _, member := range archive.Files {
				if name, found := strings.CutPrefix(member.Name, side+"/"); found {
					files[name] = member.Data
				}
			}
			w := &world{}
			w.env.Tree = tree.FromMap(files)
			for _, name := range w.env.Tree.Paths() {
				// Not every file is a manifest.
				objects, _ := object.Decode(files[name], object.Origin{Path: name})
				for _, o := range objects {
					w.objects = append(w.objects, o.Placed("root", "prod", bootstrapName))
				}
			}
			worlds[filepath.Base(file)+" "+side] = w
		}
	}
	return worlds
}

// leftOut says why flux cannot be asked about a Kustomization, or is empty.
func leftOut(w *world, owner *object.Object, ours *unit.Result) string {
	spec, planned := Controller{}.Plan(w, owner).Spec.(kustomizationSpec)
	switch {
	case ours.Status() == unit.StatusSkipped:
		return "its files are out of reach"
	case !planned || len(spec.Location.Copied) > 0:
		return "only a controller makes its artifact"
	case spec.Location.Unseen && strings.Contains(strings.Join(w.env.Tree.Paths(), " "), ".png"):
		return "its source's ignore rules are not known"
	case owner.Get("spec", "postBuild", "substituteStrategy").Exists():
		return "this flux does not have one of its fields"
	case spec.Variables != nil && (spec.Variables.Open || object.HasPlaceholder(fmt.Sprint(spec.Variables.Values))):
		return "it has variables that are secret or not in git"
	}
	return ""
}

// liveOwner must be on the server before flux reads anything there. The file takes the place of its spec.
const liveOwner = `{"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": {"name": %q},
"spec": {"interval": "1m", "prune": true, "sourceRef": {"kind": "GitRepository", "name": "main"}}}`

// compareBuild returns "built", "refused", or why there is nothing to compare.
func (f realFlux) compareBuild(t *testing.T, w *world, owner *object.Object) string {
	w.flux = f.version
	ours := w.renderOwner(t, owner)
	if reason := leftOut(w, owner, ours); reason != "" {
		return reason
	}
	source := planner{w, owner}.findSource(referenced(owner.Get("spec", "sourceRef")))
	root := writeArtifact(t, w.env.Tree, source.Get("spec", "ignore").Str())
	file := filepath.Join(t.TempDir(), "owner.yaml")
	testprogram.Must(t, os.WriteFile(file, inDefault(t, owner), 0o600))
	args := []string{
		"build", "kustomization", owner.Name, "--namespace=default", "--kustomization-file=" + file,
		"--path=" + filepath.Join(root, path.Clean("/"+owner.Get("spec", "path").Str())), "--strict-substitute",
	}
	items := owner.Get("spec", "postBuild", "substituteFrom").Items()
	for _, item := range items {
		settings := w.Find(object.ID{Kind: "ConfigMap", Namespace: owner.Namespace, Name: item.Get("name").Str()})
		testprogram.Must(t, f.server.Apply(inDefault(t, settings)))
	}
	if len(items) == 0 {
		args = append(args, "--dry-run")
	} else {
		testprogram.Must(t, f.server.Apply(fmt.Appendf(nil, liveOwner, owner.Name)))
	}
	output, refusal := f.run(t, args...)
	if weRefuse := ours.Stop != nil || len(ours.Variables) > 0; weRefuse || refusal != "" {
		if weRefuse != (refusal != "") {
			t.Errorf("we give %q with the faults %v, and flux gives %s%s",
				outcome(ours), ours.Variables, output, refusal)
		}
		return "refused"
	}
	theirs, err := object.Decode(output, object.Origin{})
	testprogram.Must(t, err)
	equal(t, withoutMarks(ours.Objects), withoutMarks(theirs))
	return "built"
}

// writeArtifact writes the files that source-controller would pack, as its library of ignore rules chooses them.
func writeArtifact(t *testing.T, files *tree.Tree, ignore string) string {
	whole, packed := t.TempDir(), t.TempDir()
	write := func(root, name string) {
		testprogram.Must(t, os.MkdirAll(filepath.Join(root, path.Dir(name)), 0o700))
		testprogram.Must(t, os.WriteFile(filepath.Join(root, name), files.Content(name), 0o600))
	}
	for _, name := range files.Paths() {
		write(whole, name)
	}
	rules, err := sourceignore.LoadIgnorePatterns(whole, nil)
	testprogram.Must(t, err)
	if rules = append(rules, sourceignore.ReadPatterns(strings.NewReader(ignore), nil)...); len(rules) == 0 {
		rules = sourceignore.DefaultPatterns(nil)
	}
	matcher := sourceignore.NewMatcher(append(sourceignore.VCSPatterns(nil), rules...))
	for _, name := range files.Paths() {
		// The command would apply an ignore file once more, in a way that the controller does not.
		if !matcher.Match(strings.Split(name, "/"), false) && path.Base(name) != sourceignore.IgnoreFile {
			write(packed, name)
		}
	}
	return packed
}

// withoutMarks gives objects as sorted JSON, without what Flux adds for itself: two labels that name the
// Kustomization, and an annotation of origin where a kustomization lists no resources.
func withoutMarks(objects []*object.Object) (texts []string) {
	marks := map[string][]string{
		"labels":      {KustomizeGroup + "/name", KustomizeGroup + "/namespace"},
		"annotations": {"config.kubernetes.io/origin"},
	}
	for _, o := range objects {
		content := object.WrapJSON(o.JSON)
		for field, keys := range marks {
			pairs := content.Get("metadata", field).Map()
			maps.DeleteFunc(pairs, func(key string, _ any) bool { return slices.Contains(keys, key) })
			if len(pairs) == 0 {
				delete(content.Get("metadata").Map(), field)
			}
		}
		texts = append(texts, string(content.JSON()))
	}
	slices.Sort(texts)
	return texts
}
