package references

import (
	"bytes"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
)

// isShared reports whether a target serves a whole cluster, and so lies far from those that name it.
func isShared(ref reference.Reference) bool {
	referrer := ref.Name.Object
	return ref.Target.Group == flux.SourceGroup ||
		referrer.Catalog().Scope(ref.Target.GroupKind()) == catalog.Cluster ||
		(ref.Target.Group != "" && ref.Target.Namespace != referrer.Namespace)
}

// elsewhereInGit finds a shared target's lookalike in any file, for when nothing ties the two to one cluster.
func (s *search) elsewhereInGit(c candidates) (lookalike, bool) {
	if len(c.near)+len(c.elsewhere) > 0 || !isShared(c.ref) || s.isEstablished(c.ref) {
		return lookalike{}, false
	}
	for _, o := range s.inFiles(c.ref.Target.Kind) {
		switch {
		case o.Group != c.ref.Target.Group:
		case o.Name == c.ref.Target.Name || object.Unfilled(o.Name):
			return lookalike{}, false
		default:
			c.near = append(c.near, reference.Provision{ID: o.ID, By: o})
		}
	}
	if like, found := misspelt(c); found || !c.ref.Name.Object.Catalog().Entry(c.ref.Target.GroupKind()).KeptInGit {
		return like, found
	}
	return c.only(func(p reference.Provision) bool { return differsByWord(p.Name, c.ref.Target.Name) })
}

// inFiles lists the objects of a kind in all the manifests of head, as they are written.
func (s *search) inFiles(kind string) []*object.Object {
	if _, known := s.written[kind]; !known {
		s.written[kind] = nil
		for _, file := range s.Head.FilesNaming(kind) {
			// A template does not parse, and shows no name.
			objects, _ := object.Decode(s.Head.Tree().Content(file), object.Origin{Path: file})
			isOther := func(o *object.Object) bool { return o.Kind != kind }
			s.written[kind] = append(s.written[kind], slices.DeleteFunc(objects, isOther)...)
		}
	}
	return s.written[kind]
}

// isEstablished reports whether a target was named before the change, which shows that something makes it.
func (s *search) isEstablished(ref reference.Reference) bool {
	isOld := func(other reference.Reference) bool { return !s.changed[other.Name.Object] }
	if slices.ContainsFunc(s.referencesTo(reference.Provision{ID: ref.Target, By: ref.Name.Object}), isOld) {
		return true
	}
	if s.Audit || !isShared(ref) {
		return false
	}
	id := object.ID{Kind: ref.Name.Object.Kind, Name: ref.Target.Name}
	if _, known := s.established[id]; !known {
		s.established[id] = slices.ContainsFunc(s.Base.FilesNaming(id.Kind), func(file string) bool {
			return hasReference(s.Base.Tree().Content(file), ref.Target)
		})
	}
	return s.established[id]
}

func hasReference(content []byte, target object.ID) bool {
	if !bytes.Contains(content, []byte(target.Name)) {
		return false
	}
	objects, err := object.Decode(content, object.Origin{})
	// A template that has the name is taken to use it.
	return err != nil || slices.ContainsFunc(objects, func(o *object.Object) bool {
		return slices.ContainsFunc(reference.From(o), func(ref reference.Reference) bool {
			return ref.Target.Kind == target.Kind && ref.Target.Name == target.Name
		})
	})
}
