package argocd

import (
	"cmp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

func (r *render) kustomize() *unit.Result {
	file := kustomize.FileIn(r.files, r.dir)
	if file == "" {
		return &unit.Result{Stop: r.missingUnderPath("the file", r.dir+"/kustomization.yaml")}
	}
	spec, stop := r.kustomizeSpec()
	if stop = cmp.Or(stop, r.clashWith(file)); stop != nil {
		return &unit.Result{Stop: stop}
	}
	return spec.Render(r.env)
}

// kustomizeInputs lists the components that the Application adds.
func (r *render) kustomizeInputs() []unit.Input {
	if !r.settings.Get(kustomizeTool, "components").Exists() {
		return nil
	}
	spec, _ := r.kustomizeSpec()
	return spec.Inputs()
}

func (r *render) kustomizeSpec() (kustomize.Spec, *unit.Stop) {
	settings := r.settings.Get(kustomizeTool)
	overrides := kustomize.Overrides{
		Namespace:               settings.Get("namespace").Scalar(),
		NamePrefix:              settings.Get("namePrefix").Scalar(),
		NameSuffix:              settings.Get("nameSuffix").Scalar(),
		CommonAnnotations:       settings.Get("commonAnnotations").StringMap(),
		IgnoreMissingComponents: settings.Get("ignoreMissingComponents").Bool(),
	}
	if settings.Get("commonAnnotationsEnvsubst").Bool() {
		overrides.CommonAnnotations = r.expandValues(overrides.CommonAnnotations)
	}
	labels := r.expandValues(settings.Get("commonLabels").StringMap())
	if len(labels) > 0 && settings.Get("labelWithoutSelector").Bool() {
		overrides.Labels = []types.Label{
			{Pairs: labels, IncludeTemplates: settings.Get("labelIncludeTemplates").Bool()},
		}
	} else {
		overrides.CommonLabels = labels
	}
	var stops [4]*unit.Stop
	overrides.Images, stops[0] = entries(r, settings.Get("images"), r.image)
	overrides.Replicas, stops[1] = entries(r, settings.Get("replicas"), replica)
	overrides.Patches, stops[2] = entries(r, settings.Get("patches"), decoded[types.Patch])
	overrides.Components, stops[3] = entries(r, settings.Get("components"), decoded[string])
	return kustomize.Spec{
		Source:            r.source.Location.Source,
		Dir:               r.dir,
		Overrides:         overrides,
		Confined:          r.source.Limits.Confined,
		NoCharts:          r.source.Limits.NoCharts,
		FlagsIn:           whereOptionsAreSet,
		KubernetesVersion: cmp.Or(settings.Get("kubeVersion").Scalar(), r.KubernetesVersion),
		KubernetesAssumed: r.KubernetesAssumed && !settings.Get("kubeVersion").Exists(),
		Helm:              r.Helm,
		APIVersions:       settings.Get("apiVersions").Strings(),
	}, cmp.Or(stops[:]...)
}

// entries reads the items of a list of overrides, each with the field of the Application that holds it.
func entries[T any](r *render, list object.Node, read func(object.Node) (T, error)) ([]kustomize.Entry[T], *unit.Stop) {
	var all []kustomize.Entry[T]
	for _, item := range list.Items() {
		value, err := read(item)
		if err != nil {
			return all, r.blame(unit.Failed("%s: %v", item.Path(), err), item)
		}
		entry := kustomize.Entry[T]{Value: value}
		if layer := r.layerOf(item); layer.File == "" {
			entry.Field = layer.Field
		}
		all = append(all, entry)
	}
	return all, nil
}

func decoded[T any](item object.Node) (value T, err error) {
	err = item.Decode(&value)
	return value, err
}

// image reads an argument of `kustomize edit set image`: "name=other:tag", "name:tag" or "name@digest".
func (r *render) image(item object.Node) (types.Image, error) {
	text := r.expand(item.Str())
	if name, replacement, renamed := strings.Cut(text, "="); renamed {
		to := object.ParseImage(replacement)
		return types.Image{Name: name, NewName: to.Repository, NewTag: to.Tag, Digest: to.Digest}, nil
	}
	to := object.ParseImage(text)
	if to.Tag+to.Digest == "" {
		return types.Image{}, unit.Failed("%q gives the image no other name, tag or digest", text)
	}
	return types.Image{Name: to.Repository, NewTag: to.Tag, Digest: to.Digest}, nil
}

func replica(item object.Node) (types.Replica, error) {
	count, err := strconv.ParseInt(item.Get("count").Scalar(), 10, 64)
	if err != nil {
		return types.Replica{}, unit.Failed("the count is not a whole number")
	}
	return types.Replica{Name: item.Get("name").Scalar(), Count: count}, nil
}

// clashWith finds a common label or annotation that the kustomization has too, which `kustomize edit add` refuses.
func (r *render) clashWith(file string) *unit.Stop {
	// The build reports a file that does not parse.
	content, _ := r.files.ReadFile(file)
	documents, _ := object.Documents(content)
	if len(documents) == 0 {
		return nil
	}
	own, settings := object.WrapJSON(documents[0].JSON), r.settings.Get(kustomizeTool)
	for _, kind := range []string{"Labels", "Annotations"} {
		if settings.Get("forceCommon"+kind).Bool() ||
			(kind == "Labels" && settings.Get("labelWithoutSelector").Bool()) {
			continue
		}
		for key, entry := range settings.Get("common" + kind).Fields() {
			if own.Get("common"+kind, key).Written() {
				return r.blame(unit.Failed(
					"%s has %s among its common%s already, and forceCommon%[3]s is not set",
					file, key, kind,
				), entry)
			}
		}
	}
	return nil
}
