package reference

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Mention is a field that the catalog does not know, and that has the shape of a reference.
type Mention struct {
	Name, holder object.Node
	// noun is what the field's key calls the target, in lower case. kind is set if the field spells that out.
	noun, kind string
	// marked is set when the key says that it holds a name, as `secretName` does and `secret` does not.
	marked bool
}

var (
	nameSuffix = regexp.MustCompile(`(KeyRef|KeySelector|Refs?|References?|Names?)$`)
	objectName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`)
	// namesNothing matches the keys of labels, and of what holds them.
	namesNothing = regexp.MustCompile(`^(metadata|status|selector|nodeSelector)$|[lL]abels$|/`)
	// nouns lists the other words for some kinds.
	nouns = map[string][]string{
		"PersistentVolumeClaim": {"claim", "pvc"}, "ConfigMap": {"cm"}, "ClusterIssuer": {"issuer"},
	}
)

// Mentions lists the fields under a root that can name another object. It leaves out those in known.
func Mentions(root object.Node, known []Reference) (found []Mention) {
	listed := map[string]bool{}
	for _, reference := range known {
		listed[reference.Name.Path().String()] = true
	}
	var visit func(key string, n object.Node)
	visit = func(key string, n object.Node) {
		m := Mention{Name: n, holder: n, noun: strings.ToLower(nameSuffix.ReplaceAllString(key, ""))}
		m.marked = nameSuffix.MatchString(key) || strings.HasPrefix(key, "existing") || n.IsMap()
		if n.IsMap() {
			m.Name, m.kind = n.Get("name"), n.Get("kind").Str()
		}
		if key != "name" && objectName.MatchString(m.Name.Str()) && !listed[m.Name.Path().String()] {
			found = append(found, m)
		}
		for key, field := range n.Fields() {
			// What is switched off names nothing.
			if isOff := field.Get("enabled").Value == false; !isOff && !namesNothing.MatchString(key) {
				visit(key, field)
			}
		}
		for _, item := range n.Items() {
			visit(key, item)
		}
	}
	visit("", root)
	return found
}

// CanName reports whether the field's key or its `kind` stands for a kind.
func (m Mention) CanName(kind catalog.GroupKind) bool {
	if m.kind != "" {
		return m.kind == kind.Kind
	}
	// A bare word such as `cluster` or `role` means too much outside the operator's own group.
	isCommon := kind.Group == "" || kind.Kind == "StorageClass" || kind.Group == m.Name.Object.Group
	if !isCommon && !m.marked {
		return false
	}
	words := append([]string{strings.ToLower(kind.Kind)}, nouns[kind.Kind]...)
	return slices.ContainsFunc(words, func(noun string) bool {
		return strings.HasSuffix(strings.TrimSuffix(m.noun, "s"), strings.TrimSuffix(noun, "s"))
	})
}

// IsMarked reports whether the field surely holds a name. Any other, such as `clientSecret`, can hold a password.
func (m Mention) IsMarked() bool { return m.marked }

// To reads the field as a reference to a kind. namespace is the one in which the referrer looks.
func (m Mention) To(kind catalog.GroupKind, namespace string) Reference {
	target := object.ID{Group: kind.Group, Kind: kind.Kind, Name: m.Name.Str()}
	if m.Name.Object.Catalog().Scope(kind) != catalog.Cluster {
		written := m.holder.Get("namespace")
		if !m.holder.IsMap() {
			written = m.holder.Parent().Get(nameSuffix.ReplaceAllString(m.holder.Key(), "") + "Namespace")
		}
		target.Namespace = cmp.Or(written.Str(), namespace)
	}
	reference := Reference{Name: m.Name, Holder: m.holder, Target: target, Optional: m.holder.Get("optional").Bool()}
	if key := m.holder.Get("key"); key.Exists() {
		reference.Keys = []object.Node{key}
	}
	return reference
}
