// Package reference is the table of which objects refer to which others.
package reference

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Reference is one object's mention of another.
type Reference struct {
	// Name is the field that names the target.
	Name   object.Node
	Target object.ID
	// Keys are the fields that name keys which the target must have.
	Keys []object.Node
	// Port is the field that names a port of the target, by name or number, if there is one.
	Port object.Node
	// Optional is set when the referrer says that it can do without the target.
	Optional bool
	// Blocking is set when the referrer, or its pods, cannot become healthy without the target.
	Blocking bool
}

// row is one kind of reference.
type row struct {
	// from lists the kinds that refer, all of one group. A row of podRows names none.
	group string
	from  []string
	// at is a pattern for Node.Find that leads to the map which holds the reference.
	// The other patterns start at that map.
	at string
	// name leads to the target's name, and is "name" unless set.
	name string
	// annotation holds the name, in place of at and name.
	annotation string
	// split is set when at leads to a plain string, and takes that apart. An empty name means no reference.
	split func(text string) (namespace, name string)
	// to is the target's group and kind, where the reference does not say.
	to groupKind
	// typed means that the map's own kind, group and apiVersion fields override to.
	// orTo lists the other kinds that they usually name.
	typed bool
	orTo  []string
	// namespace leads to the target's namespace, which is the referrer's unless that field is set.
	namespace  string
	keys, port string
	blocking   bool
	// mounted means that the map lies in a volume, whose files are the target's keys.
	mounted bool
}

type groupKind struct{ group, name string }

// From lists an object's references, except those whose target git cannot show.
func From(o *object.Object) []Reference {
	var found []Reference
	if pod := o.PodTemplate().Get("spec"); pod.Exists() {
		for _, r := range podRows {
			found = append(found, r.find(pod)...)
		}
	}
	for _, r := range rows {
		if r.group == o.Group && slices.Contains(r.from, o.Kind) {
			found = append(found, r.find(o.Root())...)
		}
	}
	return found
}

func (r row) find(root object.Node) []Reference {
	var found []Reference
	for _, holder := range root.Find(r.at) {
		name, target := r.target(holder)
		if target.Name == "" || target.Kind == "" || !name.Known() || object.HasPlaceholder(target.Namespace) {
			continue
		}
		reference := Reference{
			Name: name, Target: target, Port: first(holder, r.port),
			Optional: holder.Get("optional").Bool(), Blocking: r.blocking,
		}
		if r.keys != "" {
			reference.Keys = holder.Find(r.keys)
		}
		if r.mounted && len(reference.Keys) == 0 {
			reference.Keys = subPathsOf(root, holder)
		}
		found = append(found, reference)
	}
	return found
}

// subPathsOf lists the single files that a pod's containers mount of a volume.
func subPathsOf(pod, source object.Node) []object.Node {
	path := source.Path()
	volume := source.Object.Root().At(path[:len(path)-1]).Get("name").Str()
	var subPaths []object.Node
	mounts := append(pod.Find("initContainers[].volumeMounts[]"), pod.Find("containers[].volumeMounts[]")...)
	for _, mount := range mounts {
		subPath := mount.Get("subPath")
		if mount.Get("name").Str() == volume && subPath.Str() != "" && subPath.Str() != "." {
			subPaths = append(subPaths, subPath)
		}
	}
	return subPaths
}

// Referrers lists the kinds that can refer to a kind.
func Referrers(target string) []string {
	var kinds []string
	for _, r := range slices.Concat(podRows, rows) {
		if r.to.name == target || (r.typed && slices.Contains(r.orTo, target)) {
			kinds = append(kinds, r.from...)
			if r.from == nil {
				kinds = append(kinds, object.WorkloadKinds...)
			}
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// Alternatives lists the kinds that a reference to a kind can name in its place.
func Alternatives(target string) []string {
	for _, r := range rows {
		if kinds := append([]string{r.to.name}, r.orTo...); len(r.orTo) > 0 && slices.Contains(kinds, target) {
			return slices.DeleteFunc(kinds, func(kind string) bool { return kind == target || kind == "" })
		}
	}
	return nil
}

func (r row) target(holder object.Node) (object.Node, object.ID) {
	name, namespace := first(holder, cmp.Or(r.name, "name")), first(holder, r.namespace).Str()
	if r.annotation != "" {
		name = holder.Get("metadata", "annotations", r.annotation)
	}
	id := object.ID{Group: r.to.group, Kind: r.to.name, Name: name.Str()}
	if r.split != nil {
		name = holder
		namespace, id.Name = r.split(holder.Str())
	}
	if r.typed {
		id.Kind = cmp.Or(holder.Get("kind").Str(), id.Kind)
		if group := holder.Get("group"); group.Exists() {
			id.Group = group.Str()
		} else if apiVersion := holder.Get("apiVersion"); apiVersion.Exists() {
			id.Group = object.GroupOf(apiVersion.Str())
		}
	}
	if !object.ClusterScoped(id.Group, id.Kind) {
		id.Namespace = cmp.Or(namespace, holder.Object.Namespace)
	}
	return name, id
}

// first is the first match of a pattern. An empty pattern matches nothing.
func first(holder object.Node, pattern string) object.Node {
	if found := holder.Find(pattern); pattern != "" && len(found) > 0 {
		return found[0]
	}
	return object.Node{}
}
