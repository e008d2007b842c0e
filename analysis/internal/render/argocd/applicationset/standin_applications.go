package applicationset

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// The most stand-in clusters of one generator, and the most Applications of one ApplicationSet on them.
const (
	maxStandIns     = 200
	maxApplications = 2000
)

var errTooManyStandIns = unit.Skipped(
	"git does not list its clusters, and it would need more than %d stand-in clusters or %d Applications on them",
	maxStandIns, maxApplications,
).WithRemedy(unit.ListClusters)

// standInMaker runs the generators that ask for clusters, where git lists none.
type standInMaker struct {
	*evaluation
	files, oneSided tree.FS
	// actions holds what stands between braces, and asked the labels and annotations that they name.
	actions, asked []string
	// taken holds the paths that some stand-in reads, and named the key of the stand-in that has each name.
	taken map[string]bool
	named map[string]string
	// tried counts the Applications that were made only to see their paths.
	tried int
	// made holds the Applications so far, by name.
	made map[string]*object.Object
}

func newStandInMaker(e *evaluation) (*standInMaker, error) {
	files, err := e.open(unit.Source{})
	oneSided := map[string][]byte{}
	for _, file := range e.OneSided {
		oneSided[file] = []byte{}
	}
	actions := plainTag.FindAllString(strings.Join(e.Set.templates(), "\n"), -1)
	return &standInMaker{
		evaluation: e, files: files, oneSided: tree.FromMap(oneSided), actions: actions, asked: askedIn(actions),
		taken: map[string]bool{}, named: map[string]string{}, made: map[string]*object.Object{},
	}, err
}

// on runs a generator as if Argo CD knew one cluster. Stand-ins never meet, so they cannot clash in a merge.
func (m *standInMaker) on(cluster Cluster, g generator) ([]*object.Object, error) {
	m.standIn = &cluster
	defer func() { m.standIn = nil }()
	return m.applications(g)
}

// candidate is an Application of a stand-in.
type candidate struct {
	probed
	cluster     string
	application *object.Object
	paths       []namedPath
}

// add gives a result a generator's Applications. After an error that skips, it still has those of other stand-ins.
func (m *standInMaker) add(result *unit.Result, g generator) error {
	// A real Application keeps its name.
	for _, application := range result.Objects {
		m.made[application.Name] = cmp.Or(m.made[application.Name], application)
	}
	standIns, err := m.standIns(g)
	if err != nil {
		return err
	}
	if m.onlyLocal(g, standIns) {
		applications, err := m.applications(g)
		result.Objects, result.Clusters = append(result.Objects, applications...), append(result.Clusters, LocalName)
		return err
	}
	var candidates []candidate
	var first error
	for _, s := range standIns {
		name := m.nameOf(s.standIn, g)
		applications, err := m.on(s.cluster(name, m.asked, placeholderFor), g)
		if err != nil && unit.StopFor(err).Status != unit.StatusSkipped {
			return err
		}
		first, result.Clusters = cmp.Or(first, err), append(result.Clusters, name)
		for _, application := range applications {
			candidates = append(candidates, candidate{s, name, application, pathsOfApplication(application)})
		}
		if len(m.made)+len(candidates) > maxApplications {
			return errTooManyStandIns
		}
	}
	// The set rests on them itself, also if they get no Application.
	result.StandIns = append(result.StandIns, unit.StandIn{
		Reason: "git does not list the clusters that its generators select", Remedy: unit.ListClusters,
		Owner: object.ID{Kind: "ApplicationSet", Name: m.Name},
	})
	return cmp.Or(m.keep(result, candidates, m.literalFields(g)), first)
}

func (m *standInMaker) standIns(g generator) ([]probed, error) {
	standIns, err := m.grow(g, m.seeds(g))
	if len(standIns) > maxStandIns {
		return nil, errTooManyStandIns
	}
	if slices.ContainsFunc(withNested([]generator{g}), func(g generator) bool {
		return g.Clusters != nil && g.Clusters.FlatList
	}) {
		// All clusters make one Application.
		return standIns[:min(1, len(standIns))], err
	}
	return standIns, err
}

// takesLocal reports whether Argo CD's own cluster, which has no labels, is all that a generator needs.
func (m *standInMaker) takesLocal(g generator) bool {
	first := slices.IndexFunc(withNested([]generator{g}), func(g generator) bool { return g.Clusters != nil })
	return first >= 0 && withNested([]generator{g})[first].Clusters.Selector.empty() && len(m.asked) == 0
}

// onlyLocal reports whether nothing shows another cluster than Argo CD's own, which needs no stand-in.
func (m *standInMaker) onlyLocal(g generator, standIns []probed) bool {
	return len(standIns) == 1 && m.takesLocal(g) && m.nameOf(standIns[0].standIn, g) == LocalName &&
		!slices.ContainsFunc(standIns[0].open, func(one namedPath) bool { return !one.optional })
}

// nameOf is the best name of a stand-in that no other has.
func (m *standInMaker) nameOf(s standIn, g generator) string {
	if len(s.facts)+len(s.has) == 0 && m.takesLocal(g) {
		return LocalName
	}
	names := s.names()
	for _, name := range names {
		if m.named[name] == "" || m.named[name] == s.key() {
			m.named[name] = s.key()
			return name
		}
	}
	return names[0]
}

// literalFields holds the fields of a generator's template that name a path in full.
func (m *standInMaker) literalFields(g generator) map[string]bool {
	literal := map[string]bool{}
	// The Applications were made from this template, so it is a map.
	template, _ := m.templateFor(g)
	for _, one := range pathsOf(sourcesOf(template), func(text string) string { return text }) {
		literal[one.field.String()] = one.literal
	}
	return literal
}

