package values

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
	"github.com/leadline-bot/leadline/config/spelling"
)

// maxNamed is how many keys a message offers.
const maxNamed = 3

// guess is what a stray key was meant to be.
type guess struct {
	// keys lists the likely keys, or with parts the key that each of those was meant to be.
	keys  []object.Path
	parts []object.Path
	// sure means that moving the value there is the right edit.
	sure bool
	// misspelt means that a key beside it is spelt almost the same.
	misspelt bool
}

// realKey is a key that the chart reads.
type realKey struct {
	path     object.Path
	view     usage.View
	standard object.Node
}

func (k realKey) name() string { return k.path[len(k.path)-1].Key }

// guesser finds the real keys that the strays of one set of values resemble.
type guesser struct {
	given object.Node
	keys  []realKey
	// former is the chart at base, if it is known.
	former *helm.Description
}

func newGuesser(chart, former *helm.Description, given object.Node) *guesser {
	g := &guesser{given: given, former: former}
	g.collect(given, object.Wrap(chart.Defaults), chart.Root.View())
	return g
}

// collect lists the keys that templates name or the defaults show, also under the names and items that are given.
func (g *guesser) collect(given, defaults object.Node, view usage.View) {
	for _, item := range given.Items() {
		g.collect(item, object.Node{}, view.Child(usage.Any))
	}
	if given.IsList() {
		return
	}
	names := slices.Concat(view.Names(), defaults.Keys(), given.Keys())
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		inner, standard := view.Child(name), defaults.Get(name)
		if name == usage.Any || !inner.Read() {
			continue
		}
		isEntry := slices.ContainsFunc(standard.Keys(), func(field string) bool { return inner.Child(field).Named })
		if inner.Named || isEntry || standard.Written() && inner.Whole() {
			g.keys = append(g.keys, realKey{given.Get(name).Path(), inner, standard})
		}
		g.collect(given.Get(name), standard, inner)
	}
}

func (g *guesser) guess(node object.Node) guess {
	key := node.Path()
	siblings := g.where(func(k realKey) bool {
		return len(k.path) == len(key) && k.path.HasPrefix(parentOf(key)) && k.name() != node.Key()
	})
	fitting := slices.DeleteFunc(slices.Clone(siblings), func(k realKey) bool { return !fits(node, k) })
	if slip := slipFor(node.Key(), fitting); slip != nil {
		return guess{keys: slip, sure: true, misspelt: true}
	}
	if slip := slipFor(node.Key(), siblings); slip != nil && node.IsMap() {
		return guess{keys: slip, misspelt: true}
	}
	if moved := g.elsewhere(node); moved.keys != nil {
		return moved
	}
	if slip := slipFor(node.Key(), siblings); slip != nil {
		return guess{keys: slip, misspelt: true}
	}
	if successors := g.successors(node); successors != nil {
		return guess{keys: successors, sure: len(successors) == 1}
	}
	if parts := g.byParts(node); parts.keys != nil {
		return parts
	}
	return guess{keys: best(siblings, func(k realKey) int { return kinship(node.Key(), k.name()) })}
}

func (g *guesser) where(wanted func(realKey) bool) []realKey {
	var found []realKey
	for _, key := range g.keys {
		if wanted(key) {
			found = append(found, key)
		}
	}
	return found
}

// fits reports whether a value has the shape that a key takes, and some part of it would be read there.
func fits(node object.Node, key realKey) bool {
	switch standard := key.standard; {
	case !node.Exists():
		return true
	case standard.Exists() && !key.view.Typed() && isScalar(standard) != isScalar(node) && standard.Value != "":
		return false
	case isScalar(node):
		return key.view.Whole() || len(key.view.Names()) == 0
	}
	return !node.IsMap() || isBlank(node) || key.view.Whole() ||
		slices.ContainsFunc(node.Keys(), func(name string) bool { return key.view.Child(name).Read() })
}

var separators = strings.NewReplacer("-", "", "_", "")

func slipFor(name string, siblings []realKey) []object.Path {
	// Nearest allows no slip in a short name, but the few keys of one map leave no doubt.
	padding := strings.Repeat(" ", max(0, 4-len(name)))
	var names []string
	for _, key := range siblings {
		if strings.EqualFold(separators.Replace(name), separators.Replace(key.name())) {
			return []object.Path{key.path}
		}
		names = append(names, key.name()+padding)
	}
	if i := slices.Index(names, spelling.Nearest(name+padding, names)); i >= 0 {
		return []object.Path{siblings[i].path}
	}
	return nil
}

