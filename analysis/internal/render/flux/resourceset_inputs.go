package flux

import (
	"cmp"
	"fmt"
	"hash/adler32"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// maxPermutations is the operator's own limit.
const maxPermutations = 10000

// inputSet is what a ResourceSet's templates get from `inputs`.
type inputSet = map[string]any

// provider is a ResourceSet or a ResourceSetInputProvider, with the inputs that it gives.
type provider struct {
	name   string
	inputs []inputSet
}

// providerOf leaves the id of each input unknown, since the operator can derive it from the provider's UID.
func providerOf(o *object.Object, inputs []object.Node) provider {
	p := provider{name: o.Name}
	for _, input := range inputs {
		set := inputSet{"id": unknownValue}
		maps.Copy(set, input.Map())
		set["provider"] = map[string]any{
			"apiVersion": o.APIVersion, "kind": o.Kind, "name": o.Name, "namespace": o.Namespace,
		}
		p.inputs = append(p.inputs, set)
	}
	return p
}

// providers lists the ResourceSet itself, and then what its inputsFrom names.
func (p planner) providers() ([]provider, *unit.Stop) {
	var named []*object.Object
	for _, reference := range p.spec("inputsFrom").Items() {
		matches := p.inputProviders(reference)
		if len(matches) == 0 {
			return nil, unit.Skipped("the provider of its %s is not in the repository", reference.Path()).
				WithRemedy(unit.AddSource)
		}
		named = append(named, matches...)
	}
	slices.SortFunc(named, func(a, b *object.Object) int { return cmp.Compare(a.Name, b.Name) })
	providers := []provider{providerOf(p.owner, p.spec("inputs").Items())}
	for _, o := range slices.CompactFunc(named, func(a, b *object.Object) bool { return a.Name == b.Name }) {
		if kind := o.Get("spec", "type").Str(); kind != "Static" {
			return nil, unit.Skipped("its inputs come from %s, which asks a live service (%s)", o.ID, kind)
		}
		providers = append(providers, providerOf(o, []object.Node{o.Get("spec", "defaultValues")}))
	}
	return providers, nil
}

func (p planner) inputProviders(reference object.Node) []*object.Object {
	var wanted *metav1.LabelSelector
	selector := labels.Nothing()
	if reference.Get("selector").Decode(&wanted) == nil {
		if parsed, err := metav1.LabelSelectorAsSelector(wanted); err == nil {
			selector = parsed
		}
	}
	candidates := slices.Clone(p.world.List(OperatorGroup, "ResourceSetInputProvider"))
	return slices.DeleteFunc(candidates, func(o *object.Object) bool {
		chosen := o.Name == reference.Get("name").Str() || selector.Matches(labels.Set(o.Labels()))
		return !chosen || (o.Namespace != "" && o.Namespace != p.owner.Namespace)
	})
}

var notWord = regexp.MustCompile(`[^a-z0-9]+`)

// joinWords keeps the letters and digits of text, in lower case, with one separator between words.
func joinWords(text, separator string) string {
	return strings.Trim(notWord.ReplaceAllString(strings.ToLower(text), separator), separator)
}

// permute combines one input of each provider in every way, each under its provider's name.
func permute(providers []provider) ([]inputSet, *unit.Stop) {
	sets, ids := []inputSet{{}}, []string{""}
	for _, p := range providers {
		if len(p.inputs) == 0 {
			continue
		}
		if len(sets)*len(p.inputs) > maxPermutations {
			return nil, unit.Failed("its inputs make more than %d permutations", maxPermutations)
		}
		name := joinWords(p.name, "_")
		shorter, shorterIDs := sets, ids
		sets, ids = nil, nil
		for i, before := range shorter {
			for j, input := range p.inputs {
				set, id := maps.Clone(before), fmt.Sprintf("%s/%s=%d", shorterIDs[i], name, j)
				set[name], set["id"] = input, fmt.Sprint(adler32.Checksum([]byte(id[1:])))
				sets, ids = append(sets, set), append(ids, id)
			}
		}
	}
	return sets, nil
}
