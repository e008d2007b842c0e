package flux

import (
	"io/fs"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/fluxcd/pkg/sourceignore"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// ignoredByDefault lists the files that Flux leaves out of a source without being asked.
var ignoredByDefault tree.IgnorePatterns = sourceignore.DefaultPatterns(nil)

// artifactFS is a source without the files that Flux leaves out of its artifact.
type artifactFS struct {
	tree.FS
	location location
	// fromSpec holds the patterns of the source object, which win over those of ignore files.
	fromSpec tree.IgnorePatterns
	// byDir holds the patterns of the ignore files in and above a folder.
	byDir map[string]tree.IgnorePatterns
}

func newArtifactFS(files tree.FS, at location) *artifactFS {
	return &artifactFS{
		FS: files, location: at,
		fromSpec: tree.ParseIgnore(at.Root, at.Ignore),
		byDir:    map[string]tree.IgnorePatterns{},
	}
}

func (a *artifactFS) patternsOver(dir string) tree.IgnorePatterns {
	patterns, known := a.byDir[dir]
	if known || !a.location.Git {
		return patterns
	}
	if parent := path.Dir(dir); parent != dir {
		patterns = a.patternsOver(parent)
	}
	if text, err := a.FS.ReadFile(path.Join(dir, sourceignore.IgnoreFile)); err == nil {
		patterns = slices.Concat(patterns, tree.ParseIgnore(dir, string(tree.Text(text))))
	}
	a.byDir[dir] = patterns
	return patterns
}

func (a *artifactFS) leavesOut(file string) bool {
	copies := func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) }
	if len(a.location.Copied) > 0 && !slices.ContainsFunc(a.location.Copied, copies) {
		return true
	}
	return slices.Concat(a.patternsOver(path.Dir(file)), a.fromSpec).Ignores(file)
}

// Stat implements tree.FS.
func (a *artifactFS) Stat(name string) tree.Kind {
	kind := a.FS.Stat(name)
	if kind == tree.File && a.leavesOut(name) {
		return tree.Missing
	}
	return kind
}

// ReadFile implements tree.FS.
func (a *artifactFS) ReadFile(name string) ([]byte, error) {
	content, err := a.FS.ReadFile(name)
	if err == nil && a.leavesOut(name) {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return content, err
}

// artifactEnv serves an artifact in place of its whole source.
type artifactEnv struct {
	unit.Env
	files *artifactFS
}

// Open implements unit.Env.
func (e artifactEnv) Open(source unit.Source) (tree.FS, error) {
	if source == e.files.location.Source {
		return e.files, nil
	}
	return e.Env.Open(source)
}
