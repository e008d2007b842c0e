package argocd

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// SettingsName is the name of the ConfigMap that configures Argo CD.
const SettingsName = "argocd-cm"

// The keys of that ConfigMap which plans depend on.
const (
	buildOptionsKey = "kustomize.buildOptions"
	exclusionsKey   = "resource.exclusions"
	inclusionsKey   = "resource.inclusions"
)

// keyByName also has the names that the Argo CD operator gives to the keys.
var keyByName = map[string]string{
	buildOptionsKey: buildOptionsKey, "kustomizeBuildOptions": buildOptionsKey,
	exclusionsKey: exclusionsKey, "resourceExclusions": exclusionsKey,
	inclusionsKey: inclusionsKey, "resourceInclusions": inclusionsKey,
}

// SettingsTexts lists the texts of which a file holds one if it bears on those keys.
var SettingsTexts = []string{
	SettingsName, ChartName, "discover:",
	".buildOptions", ".exclusions", ".inclusions", "kustomizeBuildOptions", "resourceExclusions", "resourceInclusions",
}

var (
	// namesKey allows the backslash that a Helm parameter needs.
	namesKey = regexp.MustCompile(
		`kustomize(?:\\*\.b|B)uildOptions|resource(?:\\*\.(?:ex|in)|Ex|In)clusions|\bdiscover:`)
	namesInstallation = regexp.MustCompile(
		`[ /"'](?:` + SettingsName + `|` + ChartName + `)(?:["',}\s]|$)|` +
			`argoproj/` + ChartName + `(?:\.git|.*manifests)`)
	commentLine = regexp.MustCompile(`(?m)^\s*#.*$`)
)

// settingsFile reads one file for what it says of argocd-cm.
type settingsFile struct {
	files *tree.Tree
	name  string
	unit.Settings
}

// SettingsIn finds the keys wherever a file sets them: in a ConfigMap, a patch, a generator or a chart's values.
func (Controller) SettingsIn(files *tree.Tree, file string) unit.Settings {
	f := &settingsFile{files: files, name: file}
	text := bytes.ReplaceAll(tree.Text(files.Content(file)), []byte("\r\n"), []byte("\n"))
	isTemplate := strings.Contains("/"+file, "/templates/") && bytes.Contains(text, []byte("{{"))
	// Argo CD's own manifests are large, so only the documents that matter are parsed.
	for part := range strings.SplitAfterSeq(string(text), "\n---\n") {
		if !mentionsSettings(part) {
			continue
		}
		documents, err := object.Documents([]byte(part))
		if err != nil || isTemplate {
			f.cannotRead(part)
			continue
		}
		for _, document := range documents {
			root := object.WrapJSON(document.JSON)
			if root.Get("kind").Str() != "CustomResourceDefinition" {
				f.readKeys(root)
				f.readInstallation(root)
			}
		}
	}
	return f.Settings
}

// SettingsNamedIn lists the keys that a text names outside its comments.
func (Controller) SettingsNamedIn(text []byte) []string {
	var f settingsFile
	if namesAKey(string(text)) {
		f.cannotRead(string(text))
	}
	return f.Unread
}

func mentionsSettings(document string) bool {
	for line := range strings.Lines(document) {
		if namesAKey(line) || (strings.Contains(line, "argo") && namesInstallation.MatchString(line)) {
			if !strings.HasPrefix(strings.TrimSpace(line), "#") {
				return true
			}
		}
	}
	return false
}

// namesAKey spares most text the regular expression, which is slow.
func namesAKey(text string) bool {
	mayDo := strings.Contains(text, "uildOptions") || strings.Contains(text, "clusions") ||
		strings.Contains(text, "discover:")
	return mayDo && namesKey.MatchString(text)
}

