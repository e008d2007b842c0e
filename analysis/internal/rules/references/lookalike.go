package references

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
	"github.com/leadline-bot/leadline/config/spelling"
)

// lookalike is something that a dangling reference may have meant.
type lookalike struct {
	reference.Provision
	// description names it within the message, and hint is a sentence to add.
	description, hint string
	fixes             []model.Fix
}

// candidates is what a cluster has of a missing target's kind.
type candidates struct {
	ref reference.Reference
	// near lie in the target's namespace, and elsewhere have its name in another.
	near, elsewhere []reference.Provision
}

func (s *search) candidatesFor(ref reference.Reference) candidates {
	c := candidates{ref: ref}
	for _, p := range s.ofKind(ref.Name.Object.Cluster, ref.Target) {
		if p.By == ref.Name.Object {
			continue
		}
		if p.Name == ref.Target.Name {
			c.elsewhere = append(c.elsewhere, p)
		} else if selector.SameNamespace(p.Namespace, ref.Target.Namespace) != selector.No {
			c.near = append(c.near, p)
		}
	}
	return c
}

// findLookalike tries the surest evidence first. A field that only has the shape of a reference gets only that.
func (s *search) findLookalike(ref reference.Reference) (lookalike, bool) {
	c := s.candidatesFor(ref)
	ways := []func(candidates) (lookalike, bool){s.hashed, madeByNamed, misspelt}
	if ref.Listed != nil {
		ways = append(ways,
			s.withoutOrdinal, s.ofOtherKind, s.inOtherNamespace, s.wordOff, s.unusedSibling, s.elsewhereInGit)
	}
	for _, way := range ways {
		if like, found := way(c); found {
			return like, !refersTo(ref.Name.Object, like.ID) || like.Made != nil && like.By.Name == ref.Target.Name
		}
	}
	return lookalike{}, false
}

// only returns the one name among those near that matches.
func (c candidates) only(matches func(reference.Provision) bool) (lookalike, bool) {
	found := slices.DeleteFunc(slices.Clone(c.near), func(p reference.Provision) bool { return !matches(p) })
	if len(slices.CompactFunc(found, func(a, b reference.Provision) bool { return a.Name == b.Name })) != 1 {
		return lookalike{}, false
	}
	meant := found[0]
	like := lookalike{Provision: meant, description: "`" + meant.Name + "`", fixes: retarget(c.ref, meant.Name)}
	if like.Made != nil && like.By.Name != like.Name {
		like.hint = " " + like.By.Title() + " makes `" + like.Name + "`."
	}
	return like, true
}

func (s *search) hashed(c candidates) (lookalike, bool) {
	referrer, target := c.ref.Name.Object, c.ref.Target
	for _, p := range s.ofKind(referrer.Cluster, target) {
		if p.By.Origin.Unhashed == target.Name && (p.By.Unit == referrer.Unit || p.Namespace == target.Namespace) {
			return lookalike{
				Provision: p, description: "a generated one with a hash after that name",
				hint: " Kustomize adds the hash only to references in the same build and namespace, " +
					"and in fields that it knows.",
			}, true
		}
	}
	return lookalike{}, false
}

// madeByNamed finds what is made of an object that the reference names in its place.
func madeByNamed(c candidates) (lookalike, bool) {
	isMade := func(p reference.Provision) bool {
		// A release gives its own name to all of its objects, so a maker of many things proves nothing.
		return p.Made != nil && p.By.Name == c.ref.Target.Name &&
			(p.By.Entry().IsPassive() || p.Kind == "Service")
	}
	if i := slices.IndexFunc(c.near, isMade); i >= 0 {
		// The catalog lists first what is most often meant.
		return c.only(func(p reference.Provision) bool { return p.ID == c.near[i].ID })
	}
	return lookalike{}, false
}

// withoutOrdinal finds the numbered things, such as a StatefulSet's claims, whose name the reference has without one.
func (s *search) withoutOrdinal(c candidates) (lookalike, bool) {
	first := c.ref.Target
	first.Name += "-0"
	for _, p := range s.providers(s.Head, c.ref.Name.Object, first) {
		if p.Name == c.ref.Target.Name+"-*" {
			p.Name = first.Name
			c.near = []reference.Provision{p}
			return c.only(func(reference.Provision) bool { return true })
		}
	}
	return lookalike{}, false
}

func misspelt(c candidates) (lookalike, bool) {
	var names []string
	for _, p := range c.near {
		names = append(names, p.Name)
	}
	meant := nearName(c.ref.Target.Name, names)
	return c.only(func(p reference.Provision) bool { return p.Name == meant })
}

// nearName returns the name that another is a misspelling of, or "". Another number at the end is no misspelling.
func nearName(name string, names []string) string {
	const digits = "0123456789"
	meant := spelling.Nearest(name, names)
	if strings.TrimRight(meant, digits) == strings.TrimRight(name, digits) {
		return ""
	}
	return meant
}

func setField(title string, field object.Node, value string) []model.Fix {
	return model.FixBy(title, model.Edit{Op: model.Set, At: model.Field(field), Value: value})
}

