package rendering

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "orphan-file",
	Severity: model.Warning,
	Summary:  "Nothing reads a manifest or patch beside a kustomization, or one that moved into a subfolder.",
	Why: "Kustomize builds only the files that a kustomization lists. A file left off the list merges cleanly " +
		"and never reaches the cluster.",
	Remedy: "List the file under `resources` or `patches`, or delete it. A file that the kustomization names in a comment " +
		"is taken to be switched off on purpose, and one that a script names to be applied by it.",
	Example: `
-- shop/kustomization.yaml --
 resources:
   - account.yaml
-- shop/account.yaml --
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: shop
-- shop/settings.yaml --
+apiVersion: v1
+kind: ConfigMap
+metadata:
+  name: settings
`,
	Fixes:      true,
	Transition: true,
	Check:      checkOrphanFiles,
})

func checkOrphanFiles(pass *rules.Pass) {
	reportMovedBelow(pass)
	files := pass.Head.Tree()
	for _, file := range pass.Files {
		if !manifests.HasExtension(file) || files.Stat(file) != tree.File || naming.IsNotForListing(file) || pass.Config.Ignores(file) {
			continue
		}
		list, found := listBeside(files, file)
		if !found || list.namesInComment(file) || movedUnlisted(pass, file) {
			continue
		}
		content := files.Content(file)
		objects, line := manifestsIn(content)
		if line == 0 || len(pass.Head.Readers(file)) > 0 || namedByScript(files, file) {
			continue
		}
		builders := pass.Head.Readers(list.file)
		// A build that fails may do so for lack of this very file.
		if len(builders) == 0 || slices.ContainsFunc(builders, func(u *unit.Rendered) bool { return u.Status() == unit.StatusFailed }) {
			continue
		}
		what := "this patch"
		if len(objects) > 0 {
			what = fmt.Sprintf("`%s`", objects[0].ID)
		}
		if len(objects) > 1 {
			what += fmt.Sprintf(" and %d more", len(objects)-1)
		}
		problem := model.Problem{
			Message: fmt.Sprintf("`%s` does not list `%s` and nothing else reads it, so the cluster never gets %s.", list.file, list.entry(file), what),
			At:      model.Line("", file, line),
			Fixes:   list.fixes(file, objects, builders[0]),
		}
		if listed := list.lineAt(pass.Base.Tree(), file); listed > 0 {
			problem.At, problem.Also, problem.Key = model.Line("", list.file, listed).AtBase(), []model.Subject{problem.At}, file
		}
		pass.Report(problem)
	}
}

// reportMovedBelow reports an object that moves into a subfolder which its owner does not descend into.
func reportMovedBelow(pass *rules.Pass) {
	left := map[string]*object.Object{}
	for _, change := range pass.Changes {
		if o := change.Before; o != nil && change.After == nil {
			if u := pass.Head.Unit(o.Unit); u != nil && u.Owner != nil {
				left[o.Kind+"/"+o.Name] = o
			}
		}
	}
	for _, change := range pass.Changes {
		o := change.After
		if o == nil || change.Before != nil {
			continue
		}
		was, holder := left[o.Kind+"/"+o.Name], pass.Head.Unit(o.Unit)
		if was != nil && holder != nil && holder.Owner == nil && holder.Kind == unit.KindManifests &&
			strings.HasPrefix(o.Origin.Path, path.Dir(was.Origin.Path)+"/") &&
			!naming.IsNotForListing(o.Origin.Path) {
			pass.Report(model.Problem{
				Message: fmt.Sprintf("%s does not read `%s`, so it loses %s `%s`, and nothing else installs that.",
					pass.Head.Unit(was.Unit).Name(), path.Dir(o.Origin.Path), o.Kind, o.Name),
				At: model.Line("", o.Origin.Path, o.Origin.Line),
			})
		}
	}
}

// movedUnlisted reports whether a file came along with its folder, where it was not listed either.
func movedUnlisted(pass *rules.Pass, file string) bool {
	base, head := pass.Base.Tree(), pass.Head.Tree()
	return base.Stat(file) == tree.Missing && slices.ContainsFunc(pass.Files, func(old string) bool {
		if path.Base(old) != path.Base(file) || base.BlobID(old) != head.BlobID(file) {
			return false
		}
		list, found := listBeside(base, old)
		return found && head.Stat(list.file) == tree.Missing && list.lineAt(base, old) == 0
	})
}

