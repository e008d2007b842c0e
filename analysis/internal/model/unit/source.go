package unit

import (
	"cmp"
	"context"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// SourceKind says how a source is fetched.
type SourceKind string

// The kinds of source.
const (
	// Here is the tree under review.
	Here SourceKind = ""
	// SelfAt is this repository at Ref or Range, whatever the change does.
	SelfAt SourceKind = "self"
	// Git is the repository at URL, at Ref (HEAD if empty) or at the highest tag in Range.
	Git SourceKind = "git"
	// Chart is the chart Name in the Helm repository or "oci://" registry at URL, with Chart.yaml at the
	// tree's root. Name is empty when URL names the chart itself. Range is a version or a range.
	// A registry takes a version, even one as short as "1.2", for the very tag.
	Chart SourceKind = "chart"
	// Artifact is the unpacked OCI artifact at URL, at the tag or digest Ref or at the highest tag in Range.
	Artifact SourceKind = "artifact"
	// Download is the one file at URL, named DownloadName.
	Download SourceKind = "download"
)

// DownloadName is the name of the only file in a Download source.
const DownloadName = "download"

// FirstLayer, as a Source's Layer, takes the first layer of whatever type.
const FirstLayer = "*"

// Source names a tree of files. The zero value is the tree under review.
type Source struct {
	Kind SourceKind `json:",omitempty"`
	URL  string     `json:",omitempty"`
	Name string     `json:",omitempty"`
	// Ref is a branch, tag, commit or digest. It wins over Range.
	Ref   string `json:",omitempty"`
	Range string `json:",omitempty"`
	// Search makes a registry's chart match Range against its tags, even where Range is one version.
	Search bool `json:",omitempty"`
	// Range chooses among the tags that match the regular expression TagFilter and start with TagPrefix.
	// The version is what follows the prefix. Neither bears on Ref.
	TagFilter string `json:",omitempty"`
	TagPrefix string `json:",omitempty"`
	// Layer is the media type of the OCI layer to take. If it is empty, that is the chart's, or else the first.
	Layer string `json:",omitempty"`
	// PlainHTTP is set for a registry that the repository calls insecure.
	PlainHTTP bool `json:",omitempty"`
	// NeedsLogin is set when the repository says that the cluster holds a login for it.
	NeedsLogin bool `json:",omitempty"`
	// NoSubmodules is set when the tool that checks the source out leaves its submodules empty.
	NoSubmodules bool `json:",omitempty"`
}

// Local reports whether the source is the tree under review.
func (s Source) Local() bool { return s.Kind == Here }

func (s Source) String() string {
	name := cmp.Or(s.URL, "this repository")
	if s.Name != "" {
		name = s.Name + " from " + name
	}
	if version := cmp.Or(s.Ref, s.TagPrefix+s.Range); version != "" {
		name += " at " + version
	}
	return name
}

// Fetcher opens every source but the tree under review. It gives one answer
// for a source however often it is asked, and its errors are of type *Stop.
type Fetcher interface {
	Fetch(ctx context.Context, source Source) (*tree.Tree, error)
}
