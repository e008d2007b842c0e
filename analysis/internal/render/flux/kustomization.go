package flux

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

func (p planner) kustomization() unit.Plan {
	plan := unit.Plan{
		Kind: unit.KindFluxKustomization, Namespace: p.spec("targetNamespace").Str(),
		Destination: p.destination(), Applier: p.kustomizationApplier(),
	}
	found, stop := p.locate(p.spec("sourceRef"), p.spec("path").Str())
	if stop == nil && !p.spec("components").AllKnown() {
		stop = holdsUnknownVariable("a component's path")
	}
	if stop != nil {
		plan.Spec = unit.Stopping(stop)
		return plan
	}
	overrides := overridesOf(p.spec())
	p.mergeImages(overrides.Images)
	overrides.Namespace = plan.Namespace
	overrides.NamePrefix, overrides.NameSuffix = p.spec("namePrefix").Str(), p.spec("nameSuffix").Str()
	overrides.Components = kustomize.EntriesOf[string](p.spec("components"))
	overrides.IgnoreMissingComponents = p.spec("ignoreMissingComponents").Bool()
	plan.Spec = kustomizationSpec{
		Location: found, Overrides: overrides,
		Variables: p.variables(), Metadata: p.commonMetadata(),
	}
	return plan
}

// firstMergingImages is the first Flux that keeps, of a kustomization's entry for an image, what an owner does not set.
// Earlier ones replace the whole entry.
var firstMergingImages = unit.MinorOf(2, 9)

func (p planner) mergeImages(images []kustomize.Entry[types.Image]) {
	for i := range images {
		if merges, _ := p.world.Installation().Since(firstMergingImages); !merges {
			return
		}
		image := &images[i].Value
		image.NewName = cmp.Or(image.NewName, "*")
		if image.NewTag == "" && image.Digest == "" {
			image.NewTag, image.Digest = "*", "*"
		}
	}
}

// kustomizationSpec is what kustomize-controller does with a Kustomization.
type kustomizationSpec struct {
	Location  location
	Overrides kustomize.Overrides `json:",omitzero"`
	// Variables is nil when nothing is substituted.
	Variables *variables `json:",omitempty"`
	Metadata  commonMetadata
}

func (s kustomizationSpec) build() kustomize.Spec {
	return kustomize.Spec{
		Source: s.Location.Source, Dir: s.Location.Dir, Overrides: s.Overrides,
		Lenient: true, NoCharts: true,
	}
}

// Inputs implements unit.Spec.
func (s kustomizationSpec) Inputs() []unit.Input {
	return append(s.build().Inputs(), s.Location.ignoreFiles()...)
}

// Render implements unit.Spec.
func (s kustomizationSpec) Render(env unit.Env) *unit.Result {
	whole, err := s.Location.open(env)
	if err != nil {
		return unit.Stopped(err)
	}
	files, build := newArtifactFS(whole, s.Location), s.build()
	build.Implied = kustomize.FileIn(files, build.Dir) == ""
	if build.Implied && files.Stat(build.Dir) == tree.Dir {
		if build.Resources, err = scan(files, build.Dir); err != nil {
			return unit.Stopped(err)
		}
	}
	result := build.Render(artifactEnv{env, files})
	if result.Stop != nil && !result.Partial {
		result.Stop = s.explain(result.Stop, files)
		return result
	}
	result.Objects = slices.DeleteFunc(result.Objects, isKustomization)
	if s.Variables != nil {
		if stop := s.Variables.substitute(result); stop != nil {
			return &unit.Result{Stop: stop}
		}
	}
	return s.Metadata.apply(result)
}

// isKustomization reports whether an object is Kustomize's own file, which Flux drops from what a build prints.
func isKustomization(o *object.Object) bool { return o.Is("kustomize.config.k8s.io", "Kustomization") }

// scan lists what Flux takes from a folder with no kustomization: every YAML file under it,
// and as a whole each subfolder that has one.
func scan(files *artifactFS, dir string) (resources []string, err error) {
	var kept, leftOut bool
	err = tree.Walk(files.FS, dir, func(name string, entry tree.Entry) error {
		switch extension := path.Ext(name); {
		case entry.Kind == tree.Dir && kustomize.FileIn(files, name) != "":
			resources, kept = append(resources, "./"+below(name, dir)), true
			return fs.SkipDir
		case entry.Kind != tree.File:
		case files.leavesOut(name):
			leftOut = true
		default:
			kept = true
			// Where git does not show the source, its default list is taken to hold.
			if (extension == ".yaml" || extension == ".yml") && !files.onDefaultList(name) {
				resources = append(resources, "./"+below(name, dir))
			}
		}
		return nil
	})
	if err == nil && leftOut && !kept {
		stop := unit.Failed("the source leaves out all of %s, so Flux does not find that path", dir)
		stop.Field = object.Keys("spec", "path")
		return nil, stop
	}
	return resources, err
}

// isUnlocatedFailure reports whether a stop is a failure that names neither a file nor a field.
func isUnlocatedFailure(stop *unit.Stop) bool {
	return stop.Status == unit.StatusFailed && stop.File == "" && stop.Field == nil
}

// explain adds what Flux's view of the source says about a path that is missing.
func (s kustomizationSpec) explain(stop *unit.Stop, files *artifactFS) *unit.Stop {
	if isUnlocatedFailure(stop) && files.Stat(s.Location.Dir) != tree.Dir {
		stop.Field = object.Keys("spec", "path")
	}
	if stop.Missing == "" {
		files.explain(stop)
		return stop
	}
	if slices.ContainsFunc(s.Location.Elsewhere, func(dir string) bool { return tree.Under(stop.Missing, dir) }) {
		skipped := unit.Skipped("%s comes from another source", stop.Missing)
		skipped.Missing = stop.Missing
		return skipped
	}
	files.explain(stop)
	return stop
}
