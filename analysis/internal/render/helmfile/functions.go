package helmfile

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"
	"unicode"

	"github.com/Masterminds/sprig/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// tplName names the text that tpl runs, which is no file.
const tplName = "(tpl)"

// plainFunctions depend only on their arguments. They are Sprig's, without those that reach outside the render.
var plainFunctions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	all["sprigGet"] = all["get"]
	for _, name := range strings.Fields(`randAlphaNum randAlpha randAscii randNumeric randBytes uuidv4 bcrypt
		htpasswd encryptAES shuffle genPrivateKey ago`) {
		all[name] = func(...any) string { return object.RandomText }
	}
	refuse := func(why string, names string) {
		for _, name := range strings.Fields(names) {
			all[name] = func(...any) (any, error) { return nil, unit.Skipped("`%s` %s", name, why) }
		}
	}
	refuse("runs a program, and leadline runs nothing that a repository names", "exec envExec")
	refuse("asks the network", "getHostByName")
	refuse("gives another result each time", `genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey
		genSignedCert genSignedCertWithKey randInt`)
	maps.Copy(all, template.FuncMap{
		"now":    func() time.Time { return time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC) },
		"toYaml": toYAML, "setValueAtPath": setValueAtPath,
		"getOrNil": func(key string, from any) any { value, _ := lookUp(key, from); return value },
		"keys": func(dicts ...map[string]any) (keys []string) {
			for _, dict := range dicts {
				keys = append(keys, sortedKeys(dict)...)
			}
			return keys
		},
		"values": func(dict map[string]any) (values []any) {
			for _, key := range sortedKeys(dict) {
				values = append(values, dict[key])
			}
			return values
		},
		"fetchSecretValue": func(reference string) string { return hideReferences(reference) },
		"expandSecretRefs": func(values map[string]any) any { return withStrings(values, hideReferences) },
	})
	return all
})

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

// functions returns those that a template's text names, since handing over all of them costs more than most runs.
func (e *engine) functions(root *template.Template, content string) template.FuncMap {
	used := template.FuncMap{
		"env": e.unsetVariable, defaultedVariable: e.defaultedVariable, "requiredEnv": e.unknownVariable,
		"expandenv": e.expandVariables, "required": e.required, "get": e.get, "fromYaml": e.fromYAML,
		"readFile": e.readFile, "readDir": e.readDir, "readDirEntries": e.readDirEntries, "tpl": e.tpl,
		"isFile": func(name string) bool { return e.kindOf(name) == tree.File },
		"isDir":  func(name string) bool { return e.kindOf(name) == tree.Dir },
		"include": func(name string, data any) (string, error) {
			return e.nested(func(out *output) error { return root.ExecuteTemplate(out, name, data) })
		},
	}
	for word := range strings.FieldsFuncSeq(content, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	}) {
		if function := plainFunctions()[word]; function != nil && used[word] == nil {
			used[word] = function
		}
	}
	return used
}

func (e *engine) tpl(content string, data any) (string, error) {
	return e.nested(func(out *output) error {
		parsed, err := e.parse(wholeFile(tplName, content))
		if err != nil {
			return err
		}
		return parsed.Execute(out, data)
	})
}

func (e *engine) required(message string, value any) (any, error) {
	switch {
	case value != nil && value != "":
		return value, nil
	case e.lack() != "":
		return unknownValue, nil
	}
	return nil, errors.New(message)
}

// get takes a dotted key, perhaps a default, and what to look in.
func (e *engine) get(key string, args ...any) (any, error) {
	if len(args) != 1 && len(args) != 2 {
		return nil, errors.New("it takes a key, perhaps a default, and a map")
	}
	value, found := lookUp(key, args[len(args)-1])
	switch {
	case found:
		return value, nil
	case len(args) == 2 && !isBlocked(key, args[1]):
		return args[0], nil
	case e.lacksValues:
		return unknownValue, nil
	}
	return nil, fmt.Errorf("there is no value for the key %q", key)
}

// isBlocked reports whether a dotted key leads through something that has no keys. No default covers that.
func isBlocked(key string, from any) bool {
	for step := range strings.SplitSeq(key, ".") {
		if kind := reflect.Indirect(reflect.ValueOf(from)).Kind(); kind != reflect.Map && kind != reflect.Struct {
			return true
		}
		var found bool
		if from, found = lookUp(step, from); !found {
			break
		}
	}
	return false
}

// lookUp follows a dotted key through maps and structs.
func lookUp(key string, from any) (any, bool) {
	if key == "" {
		return from, true
	}
	for step := range strings.SplitSeq(key, ".") {
		var next reflect.Value
		switch holder := reflect.Indirect(reflect.ValueOf(from)); holder.Kind() {
		case reflect.Map:
			next = holder.MapIndex(reflect.ValueOf(step))
		case reflect.Struct:
			next = holder.FieldByName(step)
		}
		if !next.IsValid() || !next.CanInterface() {
			return nil, false
		}
		from = next.Interface()
	}
	return from, true
}

func setValueAtPath(key string, value any, values map[string]any) (map[string]any, error) {
	last := strings.LastIndexByte(key, '.')
	parent, _ := lookUp(key[:max(last, 0)], values)
	holder, isMap := parent.(map[string]any)
	if !isMap {
		return nil, fmt.Errorf("there is no map to hold the key %q", key)
	}
	holder[key[last+1:]] = value
	return values, nil
}

func (e *engine) fromYAML(content string) (value any, _ error) {
	documents, err := wholeFile(tplName, content).documents(e.legacy)
	if err == nil && len(documents) > 0 {
		err = documents[0].Decode(&value)
	}
	if err != nil {
		return nil, errors.New("its text is no YAML")
	}
	return copyValue(value), nil
}

// kindOf takes what lies outside the repository to be missing.
func (e *engine) kindOf(name string) tree.Kind {
	file, ok := inTree(e.dir, name)
	if !ok {
		e.assume(unit.StandIn{Reason: "git does not show whether `" + shown(name) + "` exists", LacksValues: true})
		return tree.Missing
	}
	return e.files.Stat(file)
}

func (e *engine) readFile(name string) (string, error) {
	file, ok := inTree(e.dir, name)
	if ok {
		content, err := e.read(file)
		if err == nil || e.files.Stat(file) != tree.Missing || !tree.IgnoredByGit(e.files, file) {
			return content, err
		}
	}
	return "", unit.Skipped("it reads `%s`, which git does not hold", shown(name))
}

func (e *engine) readDir(name string) (files []string, _ error) {
	entries, err := e.readDirEntries(name)
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, path.Join(name, entry.Name()))
		}
	}
	return files, err
}

func (e *engine) readDirEntries(name string) (entries []dirEntry, _ error) {
	dir, ok := inTree(e.dir, name)
	if !ok {
		return nil, unit.Skipped("it reads `%s`, which git does not hold", shown(name))
	}
	found, err := e.files.ReadDir(dir)
	if err != nil {
		stop := unit.StopFor(err)
		if errors.Is(err, fs.ErrNotExist) {
			stop.Missing = dir
		}
		return nil, stop
	}
	for _, entry := range found {
		entries = append(entries, dirEntry{entry})
	}
	return entries, nil
}

// dirEntry has the methods of fs.DirEntry that templates use.
type dirEntry struct{ entry tree.Entry }

func (d dirEntry) Name() string { return d.entry.Name }
func (d dirEntry) IsDir() bool  { return d.entry.Kind == tree.Dir }
