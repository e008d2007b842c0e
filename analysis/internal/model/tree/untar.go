package tree

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/leadline-bot/leadline/config"
)

// maxPathLength is that of Linux. It bounds the folders that one file of an archive can make.
const maxPathLength = 4096

// ErrArchiveTooLarge is the error for an archive that unpacks to more than UntarOptions.MaxSize.
var ErrArchiveTooLarge = errors.New("the archive is too large")

// UntarOptions bound an archive, and say where its files go.
type UntarOptions struct {
	// MaxSize bounds both the tar stream, which includes the headers,
	// and the sum of the files' sizes, which includes the holes of sparse files.
	MaxSize     config.Size
	MaxFileSize config.Size
	// TopFolder, if set, replaces the first part of each path. A file that lies in no folder is then refused.
	TopFolder string
}

// Untar reads the regular files of an uncompressed tar stream into memory.
// It leaves out links, as Flux does.
//
// A file that is refused gives a *fs.PathError, which wraps ErrOutside or ErrTooLarge.
// Any other error but ErrArchiveTooLarge means that the archive is damaged.
func Untar(archive io.Reader, options UntarOptions) (map[string][]byte, error) {
	limited := &io.LimitedReader{R: archive, N: int64(options.MaxSize) + 1}
	files, err := options.readFiles(tar.NewReader(limited))
	// A stream that is cut off at the limit can look damaged, or even complete.
	if limited.N == 0 {
		return nil, ErrArchiveTooLarge
	}
	return files, err
}

func (o UntarOptions) readFiles(archive *tar.Reader) (map[string][]byte, error) {
	files, room := map[string][]byte{}, int64(o.MaxSize)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return files, nil
		case err != nil:
			return nil, err
		case header.Typeflag != tar.TypeReg:
			continue
		}
		name, safe := o.destination(strings.ReplaceAll(header.Name, `\`, "/"))
		switch {
		case !safe:
			return nil, &fs.PathError{Op: "unpack", Path: header.Name, Err: ErrOutside}
		case header.Size > int64(o.MaxFileSize):
			return nil, &fs.PathError{Op: "unpack", Path: name, Err: ErrTooLarge}
		case header.Size > room:
			return nil, ErrArchiveTooLarge
		}
		room -= header.Size
		files[name] = make([]byte, header.Size)
		if _, err := io.ReadFull(archive, files[name]); err != nil {
			return nil, err
		}
	}
}

// destination returns the path that a file of the archive gets.
func (o UntarOptions) destination(name string) (destination string, safe bool) {
	if o.TopFolder == "" {
		return path.Clean(name), isSafePath(name)
	}
	_, rest, _ := strings.Cut(name, "/")
	return path.Join(o.TopFolder, rest), isSafePath(name) && isSafePath(rest)
}

func isSafePath(name string) bool {
	name = path.Clean(name)
	return name != "." && fs.ValidPath(name) && len(name) <= maxPathLength
}
