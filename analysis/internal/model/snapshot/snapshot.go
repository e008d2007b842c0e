// Package snapshot is the file that `leadline snapshot` prints: what a live cluster held on one day.
// The methods of a nil Snapshot answer that nothing is known.
package snapshot

import (
	"fmt"
	"slices"
)

// Snapshot has no apiVersion and no kind, so that no tool takes it for a manifest.
type Snapshot struct {
	Format int `yaml:"leadlineSnapshot"`
	// Taken is the day, in UTC.
	Taken             string `yaml:"taken"`
	KubernetesVersion string `yaml:"kubernetesVersion"`
	NotListed         []Gap  `yaml:"notListed"`
	// APIs holds the served kinds by their apiVersion.
	APIs map[string]API `yaml:"apis"`
	// Namespaces holds their labels.
	Namespaces map[string]map[string]string `yaml:"namespaces"`
	// Classes holds, for each "Kind.group" that was listed, the classes by name.
	Classes    map[string]map[string]Class `yaml:"classes"`
	Secrets    ByNamespace                 `yaml:"secrets"`
	ConfigMaps ByNamespace                 `yaml:"configMaps"`
	// ArgoClusters holds Argo CD's clusters by the "namespace/name" of their Secret.
	ArgoClusters map[string]ArgoCluster `yaml:"argoClusters"`
	// Definitions holds the CRDs by name.
	Definitions map[string]Definition `yaml:"definitions"`

	// Path is its file in the repository. Edited is set when the change under review wrote some of it.
	Path   string `yaml:"-"`
	Edited bool   `yaml:"-"`
}

// Gap is something that could not be listed, and so is unknown.
type Gap struct {
	// What is a resource as kubectl names it, an apiVersion, or AllAPIs.
	What   string `yaml:"what"`
	Reason string `yaml:"reason"`
	// Except lists the namespaces in which it could be listed.
	Except []string `yaml:"except,omitempty,flow"`
}

// The gaps that look-ups ask about.
const (
	AllAPIs       = "apis"
	AllNamespaces = "namespaces"
	AllSecrets    = "secrets"
	AllConfigMaps = "configmaps"
)

// API lists the kinds of one apiVersion by their scope.
type API struct {
	Namespaced []string `yaml:"namespaced,omitempty,flow"`
	Cluster    []string `yaml:"cluster,omitempty,flow"`
}

// Class is a StorageClass, an IngressClass or their like.
type Class struct {
	Default       bool   `yaml:"default,omitempty"`
	ReclaimPolicy string `yaml:"reclaimPolicy,omitempty"`
}

// ByNamespace holds Secrets or ConfigMaps by namespace and name. A namespace that it has was listed in full.
type ByNamespace map[string]map[string]Data

// Data is a Secret or a ConfigMap without its values.
type Data struct {
	Type string   `yaml:"type,omitempty"`
	Keys []string `yaml:"keys,flow"`
}

// ArgoCluster is a cluster that is registered with Argo CD.
type ArgoCluster struct {
	Name        string            `yaml:"name,omitempty"`
	Server      string            `yaml:"server,omitempty"`
	Project     string            `yaml:"project,omitempty"`
	Labels      map[string]string `yaml:"labels,omitempty"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
}

// Hidden stands for a value that could be a credential. It is a placeholder, so a review takes it for unknown.
const Hidden = "${hidden}"

// Definition is what validation needs of a CRD.
type Definition struct {
	Kind  string `yaml:"kind"`
	Scope string `yaml:"scope"`
	// Versions lists those that are served.
	Versions []Version `yaml:"versions"`
}

// Version is one version of a Definition.
type Version struct {
	Name       string `yaml:"name"`
	Storage    bool   `yaml:"storage,omitempty"`
	Deprecated bool   `yaml:"deprecated,omitempty"`
	// Schema is JSON, which is a fraction of the size of YAML, and is decoded only for the kinds that a review meets.
	Schema string `yaml:"schema,omitempty"`
}

// String names the snapshot within a sentence.
func (s *Snapshot) String() string { return fmt.Sprintf("the cluster's snapshot of %s", s.Taken) }

// IfOutdated is the sentence that ends a finding which rests on the snapshot.
func (s *Snapshot) IfOutdated() string {
	return fmt.Sprintf("If the cluster has changed since, refresh `%s`.", s.Path)
}

func (s *Snapshot) lacks(what string) bool {
	return slices.ContainsFunc(s.NotListed, func(gap Gap) bool { return gap.What == what })
}
