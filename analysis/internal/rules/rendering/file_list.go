package rendering

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
)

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
	fileInDir := `[\s"'](\./)?` + regexp.QuoteMeta(path.Base(dir)) + `/[^/\s]+\.(ya?ml|json)`
	return list, err == nil && (beside || regexp.MustCompile(fileInDir).Match(text))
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
	listing := func(key string, value any) []model.Fix {
		at := model.Subject{Unit: builder.ID, File: l.file, Field: object.Keys(key)}
		return model.FixBy(fmt.Sprintf("List %s under %s", entry, key),
			model.Edit{Op: model.Append, At: at, Value: value})
	}
	fixes := listing("resources", entry)
	if slices.ContainsFunc(builder.Objects, func(o *object.Object) bool {
		return o.Kind == objects[0].Kind && strings.Contains(o.Name, objects[0].Name)
	}) {
		fixes = append(listing("patches", map[string]any{"path": entry}), fixes...)
	}
	return fixes
}
