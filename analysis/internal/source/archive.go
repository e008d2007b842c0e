package source

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// unpack reads the regular files of a tar.gz archive.
func (f *Fetcher) unpack(archive []byte, sizeLimit limit) (map[string][]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, unit.Errored("it is not a tar.gz archive")
	}
	files, err := tree.Untar(unzipped, tree.UntarOptions{MaxSize: sizeLimit.size, MaxFileSize: f.limits.FileSize})
	switch refused, _ := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, tree.ErrOutside):
		return nil, unit.Failed("the archive holds the path %.200q, which leads outside it", refused.Path)
	case errors.Is(err, tree.ErrTooLarge):
		return nil, f.fileLimit.exceededBy(refused.Path)
	case errors.Is(err, tree.ErrArchiveTooLarge):
		return nil, sizeLimit.exceededBy("the unpacked archive")
	case err != nil:
		return nil, unit.Errored("the archive is damaged: %v", err)
	}
	return files, nil
}

func (f *Fetcher) unpackArtifact(archive []byte) (*tree.Tree, error) {
	files, err := f.unpack(archive, f.sourceLimit)
	return tree.FromMap(files), err
}

// unpackChart drops the folder that a packaged chart lies in.
func (f *Fetcher) unpackChart(archive []byte) (*tree.Tree, error) {
	files, err := f.unpack(archive, f.chartLimit)
	size := tree.Fetched{Archive: len(archive)}
	if err != nil || files["Chart.yaml"] != nil {
		return tree.FromMap(files).FetchedAs(size), err
	}
	inner := make(map[string][]byte, len(files))
	for name, content := range files {
		if _, rest, nested := strings.Cut(name, "/"); nested {
			inner[rest] = content
		}
	}
	if inner["Chart.yaml"] == nil {
		return nil, unit.Failed("it is not a chart: the archive has no Chart.yaml")
	}
	return tree.FromMap(inner).FetchedAs(size), nil
}
