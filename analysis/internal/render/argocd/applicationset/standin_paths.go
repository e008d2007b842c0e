package applicationset

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// This file reads stand-ins off the tree. It runs the generator with a marker for each unknown parameter, and
// matches the paths that come out against the files.

// marker matches the number of an unknown parameter. It has only what a template's functions leave alone.
var marker = regexp.MustCompile(`zzunknown(\d+)zz`)

// nameMarker is the marker of the first parameter, which is the name.
const nameMarker = "zzunknown0zz"

func (m *standInMaker) markerFor(key string) string {
	return fmt.Sprintf("zzunknown%dzz", slices.Index(m.parameters(), key))
}

func (m *standInMaker) parameters() []string { return append([]string{nameKey}, m.asked...) }

// markedIn lists the parameters whose markers a text holds, in order. One that is not known is "".
func (m *standInMaker) markedIn(text string) (keys []string) {
	for _, match := range marker.FindAllStringSubmatch(text, -1) {
		key := ""
		if i, err := strconv.Atoi(match[1]); err == nil && i < len(m.parameters()) {
			key = m.parameters()[i]
		}
		keys = append(keys, key)
	}
	return keys
}

// probed is a stand-in with the paths that still hold a marker.
type probed struct {
	standIn
	open []namedPath
}

// grow adds a stand-in for each file that a path can match and that no other stand-in reads.
func (m *standInMaker) grow(g generator, seeds []standIn) (grown []probed, err error) {
	seen := map[string]bool{}
	for round := seeds; len(round) > 0; {
		var all []probed
		for _, s := range round {
			if seen[s.key()] {
				continue
			}
			// A stand-in can take a round for each of its parameters.
			if seen[s.key()] = true; len(seen) > 2*maxStandIns {
				return nil, errTooManyStandIns
			}
			all = append(all, m.probe(g, s))
		}
		if m.tried > 2*maxApplications {
			return nil, errTooManyStandIns
		}
		round = nil
		for _, p := range all {
			next, complete := m.next(p)
			if round = append(round, next...); complete {
				grown = append(grown, p)
			}
		}
	}
	return grown, nil
}

func (m *standInMaker) probe(g generator, s standIn) probed {
	name := s.facts[nameKey]
	if name == "" {
		name = nameMarker
	}
	m.patterns = nil
	// What goes wrong is reported by the run that counts.
	applications, _ := m.on(s.cluster(name, m.asked, m.markerFor), g)
	m.tried += len(applications)
	paths := m.patterns
	for _, application := range applications {
		paths = append(paths, pathsOfApplication(application)...)
	}
	p := probed{standIn: s}
	for _, one := range paths {
		if marker.MatchString(one.name) {
			p.open = append(p.open, one)
		} else {
			m.taken[one.name] = true
		}
	}
	return p
}

// next lists the stand-ins that know more than this one. It is complete if it can do without that.
func (m *standInMaker) next(p probed) (next []standIn, complete bool) {
	for _, one := range p.open {
		if root, found := m.basePath(one.name); found {
			rooted, _ := p.with(root)
			return []standIn{rooted}, false
		}
	}
	var fallback []standIn
	for _, one := range p.open {
		for _, match := range m.matches(one) {
			knowsMore, fits := p.with(match.standIn)
			if fits && !one.optional && fallback == nil {
				fallback = []standIn{knowsMore}
			}
			if fits && !m.taken[match.path] {
				m.taken[match.path], next = true, append(next, knowsMore)
			}
		}
		if fallback != nil {
			// The other paths wait for the stand-ins that have this one.
			return append(fallback, next...), false
		}
	}
	return next, true
}

// basePath takes an annotation at the start of a path for the folder that the repository's paths start in: the
// root, or one above the ApplicationSet.
func (m *standInMaker) basePath(pattern string) (standIn, bool) {
	at := marker.FindStringIndex(pattern)
	key, rest := m.markedIn(pattern)[0], pattern[at[1]:]
	first, _, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	if at[0] > 0 || !strings.HasPrefix(key, annotationPrefix) || first == "" || marker.MatchString(first) {
		return standIn{}, false
	}
	above := strings.Split(path.Dir(m.Origin.Path), "/")
	for depth := range len(above) + 1 {
		root := path.Join(above[:depth]...)
		switch {
		case !m.existsOnASide(path.Join(root, first)):
			continue
		case rest[0] == '/':
			root = path.Clean(root)
		case root != "":
			root += "/"
		}
		return standIn{facts: map[string]string{key: root}}, true
	}
	return standIn{}, false
}

