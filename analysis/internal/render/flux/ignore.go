package flux

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/leadline-bot/leadline/analysis/internal/model/ignore"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

const ignoreFile = ".sourceignore"

// ignoredByDefault lists the YAML files that Flux leaves out of a source unasked.
var ignoredByDefault = ignore.Read(".", strings.Join([]string{
	".github/", ".circleci/", ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml", "cloudbuild.yaml",
	"codeship-services.yml", "codeship-steps.yml", ".goreleaser.yml", ".sops.yaml", ".flux.yaml",
}, "\n"))

// packed is a source without the files that Flux leaves out of its artifact.
type packed struct {
	tree.FS
	location location
	own      []ignore.Pattern
	// byDir holds the patterns of the ignore files in and above a folder.
	byDir map[string][]ignore.Pattern
}

func pack(files tree.FS, at location) *packed {
	return &packed{FS: files, location: at, own: ignore.Read(at.Root, at.Ignore), byDir: map[string][]ignore.Pattern{}}
}

func (p *packed) patternsOver(dir string) []ignore.Pattern {
	patterns, known := p.byDir[dir]
	if known || !p.location.Git {
		return patterns
	}
	if parent := path.Dir(dir); parent != dir {
		patterns = p.patternsOver(parent)
	}
	if text, err := p.FS.ReadFile(path.Join(dir, ignoreFile)); err == nil {
		patterns = slices.Concat(patterns, ignore.Read(dir, string(tree.Text(text))))
	}
	p.byDir[dir] = patterns
	return patterns
}

func (p *packed) leavesOut(file string) bool {
	copied := p.location.Copied
	if len(copied) > 0 && !slices.ContainsFunc(copied, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) }) {
		return true
	}
	return ignore.Covers(slices.Concat(p.patternsOver(path.Dir(file)), p.own), file)
}

// Stat implements tree.FS.
func (p *packed) Stat(name string) tree.Kind {
	kind := p.FS.Stat(name)
	if kind == tree.File && p.leavesOut(name) {
		return tree.Missing
	}
	return kind
}

// ReadFile implements tree.FS.
func (p *packed) ReadFile(name string) ([]byte, error) {
	content, err := p.FS.ReadFile(name)
	if err == nil && p.leavesOut(name) {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return content, err
}

// packedEnv serves a packed source in place of the whole one.
type packedEnv struct {
	unit.Env
	files *packed
}

// Open implements unit.Env.
func (e packedEnv) Open(source unit.Source) (tree.FS, error) {
	if source == e.files.location.Source {
		return e.files, nil
	}
	return e.Env.Open(source)
}
