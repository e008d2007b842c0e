package applicationset

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// folders lists the deepest folders that hold all that the generator can match.
func (g *gitGenerator) folders() []string {
	var folders []string
	for _, p := range slices.Concat(g.Directories, g.Files) {
		if !p.Exclude {
			folders = append(folders, fixedFolder(p.Path))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func fixedFolder(pattern string) string {
	if wild := strings.IndexAny(pattern, `*?[{\`); wild >= 0 {
		pattern = pattern[:wild]
	}
	return path.Dir(strings.TrimPrefix(pattern, "/"))
}

func (r repository) path(name string) string { return path.Join(r.Root, name) }

func (e *evaluation) git(g *gitGenerator) ([]params, error) {
	if len(g.Directories)+len(g.Files) == 0 {
		return nil, errors.New("a git generator needs directories or files")
	}
	e.patterns = append(e.patterns, patternsOf(g)...)
	key := fmt.Sprint(g.RepoURL, g.Revision, g.Directories, g.Files, g.PathParamPrefix)
	if _, known := e.found[key]; !known {
		sets, err := e.matching(*g)
		if err != nil {
			return nil, err
		}
		e.found[key] = sets
	}
	sets := make([]params, len(e.found[key]))
	for i, set := range e.found[key] {
		sets[i] = copyParams(set)
	}
	return sets, e.addValues(sets, g.Values)
}

// matching gives a parameter set for each match. What a stand-in leaves open of the address is this repository's.
func (e *evaluation) matching(g gitGenerator) ([]params, error) {
	unknown := unknownParts.MatchString
	if unknown(g.Revision) {
		g.Revision = "HEAD"
	}
	located, found := repository{Root: "."}, true
	if !unknown(g.RepoURL) {
		located, found = e.locate(&g)
	}
	if !found {
		return nil, unit.Skipped("the git generator's repository %s could not be located", g.RepoURL)
	}
	files, err := e.open(located.Source)
	if err != nil {
		return nil, err
	}
	if len(g.Directories) > 0 {
		return e.directories(&g, files, located)
	}
	return e.files(&g, files, located)
}

func (e *evaluation) directories(g *gitGenerator, files tree.FS, located repository) ([]params, error) {
	depth := 0
	for _, p := range g.Directories {
		depth = max(depth, strings.Count(p.Path, "/"))
	}
	var sets []params
	names, err := find(files, located, g.folders(), func(name string, entry tree.Entry) (take, enter bool) {
		visible := entry.Kind == tree.Dir && !entry.Link && !strings.HasPrefix(entry.Name, ".")
		return visible && chosen(g.Directories, name, matchesFolder), visible && strings.Count(name, "/") < depth
	})
	for _, name := range names {
		set := params{}
		e.addPath(set, g.PathParamPrefix, name, "")
		sets = append(sets, set)
	}
	return sets, err
}

func (e *evaluation) files(g *gitGenerator, files tree.FS, located repository) ([]params, error) {
	names, err := find(files, located, g.folders(), func(name string, entry tree.Entry) (take, enter bool) {
		// `git ls-files` does not look into a submodule.
		return entry.Kind == tree.File && chosen(g.Files, name, matchesFile), !entry.Link && !entry.Submodule
	})
	if err != nil {
		return nil, err
	}
	var sets []params
	for _, name := range names {
		written, err := readParams(files, located.path(name))
		if err != nil {
			return nil, unit.StopInFile(located.Source, located.path(name), err)
		}
		for _, set := range written {
			if !e.Set.GoTemplate {
				set = textParams(set)
			}
			set = copyParams(set)
			e.addPath(set, g.PathParamPrefix, path.Dir(name), path.Base(name))
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// find lists, in order, the paths under some folders that choose takes.
func find(
	files tree.FS, located repository, folders []string,
	choose func(name string, entry tree.Entry) (take, enter bool),
) ([]string, error) {
	var names []string
	for _, folder := range folders {
		err := tree.Walk(files, located.path(folder), func(name string, entry tree.Entry) error {
			name = strings.TrimPrefix(name, located.Root+"/")
			take, enter := choose(name, entry)
			if take {
				names = append(names, name)
			}
			if !enter {
				return fs.SkipDir
			}
			return nil
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// chosen reports whether a pattern includes the name and none excludes it.
func chosen(patterns []pattern, name string, matches func(pattern, name string) bool) bool {
	includes := func(p pattern) bool { return !p.Exclude && matches(p.Path, name) }
	excludes := func(p pattern) bool { return p.Exclude && matches(p.Path, name) }
	return slices.ContainsFunc(patterns, includes) && !slices.ContainsFunc(patterns, excludes)
}

func matchesFolder(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}

var pathspecToRegexp = strings.NewReplacer(`\*`, ".*", `\?`, ".", `\[!`, "[^", `\[\^`, "[^", `\[`, "[", `\]`, "]")

// matchesFile matches as `git ls-files` does, where a star crosses folders.
// Braces mean that Argo CD's newer globbing is on, as git would match nothing.
func matchesFile(pattern, name string) bool {
	pattern = path.Clean(pattern)
	if strings.Contains(pattern, "{") {
		matched, _ := doublestar.Match(pattern, name)
		return matched
	}
	matched, _ := regexp.MatchString("^"+pathspecToRegexp.Replace(regexp.QuoteMeta(pattern))+"$", name)
	return matched || tree.Under(name, pattern)
}

// readParams reads a file that holds one map or a list of them.
func readParams(files tree.FS, name string) ([]params, error) {
	content, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	documents, err := object.Documents(content)
	if len(documents) == 0 {
		return []params{{}}, err
	}
	var one params
	if yaml.Unmarshal(documents[0].JSON, &one) == nil {
		return []params{one}, nil
	}
	var many []params
	if yaml.Unmarshal(documents[0].JSON, &many) != nil {
		return nil, &object.DecodeError{
			Line: documents[0].Line,
			Err:  errors.New("a git generator's file holds a map or a list of maps"),
		}
	}
	return many, nil
}

// addPath adds the parameters that describe a folder, and a file in it if one is named.
func (e *evaluation) addPath(set params, prefix, folder, file string) {
	described := params{"basename": path.Base(folder), "basenameNormalized": normalize(path.Base(folder))}
	if file != "" {
		described["filename"], described["filenameNormalized"] = file, normalize(file)
	}
	segments := strings.Split(folder, "/")
	if e.Set.GoTemplate {
		described["path"], described["segments"] = folder, segments
		if prefix == "" {
			set["path"] = described
		} else {
			set[prefix] = params{"path": described}
		}
		return
	}
	name := strings.TrimPrefix(prefix+".path", ".")
	set[name] = folder
	for key, value := range described {
		set[name+"."+key] = value
	}
	for i, segment := range segments {
		set[fmt.Sprintf("%s[%d]", name, i)] = segment
	}
}