// sides are the tree and the files that only one side of the change has, so that both sides see the same paths.
func (m *standInMaker) sides() []tree.FS { return []tree.FS{m.files, m.oneSided} }

func (m *standInMaker) existsOnASide(name string) bool {
	return slices.ContainsFunc(m.sides(), func(files tree.FS) bool { return files.Stat(name) != tree.Missing })
}

// match is a path of the tree, with what it says of a cluster.
type match struct {
	standIn
	path string
}

// matches lists the paths that a pattern can mean. One with no known name in it is no evidence.
func (m *standInMaker) matches(pattern namedPath) []match {
	if !hasKnownName(marker.ReplaceAllString(pattern.name, "")) {
		return nil
	}
	found := []match{{path: "."}}
	segments := strings.Split(pattern.name, "/")
	for i, segment := range segments {
		kind := tree.Dir
		if pattern.values && i == len(segments)-1 {
			kind = tree.File
		}
		var below []match
		for _, above := range found {
			below = append(below, m.step(above, segment, kind)...)
		}
		found = below
	}
	return found
}

func hasKnownName(text string) bool { return strings.Trim(text, "/*") != "" }

// step matches one segment of a pattern against the entries of a folder.
func (m *standInMaker) step(above match, segment string, kind tree.Kind) (found []match) {
	keys := m.markedIn(segment)
	if len(keys) == 0 && !strings.Contains(segment, "*") {
		name := path.Join(above.path, segment)
		if slices.ContainsFunc(m.sides(), func(files tree.FS) bool { return files.Stat(name) == kind }) {
			return []match{{above.standIn, name}}
		}
		return nil
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(segment, "")), `\*`, ".*")
	form, err := regexp.Compile("^" + marker.ReplaceAllLiteralString(expression, `([A-Za-z0-9][\w.-]*)`) + "$")
	if err != nil {
		return nil
	}
	for _, name := range m.entries(above.path, kind) {
		values := form.FindStringSubmatch(name)
		s, fits := above.standIn, len(values) == len(keys)+1
		for i := 0; fits && i < len(keys); i++ {
			s, fits = s.with(knowing(keys[i], values[i+1]))
			fits = fits && keys[i] != "" && !slices.Contains(namesNoCluster, values[i+1])
		}
		if fits {
			found = append(found, match{s, path.Join(above.path, name)})
		}
	}
	return found
}

// namesNoCluster lists the names of the files and folders that lie among those of clusters, and serve them all.
var namesNoCluster = []string{
	"base", "bases", "common", "shared", "components", "templates", "Chart", "values", "kustomization",
}

func (m *standInMaker) entries(dir string, kind tree.Kind) (names []string) {
	for _, files := range m.sides() {
		// A folder that one side lacks has no entries there.
		entries, _ := files.ReadDir(dir)
		for _, entry := range entries {
			// To look into a submodule would fetch it in every review.
			if entry.Kind == kind && !entry.Submodule {
				names = append(names, entry.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// patternsOf lists the paths of a git generator, each up to its last unknown part.
func patternsOf(g *gitGenerator) (patterns []namedPath) {
	for i, p := range slices.Concat(g.Directories, g.Files) {
		marked := marker.FindAllStringIndex(p.Path, -1)
		if p.Exclude || marked == nil {
			continue
		}
		end := marked[len(marked)-1][1]
		// What follows it counts as long as it is plain, since it tells the folders of clusters from others.
		segments := strings.Split(p.Path[end:], "/")
		plain := 1
		for plain < len(segments) && !strings.ContainsAny(segments[plain], "*?[{") {
			plain++
		}
		patterns = append(patterns, namedPath{
			name: cleaned(p.Path[:end] + strings.Join(segments[:plain], "/")), optional: true,
			values: i >= len(g.Directories) && plain == len(segments),
		})
	}
	return patterns
}
