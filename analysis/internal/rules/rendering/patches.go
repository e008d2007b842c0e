package rendering

import (
	"path"
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// patch is a Kustomize patch that a unit applied.
type patch struct {
	// entry is its item in a kustomization or in the unit's owner.
	entry  model.Subject
	target object.Node
	// file is empty for a patch that is written in its entry.
	file string
	// documents holds its merge patches, or the one list of a JSON patch.
	documents []patchDocument
}

type patchDocument struct {
	object.Node
	line int
}

// patchReader reads the patches of one side, and decodes each file once.
type patchReader struct {
	files   *tree.Tree
	decoded map[string][]patchDocument
}

func newPatchReader(revision model.Revision) *patchReader {
	return &patchReader{revision.Tree(), map[string][]patchDocument{}}
}

// patchesOf lists the patches that matched something, in the order in which each kustomization applies them.
func (r *patchReader) patchesOf(u *unit.Rendered) (patches []patch) {
	if u == nil {
		return nil
	}
	for _, s := range u.Selections {
		if !s.Matched || !s.Patch || len(s.Field) == 0 {
			continue
		}
		p := patch{entry: model.Subject{Unit: u.ID, File: s.File, Field: s.Field}}
		var entry object.Node
		if s.File == "" {
			p.entry.Object, entry = u.Owner, u.Owner.Root().At(s.Field)
		} else if documents := r.documentsIn(s.File); len(documents) > 0 {
			entry = documents[0].At(s.Field)
		}
		p.target = entry.Get("target")
		// An item of patchesStrategicMerge is a text, which is either a path or the patch.
		inline, name := entry.Get("patch"), entry.Get("path")
		if entry.Str() != "" {
			inline, name = entry, entry
		}
		if file := path.Join(path.Dir(s.File), name.Str()); s.File != "" && r.files.Stat(file) == tree.File {
			p.file, p.documents = file, r.documentsIn(file)
		} else {
			p.entry.Field, p.documents = inline.Path(), decodePatch([]byte(inline.Str()))
		}
		patches = append(patches, p)
	}
	return patches
}

func (r *patchReader) documentsIn(file string) []patchDocument {
	if _, known := r.decoded[file]; !known {
		r.decoded[file] = decodePatch(r.files.Content(file))
	}
	return r.decoded[file]
}

func decodePatch(text []byte) (decoded []patchDocument) {
	// The build has read the same text.
	documents, _ := object.Documents(text)
	for _, d := range documents {
		decoded = append(decoded, patchDocument{object.WrapJSON(d.JSON), d.Line})
	}
	return decoded
}

// at is a field of the patch, or its entry if it has no file.
func (p patch) at(d patchDocument, field object.Path) model.Subject {
	switch {
	case p.file == "":
		return p.entry
	case len(p.documents) > 1:
		return model.Line(p.entry.Unit, p.file, d.line)
	}
	return model.Subject{Unit: p.entry.Unit, File: p.file, Field: field}
}

// mayTarget reports whether the patch's target could select an object, whose name can have got a prefix since.
func (p patch) mayTarget(o *object.Object) bool {
	matches := func(pattern, text string) bool {
		matched, _ := regexp.MatchString(pattern, text)
		return matched
	}
	kind := p.target.Get("kind").Str()
	return (kind == "" || matches("^(?:"+kind+")$", o.Kind)) && matches(p.target.Get("name").Str(), o.Name)
}

// asWritten is an object as its own file has it, before any patch.
func asWritten(files *tree.Tree, o *object.Object) object.Node {
	if o.Origin.Remote || o.Origin.Generated || o.Origin.Template != "" {
		return object.Node{}
	}
	documents := decodePatch(files.Content(o.Origin.Path))
	i := slices.IndexFunc(documents, func(d patchDocument) bool {
		return d.line == o.Origin.Line && d.Get("kind").Str() == o.Kind
	})
	if i < 0 {
		return object.Node{}
	}
	return documents[i].Node
}
