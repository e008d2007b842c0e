// Package object models a rendered Kubernetes object: its identity, its fields and what is unknown about it.
package object

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
)

// Ref names an object as a report does.
type Ref struct{ APIVersion, Kind, Namespace, Name string }

// ID is an object's identity inside a cluster.
type ID struct {
	Group, Kind, Namespace, Name string
}

// String gives "Kind/name", with the namespace between them if there is one.
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + "/" + id.Name
	}
	return id.Kind + "/" + id.Namespace + "/" + id.Name
}

// Origin is the file that an object was written in.
type Origin struct {
	// Path is a path in the repository, or in the remote source if Remote is set. It can be empty.
	Path   string
	Remote bool
	// Line is where the object's document starts, or 0 when that is not known.
	Line int
	// Template is the Helm template's name, as in "shop/charts/db/templates/service.yaml".
	Template string
	// Release is the name of the Helm release that rendered it.
	Release string
	// Generated is set for the output of a Kustomize generator; Path is then the kustomization.
	Generated bool
	// Unhashed is a generated object's name without its hash suffix, if it has one.
	Unhashed string
	// Fragment is set for a document that is judged alone and may be a patch, so that it need not be whole.
	Fragment bool
	// Snapshot is set for an object that only a cluster's snapshot shows. It has no file and no unit.
	Snapshot bool
	// Unused is set for an object that another one holds, when no workload is seen to take it from there.
	Unused bool
}

// Object is one rendered object. It is immutable once its render returns, and used by pointer.
type Object struct {
	// ID holds the namespace that the object lands in, whether or not it names one.
	ID
	APIVersion string
	// JSON is the content, compact and with sorted keys.
	JSON   []byte
	Origin Origin
	// Random lists the fields that differ on every render.
	Random []Path
	// Duplicates lists the keys that its YAML had twice.
	Duplicates []Duplicate
	// Unit and Cluster say where it was rendered. They are set by Placed.
	Unit, Cluster string

	decoded  atomic.Pointer[map[string]any]
	unplaced *Object
	catalog  *catalog.Catalog
}

// New makes an object of content, which holds JSON types and must not be changed afterwards.
func New(content map[string]any, origin Origin) (*Object, error) {
	encoded, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	return fromJSON(encoded, origin)
}

func fromJSON(encoded []byte, origin Origin) (*Object, error) {
	var content map[string]any
	if err := kjson.Unmarshal(encoded, &content); err != nil {
		return nil, fmt.Errorf("%w: it is not a map", ErrNotObject)
	}
	o := &Object{JSON: encoded, Origin: origin}
	o.decoded.Store(&content)
	o.APIVersion, o.Kind = o.Get("apiVersion").Str(), o.Get("kind").Str()
	switch {
	case o.Kind == "":
		return nil, fmt.Errorf("%w: it has no kind", ErrNotObject)
	case o.APIVersion == "":
		return nil, fmt.Errorf("%w: it has no apiVersion", ErrNotObject)
	}
	o.Group = GroupOf(o.APIVersion)
	o.Name = cmp.Or(o.Get("metadata", "name").Scalar(), o.Get("metadata", "generateName").Scalar())
	if !o.ClusterScoped() {
		o.Namespace = o.Get("metadata", "namespace").Scalar()
	}
	return o, nil
}

// GroupOf returns the group of an API version, which is empty for the core group.
func GroupOf(apiVersion string) string {
	if group, _, found := strings.Cut(apiVersion, "/"); found {
		return group
	}
	return ""
}

// Version is the API version without its group.
func (o *Object) Version() string {
	return o.APIVersion[strings.IndexByte(o.APIVersion, '/')+1:]
}

// Is reports whether the object has that group and kind.
func (id ID) Is(group, kind string) bool { return id.Kind == kind && id.Group == group }

// Content is the decoded object, with int64 and float64 for numbers. The caller must not change it.
func (o *Object) Content() map[string]any {
	if o.unplaced != nil {
		return o.unplaced.Content()
	}
	if content := o.decoded.Load(); content != nil {
		return *content
	}
	content := o.decode()
	o.decoded.Store(&content)
	return content
}

func (o *Object) decode() map[string]any {
	var content map[string]any
	// JSON was decoded once already, when the object was made.
	_ = kjson.Unmarshal(o.JSON, &content)
	return content
}

// Edited returns a copy whose content was changed by edit.
func (o *Object) Edited(edit func(content map[string]any)) (*Object, error) {
	content := o.decode()
	edit(content)
	edited, err := New(content, o.Origin)
	if err != nil {
		return nil, err
	}
	edited.Random, edited.Duplicates, edited.catalog = o.Random, o.Duplicates, o.catalog
	return edited, nil
}

// Placed returns the object as a unit of a cluster holds it. namespace is its default namespace.
func (o *Object) Placed(unit, cluster, namespace string) *Object {
	return o.PlacedWith(o.catalog, unit, cluster, namespace)
}

// PlacedWith is Placed for a review that knows more kinds than those that are built in.
func (o *Object) PlacedWith(known *catalog.Catalog, unit, cluster, namespace string) *Object {
	placed := &Object{
		ID: o.ID, APIVersion: o.APIVersion, JSON: o.JSON, Origin: o.Origin, Random: o.Random, Duplicates: o.Duplicates,
		Unit: unit, Cluster: cluster, unplaced: o, catalog: known,
	}
	if placed.Namespace = cmp.Or(o.Namespace, namespace); placed.ClusterScoped() {
		placed.Namespace = ""
	}
	return placed
}

// Title is what a message calls the object, as in "Deployment `shop`".
func (o *Object) Title() string { return o.Kind + " `" + o.Name + "`" }

// Ref is the object's name in a report.
func (o *Object) Ref() Ref {
	return Ref{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

// Root is the whole object as a node. A nil object gives a node that does not exist.
func (o *Object) Root() Node {
	if o == nil {
		return Node{}
	}
	return Node{Value: o.Content(), Object: o, exists: true}
}

// Get is the node under a chain of map keys.
func (o *Object) Get(keys ...string) Node { return o.Root().Get(keys...) }

// Annotation returns an annotation's value, or "".
func (o *Object) Annotation(key string) string { return o.Get("metadata", "annotations", key).Scalar() }

// Labels returns the object's labels.
func (o *Object) Labels() map[string]string { return o.Get("metadata", "labels").StringMap() }