func (s *search) ofOtherKind(c candidates) (lookalike, bool) {
	for _, kind := range c.ref.Alternatives() {
		other := c.ref.Target
		other.Kind = kind
		if found := s.providers(s.Head, c.ref.Name.Object, other); len(found) > 0 {
			like := lookalike{Provision: found[0], description: "a " + kind + " of that name"}
			if c.ref.Holder.IsMap() {
				like.fixes = setField("Name the kind "+kind, c.ref.Holder.Get("kind"), kind)
			}
			return like, true
		}
	}
	return lookalike{}, false
}

func (s *search) inOtherNamespace(c candidates) (lookalike, bool) {
	if len(c.elsewhere) == 0 || mayBeReplicated(s.Head.Cluster(c.ref.Name.Object.Cluster), c.elsewhere) {
		return lookalike{}, false
	}
	found := lookalike{Provision: c.elsewhere[0]}
	found.description = "one in the namespace `" + found.Namespace + "`"
	key := c.ref.Listed.Namespace
	if key != "" && key != catalog.AnyNamespace && c.ref.Holder.IsMap() && len(c.elsewhere) == 1 {
		found.fixes = setField("Name its namespace", c.ref.Holder.Get(key), found.Namespace)
	}
	return found, true
}

// wordOff finds a name with a word more or less, which nothing uses. Only git can provide one of Flux's sources, and
// many releases share one.
func (s *search) wordOff(c candidates) (lookalike, bool) {
	isSource := c.ref.Target.Group == flux.SourceGroup
	like, found := c.only(func(p reference.Provision) bool {
		return differsByWord(p.Name, c.ref.Target.Name) && (isSource || s.isUnused(p))
	})
	return like, found && s.isRendered(c.ref.Name.Object.Cluster, c.ref.Target) && (isSource || !s.isEstablished(c.ref))
}

// unusedSibling finds the one thing of the target's kind that the change adds beside the referrer, and nothing uses.
func (s *search) unusedSibling(c candidates) (lookalike, bool) {
	referrer := c.ref.Name.Object
	like, found := c.only(func(p reference.Provision) bool {
		// A vendor's chart prints many things that only its operator reads.
		isBeside := p.By.Unit == referrer.Unit && !p.By.Origin.Remote
		return isBeside && !s.Audit && slices.Contains(s.added[referrer.Unit], p) && s.isUnused(p) &&
			sharesWord(p.Name, c.ref.Target.Name)
	})
	return like, found && s.isRendered(referrer.Cluster, c.ref.Target)
}

// isUnused reports whether something is there to be named, and nothing in git names it.
func (s *search) isUnused(p reference.Provision) bool {
	// An operator uses what it makes for itself, and a label can ask a controller to pick an object up.
	if p.Made != nil && !p.By.Entry().IsPassive() || len(s.referencesTo(p)) > 0 {
		return false
	}
	return p.Kind == "Service" || !slices.ContainsFunc(s.Head.Cluster(p.By.Cluster).All(), func(o *object.Object) bool {
		return o != p.By && bytes.Contains(o.JSON, []byte(p.Name)) &&
			slices.ContainsFunc(reference.Mentions(o.Root(), nil), func(m reference.Mention) bool {
				return m.Name.Str() == p.Name && m.CanName(p.GroupKind())
			})
	})
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' })
}

// differsByWord reports whether one name is the other with one more word, or a long one with a word replaced.
func differsByWord(a, b string) bool {
	short, long := wordsOf(a), wordsOf(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	for i := range long {
		rest := slices.Delete(slices.Clone(long), i, i+1)
		if len(short) == len(long) && len(long) > 2 && slices.Equal(slices.Delete(slices.Clone(short), i, i+1), rest) ||
			len(short) > 0 && slices.Equal(short, rest) {
			return true
		}
	}
	return false
}

func sharesWord(a, b string) bool {
	return slices.ContainsFunc(wordsOf(a), func(word string) bool { return slices.Contains(wordsOf(b), word) })
}

// replicatorAnnotation matches the annotations of the controllers that copy Secrets and ConfigMaps.
var replicatorAnnotation = regexp.MustCompile(
	`reflector\.v1\.k8s\.emberstack\.com|replicator\.v1\.mittwald\.de|kubed\.appscode\.com/sync`)

// mayBeReplicated reports whether a controller may copy one of the originals into other namespaces.
func mayBeReplicated(cluster model.Inventory, originals []reference.Provision) bool {
	id := originals[0].ID
	if id.Kind != "Secret" && id.Kind != "ConfigMap" {
		return false
	}
	isMarked := func(p reference.Provision) bool { return replicatorAnnotation.Match(p.By.JSON) }
	namesIt := func(o *object.Object) bool { return bytes.Contains(o.JSON, []byte(`"`+id.Name+`"`)) }
	return slices.ContainsFunc(originals, isMarked) || slices.ContainsFunc(cluster.Declared("ClusterPolicy"), namesIt)
}