var script = regexp.MustCompile(`(?i)(\.(sh|bash|just|mk|tf)|(^|/)(makefile|\.?justfile|taskfile\.ya?ml))$|^\.taskfiles/`)

// namedByScript reports whether a script could apply the file, as is usual for the Secrets of a bootstrap.
func namedByScript(files *tree.Tree, file string) bool {
	dir := path.Dir(file)
	return slices.ContainsFunc(files.Paths(), func(other string) bool {
		if !script.MatchString(other) {
			return false
		}
		name := path.Base(file)
		if path.Dir(other) != dir {
			name = path.Join(path.Base(dir), name)
		}
		text := files.Content(other)
		return bytes.Contains(text, []byte(name))
	})
}

// manifestsIn returns a file's objects, and the line of the first. A JSON patch has a line and no objects.
func manifestsIn(content []byte) (objects []*object.Object, line int) {
	// A file that does not parse cannot be told from other text.
	if objects, _ = manifests.Loose(content, object.Origin{}); len(objects) > 0 {
		return objects, objects[0].Origin.Line
	}
	if documents, _ := object.Documents(content); len(documents) == 1 {
		if steps := object.WrapJSON(documents[0].JSON).Items(); len(steps) > 0 && steps[0].Get("op").Exists() && steps[0].Get("path").Exists() {
			return nil, documents[0].Line
		}
	}
	return nil, 0
}

// fileList is a kustomization, as the list that a file is missing from.
type fileList struct {
	file string
	text []byte
}

// listBeside finds the kustomization in a file's folder, or the one above it if that lists other files of the folder.
func listBeside(files *tree.Tree, file string) (fileList, bool) {
	dir := path.Dir(file)
	list := fileList{file: kustomize.FileIn(files, dir)}
	beside := list.file != ""
	if !beside {
		list.file = kustomize.FileIn(files, path.Dir(dir))
	}
	if list.file == "" || list.file == file {
		return list, false
	}
	text, err := files.ReadFile(list.file)
	list.text = text
	return list, err == nil && (beside || regexp.MustCompile(`[\s"'](\./)?`+regexp.QuoteMeta(path.Base(dir))+`/[^/\s]+\.(ya?ml|json)`).Match(text))
}

// entry is how the kustomization would name a file.
func (l fileList) entry(file string) string { return strings.TrimPrefix(file, path.Dir(l.file)+"/") }

// lineAt is the line on which the kustomization lists a file in another tree, or 0.
func (l fileList) lineAt(files *tree.Tree, file string) int {
	text := files.Content(l.file)
	found := regexp.MustCompile(`(?m)^[^#\n]*[\s"'\[](\./)?` + regexp.QuoteMeta(l.entry(file))).FindIndex(text)
	if found == nil {
		return 0
	}
	return 1 + bytes.Count(text[:found[1]], []byte("\n"))
}

func (l fileList) namesInComment(file string) bool {
	return regexp.MustCompile(`#(.*[\s"'])?(\./)?` + regexp.QuoteMeta(l.entry(file))).Match(l.text)
}

// fixes lists the file as a patch if the build has its object already, and else as a resource.
func (l fileList) fixes(file string, objects []*object.Object, builder *unit.Rendered) []model.Fix {
	if len(objects) == 0 {
		// Only its author knows the target of a JSON patch.
		return nil
	}
	entry := l.entry(file)
	if bytes.Contains(l.text, []byte("- ./")) {
		entry = "./" + entry
	}
	listing := func(key string, value any) model.Fix {
		edit := model.Edit{Op: model.Append, At: model.Subject{Unit: builder.ID, File: l.file, Field: object.Keys(key)}, Value: value}
		return model.Fix{Title: fmt.Sprintf("List %s under %s", entry, key), Edits: []model.Edit{edit}}
	}
	fixes := []model.Fix{listing("resources", entry)}
	if slices.ContainsFunc(builder.Objects, func(o *object.Object) bool {
		return o.Kind == objects[0].Kind && strings.Contains(o.Name, objects[0].Name)
	}) {
		fixes = slices.Insert(fixes, 0, listing("patches", map[string]any{"path": entry}))
	}
	return fixes
}
