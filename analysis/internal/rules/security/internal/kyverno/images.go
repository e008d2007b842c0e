package kyverno

import (
	"cmp"
	"strings"

	"github.com/distribution/reference"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

// images takes apart the images of a pod's containers.
func images(o *object.Object) (any, error) {
	// The view of a workload's pods has their spec in place of its own.
	spec := o.PodTemplate().Get("spec")
	if !spec.Exists() {
		spec = o.Get("spec")
	}
	lists := map[string]any{}
	for _, list := range []string{"containers", "initContainers", "ephemeralContainers"} {
		byName := map[string]any{}
		for _, container := range spec.Get(list).Items() {
			written := container.Get("image").Str()
			name, err := reference.ParseNormalizedNamed(written)
			if err != nil {
				return nil, unknownError(admission.DependsOnValue)
			}
			byName[container.Get("name").Str()], lists[list] = imageFields(written, reference.Domain(name)), byName
		}
	}
	return lists, nil
}

func imageFields(written, registry string) map[string]any {
	image := object.ParseImage(written)
	path := strings.TrimPrefix(image.Repository, registry+"/")
	fields := map[string]any{"registry": registry, "path": path, "name": path[strings.LastIndex(path, "/")+1:]}
	if image.Tag != "" || image.Digest == "" {
		image.Tag = cmp.Or(image.Tag, "latest")
		fields["tag"] = image.Tag
	}
	fields["referenceWithTag"] = registry + "/" + path + ":" + image.Tag
	fields["reference"] = fields["referenceWithTag"]
	if image.Digest != "" {
		fields["digest"], fields["reference"] = image.Digest, registry+"/"+path+"@"+image.Digest
	}
	return fields
}
