package source

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func (f *Fetcher) openChart(ctx context.Context, source unit.Source) (*tree.Tree, error) {
	if source.URL == "" || strings.HasPrefix(source.URL, "@") || strings.HasPrefix(source.URL, "alias:") {
		return nil, unit.Skipped("its repository has no address, only a name in someone's Helm configuration").
			WithRemedy("Write the repository's address in place of its name.")
	}
	base, query, _ := strings.Cut(withScheme(source.URL), "?")
	base = strings.TrimRight(base, "/")
	if source.Name == "" {
		source.Name = path.Base(base)
		base = strings.TrimSuffix(base, "/"+source.Name)
	}
	from := f.locate(base + "/" + source.Name)
	switch {
	case from.folder != "" && strings.HasPrefix(base, "oci://"):
		return f.openMirroredTag(from.folder, path.Base(source.Name), source)
	case from.folder != "":
		return f.openMirroredVersion(from.folder, path.Base(source.Name), cmp.Or(source.Ref, source.Range))
	case strings.HasPrefix(base, "oci://"), strings.HasPrefix(from.address, "oci://"):
		// A registry that stands in for a Helm repository is searched as its index would be.
		source.Search = source.Search || !strings.HasPrefix(base, "oci://")
		return f.pull(ctx, from, source, f.chartLimit, f.unpackChart)
	}
	index := base + "/index.yaml"
	if query != "" {
		index += "?" + query
	}
	return f.openIndexedChart(ctx, index, source.Name, cmp.Or(source.Ref, source.Range))
}

// withScheme completes an OCI address as Argo CD writes it.
func withScheme(address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	return "oci://" + address
}

func (f *Fetcher) openIndexedChart(ctx context.Context, index, name, wanted string) (*tree.Tree, error) {
	index = f.locate(index).address
	indexAddress, err := parseHTTP(index)
	if err != nil {
		return nil, err
	}
	indexSize := 0
	release, err := readDocument(ctx, f, document{
		key:    "index " + index,
		pinned: isVersion(wanted),
		fetch:  func() ([]byte, error) { return f.get(ctx, index, anyEncoding, f.chartLimit) },
	}, func(content []byte) (indexedChart, error) {
		indexSize = len(content)
		return f.findInIndex(content, name, wanted)
	})
	if err != nil {
		return nil, err
	}
	files, err := f.openRelease(ctx, indexAddress, name, release)
	if err != nil {
		return nil, err
	}
	return files.FetchedAs(tree.Fetched{Archive: files.Fetched().Archive, Index: indexSize}), nil
}

// openRelease fetches a chart from where its index says.
func (f *Fetcher) openRelease(
	ctx context.Context, indexAddress *url.URL, name string, release indexedChart,
) (*tree.Tree, error) {
	reference, err := url.Parse(release.URLs[0])
	if err != nil {
		return nil, unit.Errored("the index gives no valid address for version %s", release.Version)
	}
	if !reference.IsAbs() {
		reference = indexAddress.ResolveReference(reference)
		reference.RawQuery = cmp.Or(reference.RawQuery, indexAddress.RawQuery)
		return f.openChartArchive(ctx, reference.String(), release)
	}
	from := f.locate(reference.String())
	switch {
	case from.folder != "":
		return f.openMirroredVersion(from.folder, name, release.Version)
	case reference.Scheme == "oci":
		tag := release.Version
		if colon := strings.LastIndex(from.address, ":"); colon > strings.LastIndex(from.address, "/") {
			from.address, tag = from.address[:colon], from.address[colon+1:]
		}
		return f.pull(ctx, from, unit.Source{Ref: tag}, f.chartLimit, f.unpackChart)
	}
	return f.openChartArchive(ctx, from.address, release)
}

// openChartArchive does not hold the archive to the index's digest. Helm does not, and indexes get it wrong.
func (f *Fetcher) openChartArchive(ctx context.Context, address string, release indexedChart) (*tree.Tree, error) {
	if _, err := parseHTTP(address); err != nil {
		return nil, err
	}
	return readDocument(ctx, f, document{
		key:    strings.Join([]string{"chart", address, release.Version, release.Digest}, "\n"),
		pinned: true,
		fetch:  func() ([]byte, error) { return f.get(ctx, address, asStored, f.chartLimit) },
	}, f.unpackChart)
}