// cannotRead marks the keys that a text names as having values that are not known.
func (f *settingsFile) cannotRead(text string) {
	for _, name := range namesKey.FindAllString(commentLine.ReplaceAllString(text, ""), -1) {
		if key := keyNamed(name); key != "" {
			f.Unread = append(f.Unread, key)
		} else {
			f.discoversPlugin()
		}
	}
}

// discoversPlugin notes a plugin that picks its own sources. It may build a kustomization, with any options.
func (f *settingsFile) discoversPlugin() { f.Unread = append(f.Unread, buildOptionsKey) }

// keyNamed returns the key that a map key, a JSON pointer or a Helm parameter stands for, or "".
func keyNamed(name string) string {
	_, last := path.Split(strings.ReplaceAll(name, `\`, ""))
	for _, prefix := range []string{"configs.cm.", "server.config."} {
		if _, key, found := strings.Cut(last, prefix); found {
			last = key
		}
	}
	return keyByName[last]
}

func (f *settingsFile) readKeys(root object.Node) {
	root.Walk(func(n object.Node) bool {
		switch name := n.Get("path").Str() + n.Get("name").Str(); {
		case keyNamed(n.Key()) != "":
			f.set(keyNamed(n.Key()), n)
		case keyNamed(name) != "" && (n.Get("op").Exists() || n.Get("value").Exists()):
			f.set(keyNamed(name), n.Get("value"))
		case n.Key() == "discover" && (n.Get("find").Exists() || n.Get("fileName").Exists()):
			f.discoversPlugin()
		case n.Key() == "configMapGenerator":
			f.readGenerators(n)
		case namesAKey(n.Str()):
			f.readText(n.Str())
		default:
			return true
		}
		return false
	})
}

// readText reads a string that names a key, as an inline patch or a chart's values do.
func (f *settingsFile) readText(text string) {
	if embedded := object.FirstDocument([]byte(text)); embedded.IsMap() || embedded.IsList() {
		f.readKeys(embedded)
	} else {
		f.cannotRead(text)
	}
}

// set notes a value. Null removes the key, which is the same as an empty one.
func (f *settingsFile) set(key string, value object.Node) {
	text := value.Str()
	if !value.Known() || object.Unfilled(text) || value.IsMap() || value.IsList() {
		f.Unread = append(f.Unread, key)
		return
	}
	if key != buildOptionsKey {
		// A new comment in a list must not replan every Application.
		text = string(object.FirstDocument([]byte(text)).JSON())
	}
	f.Add(key, text)
}

func (f *settingsFile) readGenerators(generators object.Node) {
	for _, generator := range generators.Items() {
		if generator.Get("name").Str() != SettingsName {
			f.readKeys(generator)
			continue
		}
		if generator.Get("behavior").Str() != "merge" {
			f.Complete, f.Blank = true, true
		}
		literals := generator.Get("literals").Strings()
		for _, file := range append(generator.Get("envs").Strings(), generator.Get("env").Str()) {
			if file != "" {
				literals = append(literals, strings.Split(f.beside(file, buildOptionsKey), "\n")...)
			}
		}
		for _, entry := range generator.Get("files").Strings() {
			name, file, named := strings.Cut(entry, "=")
			if !named {
				name, file = path.Base(entry), entry
			}
			if key := keyByName[name]; key != "" {
				f.set(key, object.Wrap(f.beside(file, key)))
			}
		}
		for _, literal := range literals {
			if name, value, _ := strings.Cut(strings.TrimSpace(literal), "="); keyByName[name] != "" {
				f.set(keyByName[name], object.Wrap(strings.Trim(value, `"'`)))
			}
		}
	}
}

// beside returns the text of a file that this one names. If git does not hold it, a key is not known.
func (f *settingsFile) beside(file, key string) string {
	file = path.Join(path.Dir(f.name), file)
	if f.files.Stat(file) != tree.File || tree.Withheld(f.files.Content(file)) != "" {
		f.Unread = append(f.Unread, key)
		return ""
	}
	return string(tree.Text(f.files.Content(file)))
}
