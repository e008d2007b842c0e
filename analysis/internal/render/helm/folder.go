package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// folder is where one chart's files are.
type folder struct {
	files tree.FS
	dir   string
	// local is set when the files are those of the tree under review.
	local bool
	// packaged is set when the files come from a chart's archive.
	packaged bool
	// ignored holds the .helmignore of the chart at ignoreRoot, which also covers the charts vendored in it.
	ignored    *ignore.Rules
	ignoreRoot string
}

// openFolder opens the chart at dir of the files that f lies in. It is a folder or a packaged chart.
func openFolder(f folder, dir string, limits config.Limits) (folder, error) {
	f.dir, f.ignored, f.ignoreRoot = dir, ignore.Empty(), dir
	if f.files.Stat(dir) == tree.File {
		return f.unpacked(limits)
	}
	if f.files.Stat(f.path(ignore.HelmIgnore)) == tree.File {
		text, err := f.read(ignore.HelmIgnore)
		if err != nil {
			return f, err
		}
		if f.ignored, err = ignore.Parse(bytes.NewReader(text)); err != nil {
			return f, f.stop(ignore.HelmIgnore, err)
		}
	}
	f.ignored.AddDefaults()
	return f, nil
}

func (f folder) path(name string) string { return path.Join(f.dir, name) }

func (f folder) sub(name string) folder {
	f.dir = f.path(name)
	return f
}

func (f folder) read(name string) ([]byte, error) {
	content, err := f.files.ReadFile(f.path(name))
	if err != nil {
		return nil, f.stop(name, err)
	}
	return bytes.TrimPrefix(content, []byte("\ufeff")), nil
}

// readIfThere returns nil for a file that is missing or ignored.
func (f folder) readIfThere(name string) ([]byte, error) {
	if f.ignores(f.path(name), tree.File) {
		return nil, nil
	}
	// A link that leads outside looks missing, but the chart must not render as if it were.
	if _, err := f.files.ReadFile(f.path(name)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return f.read(name)
}

// stop is the stop for a fault in one of the chart's files.
func (f folder) stop(name string, err error) *unit.Stop {
	stop := unit.StopFor(err)
	var decode *object.DecodeError
	switch {
	case errors.As(err, &decode):
		stop.Reason, stop.Line = fmt.Sprintf("%s:%d: %v", f.path(name), decode.Line, decode.Err), decode.Line
	case !strings.Contains(stop.Reason, f.path(name)):
		stop.Reason = f.path(name) + ": " + stop.Reason
	}
	if stop.File = f.path(name); !f.local {
		stop.File, stop.Line = "", 0
	}
	return stop
}

func (f folder) origin(name string) object.Origin {
	return object.Origin{Path: f.path(name), Remote: !f.local}
}

// entryInfo is as much of a fs.FileInfo as .helmignore rules ask for.
type entryInfo struct {
	fs.FileInfo
	dir bool
}

func (e entryInfo) IsDir() bool { return e.dir }

func (f folder) ignores(name string, kind tree.Kind) bool {
	return f.ignored.Ignore(strings.TrimPrefix(name, f.ignoreRoot+"/"), entryInfo{dir: kind == tree.Dir})
}

// readAll reads the files under a folder of the chart that are not ignored, and that wanted accepts by name.
func (f folder) readAll(under string, wanted func(name string, entry tree.Entry) bool) ([]*common.File, error) {
	if f.files.Stat(f.path(under)) != tree.Dir || (under != "." && f.ignores(f.path(under), tree.Dir)) {
		return nil, nil
	}
	var found []*common.File
	err := tree.Walk(f.files, f.path(under), func(full string, entry tree.Entry) error {
		name := strings.TrimPrefix(full, f.dir+"/")
		if f.ignores(full, entry.Kind) || !wanted(name, entry) {
			return fs.SkipDir
		}
		if entry.Kind == tree.Dir {
			return nil
		}
		content, err := f.read(name)
		found = append(found, &common.File{Name: name, Data: content})
		return err
	})
	return found, err
}
