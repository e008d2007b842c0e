// Package jsonnet evaluates Jsonnet as Argo CD does, with imports confined to one tree.
package jsonnet

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gojsonnet "github.com/google/go-jsonnet"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Variable is an external variable or a top-level argument.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Code  bool   `json:"code"`
}

// Options is an Application's directory.jsonnet.
type Options struct {
	ExtVars []Variable `json:"extVars"`
	TLAs    []Variable `json:"tlas"`
	// Libs are the folders that imports are looked for in. A later one wins.
	Libs []string `json:"libs"`
}

// Evaluate returns the object, or the list of objects, that a file evaluates to.
func Evaluate(files tree.FS, source unit.Source, file string, options Options) ([]*object.Object, error) {
	imports := &importer{files: files, libs: options.Libs, read: map[string]gojsonnet.Contents{}}
	vm := gojsonnet.MakeVM()
	vm.Importer(imports)
	vm.SetTraceOut(io.Discard)
	define(options.ExtVars, vm.ExtVar, vm.ExtCode)
	define(options.TLAs, vm.TLAVar, vm.TLACode)

	output, err := vm.EvaluateFile(file)
	if imports.unreadable != nil {
		return nil, imports.unreadable
	}
	if err != nil {
		return nil, imports.stop(source, file, err)
	}
	objects, err := decode(output, object.Origin{Path: file, Remote: !source.Local()})
	if err != nil {
		return nil, imports.stop(source, file, err)
	}
	return objects, nil
}

func define(variables []Variable, asText, asCode func(name, value string)) {
	for _, variable := range variables {
		if variable.Code {
			asCode(variable.Name, variable.Value)
		} else {
			asText(variable.Name, variable.Value)
		}
	}
}

func decode(output string, origin object.Origin) ([]*object.Object, error) {
	whole := object.WrapJSON([]byte(output))
	values := whole.Items()
	if !whole.IsList() {
		values = []object.Node{whole}
	}
	var objects []*object.Object
	for _, value := range values {
		if !value.Exists() {
			continue
		}
		more, err := object.Document{JSON: value.JSON()}.Objects(origin)
		if err != nil {
			return nil, fmt.Errorf("its output is %w", errors.Unwrap(err))
		}
		objects = append(objects, more...)
	}
	return objects, nil
}

type importer struct {
	files tree.FS
	libs  []string
	// read is kept because the evaluator demands the same Contents for a path each time.
	read map[string]gojsonnet.Contents
	// unreadable keeps an error that is not the repository's fault, which the evaluator would flatten to text.
	unreadable error
}

// Import implements the evaluator's Importer.
func (i *importer) Import(from, name string) (gojsonnet.Contents, string, error) {
	if path.IsAbs(name) {
		return gojsonnet.Contents{}, "", fmt.Errorf("import %q %w", name, tree.ErrOutside)
	}
	for _, dir := range slices.Backward(append(slices.Clip(i.libs), path.Dir(from))) {
		file := path.Join(dir, name)
		if contents, known := i.read[file]; known {
			return contents, file, nil
		}
		content, err := i.files.ReadFile(file)
		switch {
		case err == nil:
			i.read[file] = gojsonnet.MakeContentsRaw(content)
			return i.read[file], file, nil
		case errors.Is(err, tree.ErrUnreadable):
			i.unreadable = err
			return gojsonnet.Contents{}, "", err
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, tree.ErrOutside):
			return gojsonnet.Contents{}, "", err
		}
	}
	return gojsonnet.Contents{}, "", fmt.Errorf("import %q is not in the repository", name)
}

// position matches "file:3:5" and "file:(3:5)-(4:1)" in the evaluator's errors.
var position = regexp.MustCompile(`([^\s:]+):\(?(\d+):\d+`)

// stop points at the innermost frame of an error that lies in a file.
func (i *importer) stop(source unit.Source, file string, err error) *unit.Stop {
	message, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "RUNTIME ERROR: "), "\n")
	line := 0
	for _, match := range position.FindAllStringSubmatch(err.Error(), -1) {
		if _, isFile := i.read[match[1]]; isFile {
			file = match[1]
			line, _ = strconv.Atoi(match[2])
			break
		}
	}
	if !strings.HasPrefix(message, file) {
		message = file + ": " + message
	}
	stop := unit.Failed("%s", message)
	if source.Local() {
		stop.File, stop.Line = file, line
	}
	return stop
}