// elsewhere finds the nearest keys of the same name at another level.
func (g *guesser) elsewhere(node object.Node) guess {
	key := node.Path()
	namesakes := g.where(func(k realKey) bool { return k.name() == node.Key() && fits(node, k) })
	nearness := func(k realKey) int {
		shared := sharedSteps(parentOf(key), parentOf(k.path))
		dropped, added := len(key)-1-shared, len(k.path)-1-shared
		// Every part of a chart has an "enabled", so one in another part is no sign.
		if len(namesakes) > 1 && (dropped > 0 && added > 0 || dropped+added > 2) || node.Key() == "enabled" && dropped+added > 1 {
			return 0
		}
		score := 100 - 8*(dropped+added) - 2*len(unread(node, k.view))
		if g.given.At(k.path).Written() {
			score -= 4
		}
		return max(score, 1)
	}
	if keys := best(namesakes, nearness); keys != nil {
		return guess{keys: keys, sure: len(keys) == 1}
	}
	return guess{keys: g.likeliest(node, namesakes, nearness)}
}

// likeliest narrows many keys to those where the value would make a difference, and then to the blocks that the values deal with.
func (g *guesser) likeliest(node object.Node, keys []realKey, score func(realKey) int) []object.Path {
	keys = slices.DeleteFunc(slices.Clone(keys), func(k realKey) bool {
		return g.given.At(k.path).Written() || reflect.DeepEqual(node.Value, k.standard.Value) || !isTrue(node) && !isTrue(k.standard)
	})
	if found := best(keys, score); found != nil {
		return found
	}
	return best(slices.DeleteFunc(keys, func(k realKey) bool { return !g.given.At(parentOf(k.path)).Written() }), score)
}

// sharedSteps counts the steps of the shorter path that the longer has too, in order.
func sharedSteps(a, b object.Path) int {
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := 0
	for _, step := range a {
		if i := slices.IndexFunc(b, step.Same); i >= 0 {
			shared, b = shared+1, b[i+1:]
		}
	}
	return shared
}

// successors finds the keys that a new version of the chart has in place of one that the former read.
func (g *guesser) successors(node object.Node) []object.Path {
	key := node.Path()
	if g.former == nil || !viewAt(g.former.Root.View(), key).Read() {
		return nil
	}
	standard := object.Wrap(g.former.Defaults).At(key)
	added := g.where(func(k realKey) bool { return !viewAt(g.former.Root.View(), k.path).Read() && fits(node, k) })
	return best(added, func(k realKey) int {
		shared := sharedWords(node.Key(), k.path.String())
		sameDefault := isTrue(standard) && standard.Value != true && reflect.DeepEqual(standard.Value, k.standard.Value)
		switch {
		case sameDefault && shared > 0:
			return 100 + sharedWords(key.String(), k.path.String())
		case shared == len(words(node.Key())) && shared > 1:
			return sharedWords(key.String(), k.path.String())
		}
		return 0
	})
}

// byParts guesses for each key of a map, which may be one level too many.
func (g *guesser) byParts(node object.Node) guess {
	whole := guess{sure: true}
	for _, field := range node.Fields() {
		part := g.guess(field)
		if !part.sure {
			return guess{}
		}
		if part.parts == nil {
			part.parts = []object.Path{field.Path()}
		}
		whole.keys, whole.parts = append(whole.keys, part.keys...), append(whole.parts, part.parts...)
	}
	return whole
}

// best returns the few keys with the highest score above 0.
func best(keys []realKey, score func(realKey) int) []object.Path {
	var found []object.Path
	highest := 1
	for _, key := range keys {
		switch points := score(key); cmp.Compare(points, highest) {
		case 1:
			found, highest = []object.Path{key.path}, points
		case 0:
			found = append(found, key.path)
		}
	}
	if len(found) > maxNamed {
		return nil
	}
	return found
}

// kinship scores names of which one has all the words of the other, as replicas and replicaCount do.
func kinship(a, b string) int {
	fewer, more := min(len(words(a)), len(words(b))), max(len(words(a)), len(words(b)))
	if fewer == 0 || a == "enabled" || b == "enabled" || sharedWords(a, b) < fewer {
		return 0
	}
	return max(0, 3-(more-fewer))
}

var word = regexp.MustCompile(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

func words(name string) []string {
	found := word.FindAllString(name, -1)
	for i := range found {
		found[i] = strings.TrimSuffix(strings.ToLower(found[i]), "s")
	}
	return found
}

// minStem is the length from which a word counts as the start of a longer one, as log is of logging.
const minStem = 3

func sharedWords(a, b string) int {
	shared, others := 0, words(b)
	for _, one := range words(a) {
		if slices.ContainsFunc(others, func(other string) bool {
			return one == other || min(len(one), len(other)) >= minStem && (strings.HasPrefix(one, other) || strings.HasPrefix(other, one))
		}) {
			shared++
		}
	}
	return shared
}
