// Package reference says which objects an object names, and which it makes for others to name.
package reference

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/expression"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Reference is one object's mention of another.
type Reference struct {
	// Name is the field that names the target, and Holder the map around it or else that field.
	Name, Holder object.Node
	// Target has no namespace if it can be in any.
	Target object.ID
	// Keys are the fields that name keys which the target must have.
	Keys []object.Node
	// Port is the field that names a port of the target, by name or number, if there is one.
	Port object.Node
	// Optional is set when the referrer says that it can do without the target.
	Optional bool
	// Blocking is set when the referrer, or its pods, cannot become healthy without the target.
	Blocking bool
	// Listed is what the catalog says of it. It is nil for a field that only has the shape of a reference.
	Listed *catalog.Reference
}

var podKind = catalog.GroupKind{Kind: "Pod"}

// From lists the references that the catalog knows an object to have, except those whose target git cannot show.
func From(o *object.Object) []Reference {
	var found []Reference
	if template := o.PodTemplate(); template.Exists() && o.GroupKind() != podKind {
		found = find(template, o.Catalog().Entry(podKind).References)
	}
	return append(found, find(o.Root(), o.Entry().References)...)
}

func find(root object.Node, listed []catalog.Reference) (found []Reference) {
	variables := expression.Of(root.Object)
	for i := range listed {
		r := &listed[i]
		for _, holder := range root.FindAll(r.At) {
			name, target := targetOf(r, holder)
			isNamed := target.Name != "" && name.Known() && !object.HasPlaceholder(target.Namespace)
			if !isNamed || matchesAny(r.Except, name.Str()) || !variables.At(holder).Holds(r.If) {
				continue
			}
			reference := Reference{
				Name: name, Holder: holder, Target: target, Port: first(holder, r.Port),
				Optional: holder.Get("optional").Bool(), Blocking: r.Blocking, Listed: r,
			}
			if r.Keys != "" {
				reference.Keys = holder.Find(r.Keys)
			}
			if r.Mounted && len(reference.Keys) == 0 {
				reference.Keys = subPathsOf(root, holder.Parent().Get("name").Str())
			}
			found = append(found, reference)
		}
	}
	return found
}

// subPathsOf lists the single files that a pod's containers mount of a volume.
func subPathsOf(template object.Node, volume string) (subPaths []object.Node) {
	for _, mount := range template.Find("spec.initContainers|containers[].volumeMounts[]") {
		subPath := mount.Get("subPath")
		if mount.Get("name").Str() == volume && subPath.Str() != "" && subPath.Str() != "." {
			subPaths = append(subPaths, subPath)
		}
	}
	return subPaths
}

func targetOf(r *catalog.Reference, holder object.Node) (object.Node, object.ID) {
	name := holder
	if holder.IsMap() {
		name = first(holder, cmp.Or(r.Name, "name"))
	}
	id := object.ID{Group: r.To.Group, Kind: r.To.Kind}
	id.Namespace, id.Name = split(r.Form, name.Str())
	if r.Or != nil {
		id.Group, id.Kind = typeIn(holder, id)
	}
	switch {
	case holder.Object.Catalog().Scope(id.GroupKind()) == catalog.Cluster:
		id.Namespace = ""
	case r.Namespace != catalog.AnyNamespace:
		id.Namespace = cmp.Or(id.Namespace, first(holder, r.Namespace).Str(), ownNamespace(holder.Object, id))
	}
	return name, id
}

// ownNamespace is the referrer's, unless the target's kind may have none.
func ownNamespace(referrer *object.Object, target object.ID) string {
	if referrer.Catalog().Scope(target.GroupKind()) != catalog.Namespaced {
		return ""
	}
	return referrer.Namespace
}

// typeIn reads the group and kind that a reference spells out.
func typeIn(holder object.Node, usual object.ID) (group, kind string) {
	group, kind = usual.Group, cmp.Or(holder.Get("kind").Str(), usual.Kind)
	written := first(holder, "group|apiGroup")
	if written.Exists() && (written.Str() != "" || written.Key() == "group") {
		if group = written.Str(); group == "core" {
			group = ""
		}
	} else if apiVersion := holder.Get("apiVersion"); apiVersion.Exists() {
		group = object.GroupOf(apiVersion.Str())
	}
	return group, kind
}

// split takes a text apart. An empty name means that it is no reference.
func split(form catalog.Form, text string) (namespace, name string) {
	namespace, name, qualified := strings.Cut(text, "/")
	switch labels := strings.Split(text, "."); {
	case form == "":
		return "", text
	case strings.Contains(text, "$("):
		// A Kustomize variable, which a kustomization above this one defines.
		return "", ""
	case form == catalog.Qualified && qualified:
		return strings.TrimPrefix(namespace, "."), name
	case len(labels) > 2 && labels[2] == "svc":
		return labels[1], labels[0]
	case len(labels) > 1:
		return "", ""
	}
	return "", text
}

// first is the first match of a pattern. An empty pattern matches nothing.
func first(holder object.Node, pattern string) object.Node {
	if pattern != "" {
		if found := holder.Find(pattern); len(found) > 0 {
			return found[0]
		}
	}
	return object.Node{}
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		// A glob that does not parse matches nothing.
		matches, _ := path.Match(glob, strings.ReplaceAll(name, "/", "-"))
		return matches
	})
}

// IsBuiltIn reports whether the target exists without being in git.
func (r Reference) IsBuiltIn() bool {
	return matchesAny(r.Name.Object.Catalog().Entry(r.Target.GroupKind()).BuiltIn, r.Target.Name)
}

// Alternatives lists the kinds that the reference could have named in place of its target's.
func (r Reference) Alternatives() []string {
	if r.Listed == nil || r.Listed.Or == nil {
		return nil
	}
	kinds := append([]string{r.Listed.To.Kind}, r.Listed.Or...)
	return slices.DeleteFunc(kinds, func(kind string) bool { return kind == r.Target.Kind })
}
