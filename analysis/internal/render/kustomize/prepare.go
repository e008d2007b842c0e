package kustomize

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// maxKustomizations ends an endless chain of bases, such as a folder that is linked to itself gives.
const maxKustomizations = 2000

// prepare resolves all that a kustomization names. namespace is what the kustomizations above it set.
func (b *build) prepare(k *kustomization, namespace string) error {
	b.kustomizations = append(b.kustomizations, k)
	b.byDir[k.dir] = k
	k.dropped, k.targets, k.inflated = map[item]bool{}, map[item]string{}, map[int]item{}
	k.Resources = slices.Clone(k.Resources)
	p := &preparation{build: b, k: k, namespace: cmp.Or(k.Namespace, namespace)}

	each(p, "resources", k.Resources, p.resource)
	each(p, "components", k.Components, p.component)
	each(p, "helmCharts", k.HelmCharts, p.chart)
	each(p, "configMapGenerator", k.ConfigMapGenerator, func(args *types.ConfigMapArgs) error {
		return p.generator(&args.GeneratorArgs)
	})
	each(p, "secretGenerator", k.SecretGenerator, func(args *types.SecretArgs) error {
		return p.generator(&args.GeneratorArgs)
	})
	each(p, "patches", k.Patches, p.patch)
	each(p, "patchesJson6902", k.PatchesJson6902, p.patch)
	each(p, "patchesStrategicMerge", k.PatchesStrategicMerge, p.mergePatch)
	each(p, "replacements", k.Replacements, func(field *types.ReplacementField) error {
		return p.yamlFile(&field.Path)
	})
	each(p, "configurations", k.Configurations, p.yamlFile)
	each(p, "crds", k.Crds, p.yamlFile)
	each(p, "generators", k.Generators, p.plugins)
	each(p, "transformers", k.Transformers, p.plugins)
	each(p, "validators", k.Validators, p.plugins)
	if schema, custom := k.OpenAPI["path"]; custom {
		delete(k.OpenAPI, "path")
		each(p, "openapi", []string{schema}, func(name *string) (err error) {
			if err = p.yamlFile(name); err == nil {
				k.OpenAPI["path"] = *name
			}
			return err
		})
	}
	k.prepared = true
	return p.err
}

// preparation is the work on one kustomization. It ends at the first error.
type preparation struct {
	*build
	k *kustomization
	// namespace is what k, or a kustomization above it, sets.
	namespace string
	// at is the item that is being rewritten.
	at  item
	err error
}

// each rewrites the items of a list, and drops those that are out of reach.
func each[T any](p *preparation, list string, items []T, rewrite func(*T) error) {
	for i := 0; i < len(items) && p.err == nil; i++ {
		p.at = item{list, i}
		err := rewrite(&items[i])
		if err == nil {
			continue
		}
		if stop := p.k.fault(p.at, err); stop.Status == unit.StatusSkipped {
			p.k.dropped[p.at] = true
			p.unreachable = cmp.Or(p.unreachable, stop)
		} else {
			p.err = stop
		}
	}
}

// find opens what an item names. What exists in the source wins over an address, as in Kustomize.
func (p *preparation) find(reference string) (location, error) {
	local := p.k.dir.join(reference)
	address, isRemote := parseRemote(reference)
	switch {
	case reference == "":
		return location{}, unit.Failed("an entry of %s in %s is empty", p.at.list, p.k)
	case !isRemote, !isDownload(reference) && local.stat() != tree.Missing:
		return local, nil
	}
	return p.open(address)
}

func (p *preparation) open(address remote) (location, error) {
	if object.HasPlaceholder(address.source.URL + address.source.Ref) {
		return location{}, unit.Skipped("the address %s holds a variable", address.source)
	}
	source, err := p.view.mount(p.env, address.source)
	return location{source, address.path}, err
}

// read returns a file that an item names by its path or its HTTP address.
func (p *preparation) read(reference string) (file location, content []byte, err error) {
	file = p.k.dir.join(reference)
	if isDownload(reference) {
		if file, err = p.open(download(reference)); err != nil {
			return file, nil, err
		}
	}
	content, err = p.readFile(file)
	return file, content, err
}

func (p *preparation) readFile(file location) ([]byte, error) {
	if file.stat() != tree.File {
		return nil, file.missing("file")
	}
	if err := p.mayLoad(file); err != nil {
		return nil, err
	}
	if file.source.Local() {
		p.k.targets[p.at] = file.path
	}
	return file.files.ReadFile(file.path)
}

