package kustomize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// Overrides are the edits that Argo CD or Flux makes to a folder's kustomization before it builds it.
type Overrides struct {
	// Namespace, NamePrefix and NameSuffix replace the kustomization's own.
	Namespace  string `json:",omitempty"`
	NamePrefix string `json:",omitempty"`
	NameSuffix string `json:",omitempty"`
	// Images and Replicas replace the entry of the same name, or are added.
	Images   []Entry[types.Image]   `json:",omitempty"`
	Replicas []Entry[types.Replica] `json:",omitempty"`
	// Labels, Patches and Components come after the kustomization's own.
	Labels     []types.Label        `json:",omitempty"`
	Patches    []Entry[types.Patch] `json:",omitempty"`
	Components []Entry[string]      `json:",omitempty"`
	// CommonLabels and CommonAnnotations are laid over the kustomization's own.
	CommonLabels      map[string]string `json:",omitempty"`
	CommonAnnotations map[string]string `json:",omitempty"`
	// IgnoreMissingComponents leaves out the Components whose folder does not exist.
	IgnoreMissingComponents bool `json:",omitempty"`
}

// Entry is an item of an override, with the field of the owner that holds it.
type Entry[T any] struct {
	Value T
	Field object.Path `json:",omitempty"`
}

// EntriesOf decodes the items of a list in an owner, such as spec.patches. It leaves out those of another shape.
func EntriesOf[T any](list object.Node) []Entry[T] {
	var entries []Entry[T]
	for _, item := range list.Items() {
		entry := Entry[T]{Field: item.Path()}
		if item.Decode(&entry.Value) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

// edit changes the kustomization, and returns notes on what it left out.
func (o Overrides) edit(k *kustomization) (notes []string) {
	k.overridden = map[item]object.Path{}
	k.Namespace = cmp.Or(o.Namespace, k.Namespace)
	k.NamePrefix = cmp.Or(o.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(o.NameSuffix, k.NameSuffix)
	k.Labels = append(k.Labels, o.Labels...)
	k.CommonLabels = overlaid(k.CommonLabels, o.CommonLabels)
	k.CommonAnnotations = overlaid(k.CommonAnnotations, o.CommonAnnotations)
	for _, image := range o.Images {
		i := slices.IndexFunc(k.Images, func(own types.Image) bool { return own.Name == image.Value.Name })
		if i >= 0 {
			image.Value = keepingStarred(image.Value, k.Images[i])
		} else {
			image.Value = keepingStarred(image.Value, types.Image{})
		}
		put(k, "images", &k.Images, i, image)
	}
	for _, replica := range o.Replicas {
		i := slices.IndexFunc(k.Replicas, func(own types.Replica) bool { return own.Name == replica.Value.Name })
		put(k, "replicas", &k.Replicas, i, replica)
	}
	for _, patch := range o.Patches {
		put(k, "patches", &k.Patches, -1, patch)
	}
	for _, component := range o.Components {
		_, remote := parseRemote(component.Value)
		switch {
		case o.IgnoreMissingComponents && !remote && k.dir.join(component.Value).stat() == tree.Missing:
			notes = append(notes, fmt.Sprintf("The component %s does not exist and is left out.", component.Value))
		case !slices.Contains(k.Components, component.Value):
			put(k, "components", &k.Components, -1, component)
		}
	}
	return notes
}

// put replaces item i of a list, or adds one if i is negative.
func put[T any](k *kustomization, key string, list *[]T, i int, entry Entry[T]) {
	if i < 0 {
		i = len(*list)
		*list = append(*list, entry.Value)
	}
	(*list)[i] = entry.Value
	k.overridden[item{key, i}] = entry.Field
}

// keepingStarred reads "*" as `kustomize edit set image` does: keep what the kustomization has.
func keepingStarred(image, own types.Image) types.Image {
	keep := func(wanted *string, old string) {
		if *wanted == "*" {
			*wanted = old
		}
	}
	keep(&image.NewName, own.NewName)
	keep(&image.NewTag, own.NewTag)
	keep(&image.Digest, own.Digest)
	return image
}

func overlaid(under, over map[string]string) map[string]string {
	if len(over) == 0 {
		return under
	}
	merged := map[string]string{}
	maps.Copy(merged, under)
	maps.Copy(merged, over)
	return merged
}
