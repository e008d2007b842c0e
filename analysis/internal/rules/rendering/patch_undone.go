package rendering

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// mergePatch is one document of a patch that names the one object that it is for.
type mergePatch struct {
	patch
	document patchDocument
}

// patched is an object, as the merge patches of one kustomization name it.
type patched struct{ listedIn, kind, namespace, name string }

// reportUndone is the part of patch-overwrites about two merge patches for one object.
func reportUndone(pass *rules.Pass, u *unit.Rendered, patches []patch, changes []model.Change, old func() oldPatches) {
	earlier := map[patched][]mergePatch{}
	for _, p := range patches {
		for _, d := range p.documents {
			later := mergePatch{p, d}
			id, named := later.object()
			if !named {
				continue
			}
			for _, first := range earlier[id] {
				lost, all := first.lostTo(later, u, id)
				isNew := func(field object.Node) bool { return !old().set(first.document, field) }
				if i := slices.IndexFunc(lost, isNew); i >= 0 {
					pass.Report(undoneProblem(first, later, lost[i], id, unpatched(changes, patches, id)))
				} else if all && !old().set(d, d.At(lost[0].Path())) {
					// A last patch can be meant to override, unless there is a new object that it leaves as it is.
					if meant := unpatched(changes, patches, id); meant != nil {
						pass.Report(misnamedProblem(first, later, id, meant))
					}
				}
			}
			earlier[id] = append(earlier[id], later)
		}
	}
}

func (m mergePatch) object() (patched, bool) {
	names, kind := m.document.Get("metadata"), m.document.Get("kind")
	if m.target.Exists() {
		names, kind = m.target, m.target.Get("kind")
	}
	id := patched{m.entry.File, kind.Str(), names.Get("namespace").Str(), names.Get("name").Str()}
	selects := m.target.Get("labelSelector").Exists() || m.target.Get("annotationSelector").Exists()
	return id, m.document.IsMap() && id.kind != "" && id.name != "" && !selects
}

// lostTo lists the values that a later patch sets otherwise, and that the object then lacks.
// all is set if there are some, and the later patch sets every other value too.
func (m mergePatch) lostTo(later mergePatch, u *unit.Rendered, id patched) (lost []object.Node, all bool) {
	all = true
	m.document.Walk(func(field object.Node) bool {
		at := field.Path()
		if field.Scalar() == "" || namesTheObject(at) {
			return true
		}
		other := later.document.At(at)
		all = all && other.Exists()
		if other.Exists() && !sameValue(field, other) && !survives(u, id, field) {
			lost = append(lost, field)
		}
		return true
	})
	return lost, all && len(lost) > 0
}

func namesTheObject(at object.Path) bool {
	return slices.Contains([]string{"apiVersion", "kind", "metadata.name", "metadata.namespace"}, at.String())
}

// survives reports whether the object may have the value after all. Items without a name can be merged by another
// key, so the whole of such a list is searched.
func survives(u *unit.Rendered, id patched, field object.Node) bool {
	at := field.Path()
	if i := slices.IndexFunc(at, func(step object.Step) bool { return step.Item && step.Name == "" }); i >= 0 {
		at = at[:i]
	}
	seen := false
	for _, o := range u.Objects {
		if o.Kind != id.kind || !strings.Contains(o.Name, id.name) {
			continue
		}
		seen = true
		if o.Root().At(at).Any(func(now object.Node) bool { return now.Scalar() == field.Scalar() }) {
			return true
		}
	}
	// A later step can rewrite an image or a name, or fill in a variable, so that it is not found as written.
	return !seen || !field.Known() || (len(at) < len(field.Path()) && strings.HasSuffix(field.Key(), "ame"))
}

// set reports whether any of the patches gave the same object the same value.
func (old oldPatches) set(in patchDocument, field object.Node) bool {
	return slices.ContainsFunc(old, func(d patchDocument) bool {
		return sameValue(d.Get("metadata", "name"), in.Get("metadata", "name")) && sameValue(d.At(field.Path()), field)
	})
}

// unpatched finds a new object of the kind that no patch names.
func unpatched(changes []model.Change, patches []patch, id patched) *object.Object {
	var found []*object.Object
	for _, change := range changes {
		o := change.After
		if change.Before == nil && o.Kind == id.kind && !slices.ContainsFunc(patches, func(p patch) bool {
			return slices.ContainsFunc(p.documents, func(d patchDocument) bool {
				other, named := mergePatch{p, d}.object()
				return named && other.kind == o.Kind && other.name == o.Name
			})
		}) {
			found = append(found, o)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

func (m mergePatch) String() string {
	if m.file != "" {
		return "`" + m.file + "`"
	}
	return "`" + m.entry.Field.String() + "`"
}

func undoneProblem(first, later mergePatch, field object.Node, id patched, meant *object.Object) model.Problem {
	problem := model.Problem{
		At: first.at(first.document, field.Path()), Key: fmt.Sprint(id, field.Path()),
		Message: fmt.Sprintf("This value of `%s` never reaches %s `%s`, since the later patch %s sets it too.",
			field.Path(), id.kind, id.name, later),
	}
	if meant != nil {
		problem.Message += fmt.Sprintf(" No patch names the new %s.", meant.Title())
	}
	return problem
}

func misnamedProblem(first, later mergePatch, id patched, meant *object.Object) model.Problem {
	return model.Problem{
		At: later.at(later.document, object.Keys("metadata", "name")), Key: fmt.Sprint(id),
		Message: fmt.Sprintf("This patch overwrites all that %s sets in %s `%s`, and no patch names the new %s.",
			first, id.kind, id.name, meant.Title()),
	}
}
