package source

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// location is where a source is taken from: an address, or the path rest in a mirror folder.
type location struct {
	address      string
	mirrored     bool
	folder, rest string
}

// locate applies the mirror with the longest URL that address starts with.
func (f *Fetcher) locate(address string) location {
	var best config.Mirror
	for _, mirror := range f.sources.Mirrors {
		for _, prefix := range []string{mirror.URL, "oci://" + mirror.URL} {
			if strings.HasPrefix(address, prefix) && len(prefix) > len(best.URL) {
				best = config.Mirror{URL: prefix, Place: mirror.Place}
			}
		}
	}
	if best.URL == "" {
		return location{address: address}
	}
	rest := address[len(best.URL):]
	target, err := url.Parse(best.Place)
	if err != nil || target.Host == "" {
		rest, _, _ = strings.Cut(rest, "?")
		if unescaped, err := url.PathUnescape(rest); err == nil {
			rest = unescaped
		}
		return location{
			folder:   strings.TrimPrefix(best.Place, "file://"),
			rest:     path.Clean("/" + rest)[1:],
			mirrored: true,
		}
	}
	// Without a slash between them, the rest could lengthen the mirror's host name.
	if target.Path == "" || strings.HasSuffix(best.URL, "/") || strings.HasPrefix(rest, "/") {
		return location{
			address:  strings.TrimSuffix(best.Place, "/") + "/" + strings.TrimPrefix(rest, "/"),
			mirrored: true,
		}
	}
	return location{address: best.Place + rest, mirrored: true}
}

// readMirror reads a file of a mirror folder. No path or link leads out of the folder.
func readMirror(folder, name string, sizeLimit limit) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, unreadableMirror(err)
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, unit.Failed("the mirror folder has no file %s", name)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, unreadableMirror(err)
	}
	defer file.Close()
	return sizeLimit.read("it", file)
}

// openMirroredVersion chooses a folder's chart as the index of a Helm repository would.
func (f *Fetcher) openMirroredVersion(folder, name, wanted string) (*tree.Tree, error) {
	return f.openMirroredChart(folder, name, func(versions []string) (string, error) {
		return pickVersion(versions, wanted)
	})
}

// chartLayers are the media types under which Helm, Flux and oras push a chart. A folder does not tell which it was.
var chartLayers = []string{
	"", unit.FirstLayer, helmChartLayer, "application/tar+gzip", "application/vnd.cncf.flux.content.v1.tar+gzip",
	ocispec.MediaTypeImageLayerGzip, ocispec.MediaTypeImageLayer,
}

// openMirroredTag chooses a folder's chart as a registry would.
func (f *Fetcher) openMirroredTag(folder, name string, source unit.Source) (*tree.Tree, error) {
	switch tag, digest := splitDigest(cmp.Or(source.Ref, source.Range)); {
	case !slices.Contains(chartLayers, source.Layer):
		return nil, missingLayer(source.Layer)
	case tag == "" && digest != "":
		return nil, unit.Skipped("a mirror folder cannot tell which version has this digest").WithRemedy(unit.AddMirror)
	case tag == "latest":
		return f.openMirroredVersion(folder, name, "")
	case digest != "":
		// The registry goes by the digest, so the tag beside it need not be spelled right.
		return f.openMirroredVersion(folder, name, versionOfTag(tag))
	}
	return f.openMirroredChart(folder, name, func(versions []string) (string, error) {
		tags := make([]string, len(versions))
		for i, version := range versions {
			tags[i] = tagOfVersion(version)
		}
		switch exact := exactTag(source); {
		case exact == "":
			tag, err := pickTag(tags, source)
			return versionOfTag(tag), err
		case slices.Contains(tags, exact):
			return versionOfTag(exact), nil
		default:
			return "", missingTag(tags, exact)
		}
	})
}

// openMirroredChart reads the NAME-VERSION.tgz file whose version pick chooses.
func (f *Fetcher) openMirroredChart(folder, name string, pick func([]string) (string, error)) (*tree.Tree, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, unreadableMirror(err)
	}
	var versions []string
	for _, file := range files {
		rest, named := strings.CutPrefix(file.Name(), name+"-")
		if version, packed := strings.CutSuffix(rest, ".tgz"); named && packed && isVersion(version) {
			versions = append(versions, version)
		}
	}
	if versions == nil {
		return nil, unit.Failed("the mirror folder has no chart named %s", name)
	}
	version, err := pick(versions)
	if err != nil {
		return nil, err
	}
	archive, err := readMirror(folder, name+"-"+version+".tgz", f.chartLimit)
	if err != nil {
		return nil, err
	}
	return f.unpackChart(archive)
}

// unreadableMirror leaves the folder's path out of the report.
func unreadableMirror(err error) error {
	if failure := new(fs.PathError); errors.As(err, &failure) {
		err = failure.Err
	}
	return unit.Errored("the mirror folder cannot be read: %v", err)
}
