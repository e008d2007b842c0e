package references

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// oftenNamed lists the kinds for which a new field in the shape of a reference is looked up.
var oftenNamed = []catalog.GroupKind{
	{Kind: "Secret"}, {Kind: "ConfigMap"}, {Kind: "PersistentVolumeClaim"},
	{Group: "storage.k8s.io", Kind: "StorageClass"},
}

// mentionsIn lists the fields of a custom resource that have the shape of a reference, and the namespace that they
// look in. An owner's values count only while its chart is out of sight, since its objects say more.
func (s *search) mentionsIn(o *object.Object) (found []reference.Mention, namespace string) {
	if !schema.Custom(o) {
		return nil, ""
	}
	root, namespace := o.Root(), o.Namespace
	if owned := s.Head.OwnedBy(o); owned != nil {
		if s.Head.Unit(owned.ID).Stop == nil {
			return nil, ""
		}
		values := o.Root().FindAll([]string{"spec.values", "spec.source.helm.valuesObject"})
		if len(values) == 0 {
			return nil, ""
		}
		root, namespace = values[0], owned.Namespace
	} else if schema.Bundled(o.APIVersion, o.Kind) != nil {
		return nil, ""
	}
	return reference.Mentions(root, reference.From(o)), namespace
}

// checkNewMentions looks for slips in the fields that a change writes.
func (s *search) checkNewMentions() {
	for _, change := range s.Changes {
		if change.After == nil || change.OnlyMetadata() {
			continue
		}
		mentions, namespace := s.mentionsIn(change.After)
		for _, m := range mentions {
			if !m.IsMarked() || names(change.Before, m.Name.Str()) {
				continue
			}
			if i := slices.IndexFunc(oftenNamed, m.CanName); i >= 0 {
				s.checkReference(m.To(oftenNamed[i], namespace), func(need) bool { return true })
			}
		}
	}
}

func names(o *object.Object, name string) bool {
	return o != nil && bytes.Contains(o.JSON, []byte(strconv.Quote(name)))
}

// checkMentionsOf looks for the fields that still name what a cluster loses. Asking renders the whole cluster.
func (s *search) checkMentionsOf(cluster string, lost []reference.Provision) {
	byName := map[string][]reference.Provision{}
	for _, p := range lost {
		// Only what others are known to name is worth the search.
		isUnlisted := schema.Custom(p.By) && p.By.Entry().Scope == ""
		if isUnlisted || len(s.Head.Catalog().Referrers(p.Kind)) > 0 {
			byName[p.Name] = append(byName[p.Name], p)
		}
	}
	if len(byName) == 0 {
		return
	}
	lostNames := slices.Collect(maps.Keys(byName))
	for _, o := range s.Head.Cluster(cluster).All() {
		// A short list is quicker to search for than the object is to read.
		if len(lostNames) < 20 && !slices.ContainsFunc(lostNames, func(name string) bool { return names(o, name) }) {
			continue
		}
		mentions, namespace := s.mentionsIn(o)
		for _, m := range mentions {
			for _, p := range byName[m.Name.Str()] {
				ref := m.To(p.GroupKind(), namespace)
				// A field that is new with the loss may name what its operator makes from now on.
				if m.CanName(p.GroupKind()) && p.Provides(ref.Target) && s.wroteAtBase(m.Name) {
					s.checkReference(ref, func(need) bool { return false })
				}
			}
		}
	}
}

func (s *search) wroteAtBase(field object.Node) bool {
	old := s.Base.Cluster(field.Object.Cluster).Get(field.Object.ID)
	return old.Root().At(field.Path()).Str() == field.Str()
}
