package flux

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/fluxcd/pkg/sourceignore"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

var (
	alwaysIgnored tree.IgnorePatterns = sourceignore.VCSPatterns(nil)
	// ignoredByDefault lists what Flux leaves out of a source that has no ignore rule of its own.
	ignoredByDefault tree.IgnorePatterns = sourceignore.DefaultPatterns(nil)
)

// filter says which files of a source Flux keeps in its artifact.
type filter struct {
	// Verbatim means that the source is passed on as it is, so that no ignore rule counts.
	Verbatim bool `json:",omitempty"`
	// Ignore holds the patterns of the source object, and Unseen means that git does not show that object.
	Ignore string `json:",omitempty"`
	Unseen bool   `json:",omitempty"`
	// RulesInFiles means that an ignore file of the tree under review holds a rule. The plan finds that out,
	// because a render that searched for one would depend on every folder.
	RulesInFiles bool `json:",omitempty"`
	// Copied, if not empty, lists the globs of the files that a generated artifact holds.
	// Excluded holds the patterns that its generator leaves out.
	Copied   []string `json:",omitempty"`
	Excluded string   `json:",omitempty"`
}

func rulesIn(files tree.FS, dir string) tree.IgnorePatterns {
	// Most folders have no such file. A read that fails is recorded by the tree.
	text, _ := files.ReadFile(path.Join(dir, sourceignore.IgnoreFile))
	return tree.ParseIgnore(dir, string(tree.Text(text)))
}

// holdsRules reports whether any ignore file under root holds a rule.
func holdsRules(files tree.FS, root string) (found bool) {
	holds := func(name string) bool {
		return strings.HasSuffix(name, sourceignore.IgnoreFile) && tree.Under(name, root) &&
			len(rulesIn(files, path.Dir(name))) > 0
	}
	if whole, listed := files.(*tree.Tree); listed {
		return slices.ContainsFunc(whole.Paths(), holds)
	}
	err := tree.Walk(files, root, func(name string, _ tree.Entry) error {
		found = found || holds(name)
		return nil
	})
	// What could not be searched may hold one.
	return found || err != nil
}

// artifactFS is a source without the files that Flux leaves out of its artifact.
type artifactFS struct {
	tree.FS
	location location
	// fromSpec holds the patterns of the source object, which win over those of ignore files.
	fromSpec, excluded tree.IgnorePatterns
	// byDir holds the patterns of the ignore files in and above a folder.
	byDir map[string]tree.IgnorePatterns
	// hasOwnRules reports whether any rule, wherever it is written, takes the place of the default list.
	hasOwnRules func() bool
}

func newArtifactFS(files tree.FS, at location) *artifactFS {
	a := &artifactFS{
		FS: files, location: at, byDir: map[string]tree.IgnorePatterns{},
		fromSpec: tree.ParseIgnore(at.Root, at.Ignore), excluded: tree.ParseIgnore(at.Root, at.Excluded),
	}
	a.hasOwnRules = sync.OnceValue(func() bool {
		return len(a.fromSpec) > 0 || at.RulesInFiles || (!at.Source.Local() && holdsRules(files, at.Root))
	})
	return a
}

func (a *artifactFS) patternsOver(dir string) tree.IgnorePatterns {
	patterns, known := a.byDir[dir]
	if known || !tree.Under(dir, a.location.Root) {
		return patterns
	}
	if patterns = alwaysIgnored; dir != a.location.Root && dir != path.Dir(dir) {
		patterns = a.patternsOver(path.Dir(dir))
	}
	a.byDir[dir] = slices.Concat(patterns, rulesIn(a.FS, dir))
	return a.byDir[dir]
}

// onDefaultList reports whether the default list names a file, and no rule is seen to replace that list.
func (a *artifactFS) onDefaultList(file string) bool {
	return !a.location.Verbatim && ignoredByDefault.Ignores(file) && !a.hasOwnRules()
}

func (a *artifactFS) leavesOut(file string) bool {
	copies := func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) }
	switch at := a.location; {
	case len(at.Copied) > 0 && !slices.ContainsFunc(at.Copied, copies), a.excluded.Ignores(file):
		return true
	case at.Verbatim:
		return false
	// A source that git does not show may have rules that keep the file.
	case !at.Unseen && a.onDefaultList(file):
		return true
	}
	return slices.Concat(a.patternsOver(path.Dir(file)), a.fromSpec).Ignores(file)
}

// explain tells, in a stop, what the ignore rules have to do with its file.
func (a *artifactFS) explain(stop *unit.Stop) {
	switch {
	case stop.Missing != "" && a.FS.Stat(stop.Missing) == tree.File:
		stop.Reason = "the source leaves out " + stop.Missing + ", so Flux does not find it"
		if a.onDefaultList(stop.Missing) {
			stop.Reason += ". That is Flux's default for such files, until a .sourceignore holds a rule"
		}
		stop.Missing = ""
	case stop.File != "" && !a.location.Verbatim && ignoredByDefault.Ignores(stop.File):
		stop.Reason += ". The source's own ignore rules replace Flux's default list, so they must name this file too"
	}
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

// ReadDir implements tree.FS.
func (a *artifactFS) ReadDir(name string) ([]tree.Entry, error) {
	entries, err := a.FS.ReadDir(name)
	return slices.DeleteFunc(slices.Clone(entries), func(entry tree.Entry) bool {
		return entry.Kind == tree.File && a.leavesOut(path.Join(name, entry.Name))
	}), err
}

// ignoreFiles lists the places of the ignore files that bear on a folder from above.
func (l location) ignoreFiles() (inputs []unit.Input) {
	for dir := l.Dir; !l.Verbatim; dir = path.Dir(dir) {
		file := path.Join(dir, sourceignore.IgnoreFile)
		inputs = append(inputs, unit.Input{Source: l.Source, Path: file, Values: true})
		if dir == l.Root || dir == "." {
			break
		}
	}
	return inputs
}

// artifactEnv serves an artifact in place of its whole source.
type artifactEnv struct {
	unit.Env
	files *artifactFS
}

var _ unit.ChartTimer = artifactEnv{}

// TimeChart implements unit.ChartTimer.
func (e artifactEnv) TimeChart() (done func()) { return unit.TimeChart(e.Env) }

// Open implements unit.Env.
func (e artifactEnv) Open(source unit.Source) (tree.FS, error) {
	if source == e.files.location.Source {
		return e.files, nil
	}
	return e.Env.Open(source)
}
