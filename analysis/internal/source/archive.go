package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// maxPathLength is that of Linux. It bounds the folders that one entry can make.
const maxPathLength = 4096

// unpack reads the regular files of a tar.gz archive. Links are left out, as Flux leaves them out.
func (f *Fetcher) unpack(archive []byte, most limit) (map[string][]byte, error) {
	inflated, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, unit.Errored("it is not a tar.gz archive")
	}
	// The stream's limit counts headers, and the sum of sizes counts the holes of sparse files.
	stream := &io.LimitedReader{R: inflated, N: int64(most.size) + 1}
	broken := func(err error) error {
		if stream.N == 0 {
			return most.check("the unpacked archive", int64(most.size)+1)
		}
		return unit.Errored("the archive is damaged: %v", err)
	}
	entries, files, total := tar.NewReader(stream), map[string][]byte{}, int64(0)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) && stream.N > 0 {
			return files, nil
		}
		if err != nil {
			return nil, broken(err)
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		name := path.Clean(strings.ReplaceAll(header.Name, `\`, "/"))
		if !fs.ValidPath(name) || name == "." || len(name) > maxPathLength {
			return nil, unit.Failed("the archive holds the path %.200q, which leads outside it", header.Name)
		}
		if err := f.fileLimit().check(name, header.Size); err != nil {
			return nil, err
		}
		total += header.Size
		if err := most.check("the unpacked archive", total); err != nil {
			return nil, err
		}
		files[name] = make([]byte, header.Size)
		if _, err := io.ReadFull(entries, files[name]); err != nil {
			return nil, broken(err)
		}
	}
}

func (f *Fetcher) unpackArtifact(archive []byte) (*tree.Tree, error) {
	files, err := f.unpack(archive, f.sourceLimit())
	return tree.FromMap(files), err
}

// unpackChart drops the folder that a packaged chart lies in.
func (f *Fetcher) unpackChart(archive []byte) (*tree.Tree, error) {
	files, err := f.unpack(archive, f.chartLimit())
	if err != nil || files["Chart.yaml"] != nil {
		return tree.FromMap(files), err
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
	return tree.FromMap(inner), nil
}
