// Package config reads the repository's .leadline.yaml and the operator's settings.
//
// Only Repo, and the types that it and package analysis use (such as Limits, Sources, Plugin
// and ParseError), are promised to other programs; every other name may change in any release.
package config

import (
	"errors"
	"io/fs"
	"path"
	"slices"
)

const (
	// RepoFile is the name of a repository's configuration file.
	RepoFile = ".leadline.yaml"
	// OtherRepoFile is read where there is no RepoFile.
	OtherRepoFile = ".leadline.yml"
)

// ReadRepoFile returns a repository's configuration file, by either of its names.
// Where there is none, the error wraps fs.ErrNotExist.
func ReadRepoFile(read func(name string) ([]byte, error)) (name string, content []byte, err error) {
	if content, err = read(RepoFile); !errors.Is(err, fs.ErrNotExist) {
		return RepoFile, content, err
	}
	content, err = read(OtherRepoFile)
	return OtherRepoFile, content, err
}

const (
	// DefaultKubernetesVersion is a cluster's version when nothing says otherwise.
	DefaultKubernetesVersion = "1.36"
	// OldestKubernetesVersion is the oldest that such a cluster is taken to run, with a provider's long-term support.
	// An assumed version blocks only on what this one and every later one refuses.
	OldestKubernetesVersion = "1.30"
)

// VersionOrigin says who gave a cluster's Kubernetes version. It is empty if the repository's other files did, or none.
type VersionOrigin string

// The origins.
const (
	VersionConfigured VersionOrigin = "configured"
	VersionSnapshot   VersionOrigin = "snapshot"
	// VersionAsked is for a review that asks what would happen at that version.
	VersionAsked VersionOrigin = "asked"
)

// Level is a severity threshold or a rule's severity.
type Level string

// The levels. Off applies to rules, and Never to thresholds.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Note    Level = "note"
	Off     Level = "off"
	Never   Level = "never"
)

// Repo is a repository's .leadline.yaml. Its zero value is the default configuration.
type Repo struct {
	// FailOn is the least severity that blocks a merge: error unless set.
	FailOn        Level `yaml:"failOn" check:"failOn"`
	FailOnSkipped bool  `yaml:"failOnSkipped"`
	// Gates change FailOn for some clusters, target branches or authors. The last match wins.
	Gates []Gate `yaml:"gates"`
	// Ignore lists globs of files that are never units.
	Ignore []string `yaml:"ignore" check:"glob"`
	// Rules sets the severity of a rule, by its id or by its family.
	Rules    map[string]Level `yaml:"rules" check:"ruleLevel"`
	Silence  []Silence        `yaml:"silence"`
	Clusters []Cluster        `yaml:"clusters"`
	Units    []Unit           `yaml:"units"`
	// HelmVersion is the Helm, 3 or 4, of the clusters that name none, and of the charts that nothing installs.
	HelmVersion int `yaml:"helmVersion" check:"helmVersion"`
	// Self lists further addresses by which the repository calls itself.
	Self []Self `yaml:"self"`
	// Foreign lists addresses that are other repositories, whatever the evidence.
	Foreign []string `yaml:"foreign"`
	// DeployedBy lists the repositories whose owners or overlays use this one.
	DeployedBy []Deployer `yaml:"deployedBy"`
	// OwnersBranch names the branch that holds the Applications and Kustomizations,
	// where environments are branches.
	OwnersBranch string `yaml:"ownersBranch"`
	// Schemas lists schema locations in kubeconform's convention, or paths in the repository.
	Schemas []string `yaml:"schemas"`
	// Policies lists globs of files with policies that apply to every cluster.
	Policies []string `yaml:"policies" check:"glob"`
	Comments Comments `yaml:"comments"`
	Accept   Accept   `yaml:"accept"`

	// floor holds the operator's minimums, which the fields above cannot lower.
	floor *Minimums
}

