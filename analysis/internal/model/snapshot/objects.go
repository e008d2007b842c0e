package snapshot

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// DefaultClassAnnotation marks the default StorageClass.
const DefaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

// ArgoSecretLabel has the value "cluster" on the Secret of one of Argo CD's clusters.
const ArgoSecretLabel = "argocd.argoproj.io/secret-type"

// Lists reports whether the snapshot would have an object if it existed. An empty namespace means any.
func (s *Snapshot) Lists(id object.ID) bool {
	if s == nil {
		return false
	}
	if all, what := s.dataOf(id); what != "" {
		_, listed := all[id.Namespace]
		return listed || !s.lacks(what)
	}
	if id.Is("", "Namespace") {
		return !s.lacks(AllNamespaces)
	}
	_, listed := s.Classes[id.Kind+"."+id.Group]
	return listed
}

func (s *Snapshot) dataOf(id object.ID) (all ByNamespace, what string) {
	switch {
	case id.Is("", "Secret"):
		return s.Secrets, AllSecrets
	case id.Is("", "ConfigMap"):
		return s.ConfigMaps, AllConfigMaps
	}
	return nil, ""
}

// Objects returns, in order, the Namespaces, Secrets, ConfigMaps or classes with an identity in which an empty
// namespace or name matches any. Their values are Hidden.
func (s *Snapshot) Objects(like object.ID) (objects []*object.Object) {
	if s == nil {
		return nil
	}
	id := like
	all, _ := s.dataOf(id)
	for _, id.Namespace = range keysLike(all, like.Namespace) {
		for _, id.Name = range keysLike(all[id.Namespace], like.Name) {
			data := map[string]string{}
			for _, key := range all[id.Namespace][id.Name].Keys {
				data[key] = Hidden
			}
			objects = add(objects, id, manifest{Data: data})
		}
	}
	id.Namespace = ""
	if id.Is("", "Namespace") {
		for _, id.Name = range keysLike(s.Namespaces, like.Name) {
			objects = add(objects, id, manifest{Metadata: metadata{Labels: s.Namespaces[id.Name]}})
		}
	}
	classes := s.Classes[id.Kind+"."+id.Group]
	for _, id.Name = range keysLike(classes, like.Name) {
		class := manifest{ReclaimPolicy: classes[id.Name].ReclaimPolicy}
		if classes[id.Name].Default && id.Kind == "StorageClass" {
			class.Metadata.Annotations = map[string]string{DefaultClassAnnotation: "true"}
		}
		objects = add(objects, id, class)
	}
	return objects
}

func keysLike[V any](m map[string]V, wanted string) []string {
	if wanted == "" {
		return sortedKeys(m)
	}
	if _, found := m[wanted]; found {
		return []string{wanted}
	}
	return nil
}

// ArgoSecrets returns Argo CD's clusters as the Secrets that register them, in order.
func (s *Snapshot) ArgoSecrets() (secrets []*object.Object) {
	if s == nil {
		return nil
	}
	for _, key := range sortedKeys(s.ArgoClusters) {
		cluster, id := s.ArgoClusters[key], object.ID{Kind: "Secret"}
		id.Namespace, id.Name, _ = strings.Cut(key, "/")
		data := map[string]string{"name": cluster.Name, "server": cluster.Server, "project": cluster.Project}
		maps.DeleteFunc(data, func(_, value string) bool { return value == "" })
		labels := withNewKeys(map[string]string{ArgoSecretLabel: "cluster"}, cluster.Labels)
		secrets = add(secrets, id, manifest{
			Metadata: metadata{Labels: labels, Annotations: cluster.Annotations}, StringData: data,
		})
	}
	return secrets
}

// CRD returns the definition of a kind, or nil.
func (s *Snapshot) CRD(group, kind string) *object.Object {
	if s == nil {
		return nil
	}
	for _, name := range sortedKeys(s.Definitions) {
		definition := s.Definitions[name]
		if _, own, _ := strings.Cut(name, "."); own != group || definition.Kind != kind {
			continue
		}
		spec := &crdSpec{Group: group, Names: map[string]string{"kind": kind}, Scope: definition.Scope}
		for _, v := range definition.Versions {
			schema := map[string]json.RawMessage{"openAPIV3Schema": []byte(cmp.Or(v.Schema, "null"))}
			spec.Versions = append(spec.Versions, crdVersion{v.Name, true, v.Storage, v.Deprecated, schema})
		}
		id := object.ID{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: name}
		if crd := add(nil, id, manifest{Spec: spec}); len(crd) > 0 {
			return crd[0]
		}
	}
	return nil
}

// Serves says whether the cluster served a kind at an apiVersion, if that is known.
func (s *Snapshot) Serves(apiVersion, kind string) (served, known bool) {
	if s == nil {
		return false, false
	}
	served = s.Namespaced(apiVersion, kind) || slices.Contains(s.APIs[apiVersion].Cluster, kind)
	return served, served || !s.lacks(AllAPIs) && !s.lacks(apiVersion)
}

// Namespaced reports whether a kind is known to have namespaces.
func (s *Snapshot) Namespaced(apiVersion, kind string) bool {
	return s != nil && slices.Contains(s.APIs[apiVersion].Namespaced, kind)
}

// Scope returns the scope of a kind that the cluster served, or "".
func (s *Snapshot) Scope(kind catalog.GroupKind) catalog.Scope {
	for apiVersion, api := range s.APIs {
		switch {
		case object.GroupOf(apiVersion) != kind.Group:
		case slices.Contains(api.Cluster, kind.Kind):
			return catalog.Cluster
		case slices.Contains(api.Namespaced, kind.Kind):
			return catalog.Namespaced
		}
	}
	return ""
}

// manifest has the fields of all the kinds that a snapshot holds.
type manifest struct {
	APIVersion    string            `json:"apiVersion"`
	Data          map[string]string `json:"data,omitempty"`
	Kind          string            `json:"kind"`
	Metadata      metadata          `json:"metadata"`
	ReclaimPolicy string            `json:"reclaimPolicy,omitempty"`
	Spec          *crdSpec          `json:"spec,omitempty"`
	StringData    map[string]string `json:"stringData,omitempty"`
}

type metadata struct {
	Annotations map[string]string `json:"annotations,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace,omitempty"`
}

type crdSpec struct {
	Group    string            `json:"group"`
	Names    map[string]string `json:"names"`
	Scope    string            `json:"scope"`
	Versions []crdVersion      `json:"versions"`
}

type crdVersion struct {
	Name       string                     `json:"name"`
	Served     bool                       `json:"served"`
	Storage    bool                       `json:"storage"`
	Deprecated bool                       `json:"deprecated"`
	Schema     map[string]json.RawMessage `json:"schema"`
}

// add appends an object. One that is nested past the limit is left out, and so is unknown.
func add(objects []*object.Object, id object.ID, m manifest) []*object.Object {
	m.APIVersion, m.Kind = strings.TrimPrefix(id.Group+"/v1", "/"), id.Kind
	m.Metadata.Namespace, m.Metadata.Name = id.Namespace, id.Name
	text, _ := json.Marshal(m) // Parse has checked the schemas
	made, _ := object.Document{JSON: text}.Objects(object.Origin{Snapshot: true})
	return append(objects, made...)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