// keep adds the Applications whose paths exist, and lists the others as left out.
func (m *standInMaker) keep(result *unit.Result, candidates []candidate, literal map[string]bool) error {
	// An address is taken for this repository's if any of its paths is here.
	here := map[string]bool{}
	for _, c := range candidates {
		for _, one := range c.paths {
			here[one.url] = here[one.url] || (one.name != "" && m.existsOnASide(one.name))
		}
	}
	lacks := func(one namedPath) bool {
		known := unknownParts.ReplaceAllString(one.name, "")
		switch {
		case one.optional, literal[one.field.String()], strings.ContainsAny(known, "$*?["), !hasKnownName(known):
			return false
		}
		return known != one.name || (here[one.url] && m.files.Stat(one.name) == tree.Missing)
	}
	unknown := leftToOverrides(candidates)
	for _, c := range candidates {
		application, err := m.distinct(c, unknown)
		if err != nil {
			return err
		}
		if application == nil {
			continue
		}
		// The open paths come first, since a name that was made up hides that they match nothing.
		paths := append(c.ownOpen(), c.paths...)
		if i := slices.IndexFunc(paths, lacks); i >= 0 {
			result.LeftOut = append(result.LeftOut, c.leftOut(application, paths[i]))
			continue
		}
		result.Objects = append(result.Objects, application)
		result.StandIns = append(result.StandIns, c.described(application, literal))
	}
	return nil
}

// unknownParts matches the placeholders and the markers of a stand-in.
var unknownParts = regexp.MustCompile(regexp.QuoteMeta(UnknownPrefix) + `[^}]*\}|` + marker.String())

// unfilled matches what the plain syntax, and what Go, prints for a parameter that is missing.
var unfilled = regexp.MustCompile(`\{\{ *[\w./-]+ *\}\}|\\u003cno value\\u003e|<no value>`)

// leftToOverrides makes unknown, in JSON, each parameter that some stand-ins lack and others have. A real cluster
// can get it from one of a merge's overrides.
func leftToOverrides(candidates []candidate) func([]byte) []byte {
	lacking := map[string]int{}
	for _, c := range candidates {
		tags := unfilled.FindAllString(string(c.application.JSON), -1)
		slices.Sort(tags)
		for _, tag := range slices.Compact(tags) {
			lacking[tag]++
		}
	}
	return func(tag []byte) []byte {
		if lacking[string(tag)] == len(candidates) {
			return tag
		}
		return []byte(placeholderFor("value"))
	}
}

// distinct gives an Application a name of its own, or returns nil if another stand-in has the same one. A template
// that names all alike is meant for an Argo CD on each cluster, or for one cluster of each kind.
func (m *standInMaker) distinct(c candidate, unknown func([]byte) []byte) (*object.Object, error) {
	sources := func(o *object.Object) string {
		return string(o.Get("spec", "source").JSON()) + string(o.Get("spec", "sources").JSON())
	}
	own := c.application.Name
	for _, name := range []string{own, own + "-" + c.cluster, own + "-" + normalize(strings.Join(c.words, "-"))} {
		switch other := m.made[name]; {
		case other == nil:
			m.made[name] = c.application
			var fields map[string]any
			if err := json.Unmarshal(unfilled.ReplaceAllFunc(c.application.JSON, unknown), &fields); err != nil {
				return nil, err
			}
			object.Wrap(fields).Get("metadata").Map()["name"] = name
			return object.New(fields, m.Origin)
		case sources(other) == sources(c.application):
			return nil, nil
		}
	}
	return nil, nil
}

// ownOpen lists the open paths of a stand-in that are this Application's, since a matrix gives it several.
func (c candidate) ownOpen() []namedPath {
	return slices.DeleteFunc(slices.Clone(c.open), func(open namedPath) bool {
		named := strings.ReplaceAll(open.name, nameMarker, c.cluster)
		return !slices.ContainsFunc(c.paths, func(one namedPath) bool { return one.name == named })
	})
}

func (c candidate) leftOut(application *object.Object, lacking namedPath) unit.LeftOut {
	leftOut := unit.LeftOut{
		Application: application.Name, Cluster: c.cluster, Listed: c.listed,
		Path: unknownParts.ReplaceAllString(lacking.name, "*"), Field: lacking.field,
	}
	if !unknownParts.MatchString(lacking.url) {
		leftOut.URL = lacking.url
	}
	return leftOut
}

func (c candidate) described(application *object.Object, literal map[string]bool) unit.StandIn {
	described := unit.StandIn{
		Reason: "git does not list the clusters of its ApplicationSet, so `" + c.cluster + "` stands for one",
		Remedy: unit.ListClusters, Owner: application.ID, Cluster: c.cluster,
		FixedPaths: !slices.ContainsFunc(c.paths, func(one namedPath) bool { return !literal[one.field.String()] }),
		// A chart can cut a placeholder short.
		Texts: []string{UnknownPrefix},
	}
	for _, one := range c.paths {
		if literal[one.field.String()] {
			described.Paths = append(described.Paths, one.name)
		}
	}
	if c.facts[nameKey] == "" && c.cluster != LocalName {
		described.Texts = append(described.Texts, c.cluster)
	}
	for _, source := range sourcesOf(application.Root().Map()) {
		settings := source.Get("helm")
		described.LacksValues = described.LacksValues || (settings.Exists() && !settings.AllKnown())
	}
	return described
}