// Snapshots lists the files that the clusters name as their snapshots.
func (r Repo) Snapshots() (files []string) {
	for _, cluster := range r.Clusters {
		if file := path.Clean(cluster.Snapshot); cluster.Snapshot != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// Gate is a failOn for the reviews that match all of its globs. An empty list matches all.
type Gate struct {
	Clusters []string `yaml:"clusters" check:"glob"`
	Branches []string `yaml:"branches" check:"glob"`
	Authors  []string `yaml:"authors" check:"glob"`
	FailOn   Level    `yaml:"failOn" check:"failOn"`
}

// Silence drops a rule's findings for good, by path, by object or by both.
type Silence struct {
	Rule string `yaml:"rule" check:"rule"`
	// Path is a glob of the finding's file.
	Path string `yaml:"path" check:"glob"`
	// Object is a glob of "Kind/name" or "Kind/namespace/name".
	Object string `yaml:"object" check:"glob"`
	Reason string `yaml:"reason"`
}

// Cluster holds what git does not tell about a cluster.
type Cluster struct {
	Name string `yaml:"name"`
	// Paths are the folders of its root units.
	Paths             []string `yaml:"paths"`
	KubernetesVersion string   `yaml:"kubernetesVersion" check:"version"`
	// A review sets these two, and the file cannot. KubernetesAssumed means that the version is a guess.
	KubernetesAssumed bool          `yaml:"-"`
	KubernetesOrigin  VersionOrigin `yaml:"-"`
	// HelmVersion is the Helm that renders its charts, 3 or 4.
	HelmVersion  int    `yaml:"helmVersion" check:"helmVersion"`
	Distribution string `yaml:"distribution"`
	// LoadBalancer names what serves LoadBalancer Services: servicelb, metallb, cloud and so on.
	LoadBalancer      string   `yaml:"loadBalancer"`
	AmbientNamespaces []string `yaml:"ambientNamespaces"`
	// Variables are stand-ins for Flux substitution.
	Variables map[string]string `yaml:"variables"`
	// APIVersions are further APIs that charts see in Capabilities.
	APIVersions []string `yaml:"apiVersions"`
	// Snapshot is the file in the repository that holds what `leadline snapshot` printed for the cluster.
	Snapshot string `yaml:"snapshot"`
	// Server, Labels and Annotations describe the cluster to Argo CD's cluster generator.
	Server      string            `yaml:"server"`
	Labels      map[string]string `yaml:"labels"`
	Annotations map[string]string `yaml:"annotations"`
}

// SameKubernetes reports whether two clusters have the same version, on the same grounds.
func (c Cluster) SameKubernetes(other Cluster) bool {
	return c.KubernetesVersion == other.KubernetesVersion && c.KubernetesAssumed == other.KubernetesAssumed &&
		c.KubernetesOrigin == other.KubernetesOrigin
}

// Unit is a chart that something outside the repository installs.
type Unit struct {
	Chart     string   `yaml:"chart"`
	Values    []string `yaml:"values"`
	Release   string   `yaml:"release"`
	Namespace string   `yaml:"namespace"`
	Cluster   string   `yaml:"cluster"`
}

// Self is an address of this repository.
type Self struct {
	URL string `yaml:"url"`
	// Path is the folder at which an artifact with that address is rooted.
	Path string `yaml:"path"`
}

// Deployer is another repository that deploys this one.
type Deployer struct {
	URL string `yaml:"url"`
	// Branch is its default branch unless set.
	Branch string `yaml:"branch"`
}

// Comments says which findings get a thread of their own.
type Comments struct {
	// Inline is the least severity that gets one: warning unless set.
	Inline Level `yaml:"inline" check:"inline"`
}

// Accept says who may accept a finding, beyond having write access.
type Accept struct {
	RequireMaintainer bool `yaml:"requireMaintainer"`
	RequireNonAuthor  bool `yaml:"requireNonAuthor"`
}

// Minimums are the operator's floor under every repository's configuration.
type Minimums struct {
	FailOn        Level            `yaml:"failOn" check:"failOn"`
	FailOnSkipped bool             `yaml:"failOnSkipped"`
	Rules         map[string]Level `yaml:"rules" check:"ruleLevel"`
	Accept        Accept           `yaml:"accept"`
	// ForbidIgnore disregards a repository's own `ignore`, which could hide any file.
	ForbidIgnore bool `yaml:"forbidIgnore"`
}