func (p *preparation) resource(reference *string) error {
	target, err := p.find(*reference)
	if err != nil {
		return err
	}
	if target.stat() == tree.Dir {
		*reference = target.from(p.k.dir)
		return p.enter(target, types.KustomizationKind)
	}
	if target.stat() == tree.Missing && path.Ext(target.path) == "" {
		return target.missing("folder")
	}
	content, err := p.readFile(target)
	if err != nil {
		return err
	}
	if err := p.addManifest(target, content); err != nil {
		return err
	}
	*reference = p.view.serve(target, p.k.dir, p.markFile(p.k, target, content))
	return nil
}

// addManifest checks that a file of YAML is safe to give to the library, and lists it among the manifests.
func (p *preparation) addManifest(file location, content []byte) error {
	if stop := unit.Withheld(file.String(), content); stop != nil {
		return stop
	}
	if err := object.CheckBounds(content); err != nil {
		return unit.StopInFile(file.source, file.String(), err)
	}
	p.manifests = append(p.manifests, file)
	return nil
}

func (p *preparation) component(reference *string) error {
	target, err := p.find(*reference)
	if err != nil {
		return err
	}
	if target.stat() != tree.Dir {
		return target.missing("folder")
	}
	*reference = target.from(p.k.dir)
	return p.enter(target, types.ComponentKind)
}

// enter prepares the kustomization of a base or component, once.
func (p *preparation) enter(dir location, kind string) (err error) {
	child := p.byDir[dir]
	switch {
	case child != nil && !child.prepared:
		return unit.Failed("%s uses %s, which closes a cycle", p.k, dir)
	case child != nil:
	case len(p.kustomizations) >= maxKustomizations:
		return unit.Errored("the build uses more than %d kustomizations", maxKustomizations)
	default:
		if child, err = readKustomization(dir, false); err != nil {
			return err
		}
		if err := p.prepare(child, p.namespace); err != nil {
			return err
		}
	}
	if child.Kind != kind {
		return unit.Failed("%s is a %s, and cannot be listed under %s", dir, child.Kind, p.at.list)
	}
	p.k.documents = append(p.k.documents, child.documents...)
	return nil
}

// yamlFile rewrites a reference to a file of YAML. An empty one names nothing.
func (p *preparation) yamlFile(reference *string) error {
	if *reference == "" {
		return nil
	}
	file, content, err := p.read(*reference)
	if err != nil {
		return err
	}
	if err := p.addManifest(file, content); err != nil {
		return err
	}
	p.k.patchTexts = append(p.k.patchTexts, content)
	*reference = p.view.serve(file, p.k.dir, cleanText(content))
	return nil
}

func (p *preparation) patch(patch *types.Patch) error {
	return cmp.Or(object.CheckBounds([]byte(patch.Patch)), p.yamlFile(&patch.Path))
}

// mergePatch rewrites an item of patchesStrategicMerge, which is a patch or the path of one.
func (p *preparation) mergePatch(patch *types.PatchStrategicMerge) error {
	if isInline(string(*patch)) {
		return object.CheckBounds([]byte(*patch))
	}
	return p.yamlFile((*string)(patch))
}

// isInline tells YAML from the path or address of a file.
func isInline(entry string) bool {
	return !isDownload(entry) && (strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{"))
}

func (p *preparation) generator(args *types.GeneratorArgs) error {
	for i, source := range args.FileSources {
		key, reference, named := strings.Cut(source, "=")
		if !named {
			key, reference = path.Base(source), source
		}
		file, content, err := p.read(reference)
		if err != nil {
			return p.faultInGenerator("files", i, err)
		}
		// The served name must not hold the "=" that ends the key.
		served := p.k.dir.join(path.Base(strings.ReplaceAll(file.path, "=", "")))
		args.FileSources[i] = key + "=" + p.view.serve(served, p.k.dir, content)
	}
	for i, reference := range args.EnvSources {
		file, content, err := p.read(reference)
		if err != nil {
			return p.faultInGenerator("envs", i, err)
		}
		if stop := unit.Withheld(file.String(), content); stop != nil {
			return stop
		}
		args.EnvSources[i] = p.view.serve(file, p.k.dir, content)
	}
	p.markGenerator(args)
	return nil
}

func (p *preparation) faultInGenerator(list string, i int, err error) error {
	field := p.k.written(p.at).Child(list).Join(object.Step{Item: true, Index: i})
	return p.k.faultAt(p.k.line(field), unit.StopFor(err))
}
