package redact

import (
	"cmp"
	"encoding/base64"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

// Side is one revision, as far as its secrets go.
type Side interface {
	Tree() *tree.Tree
	// Secrets lists the values that its files spell out, and the files that make Secrets in other ways.
	Secrets() (values, makers []string)
}

// Known is where the secrets of a review are looked for.
type Known struct {
	Sides []Side
	// Units are those that were rendered for it, and Files the paths that it changes.
	Units []*unit.Rendered
	Files []string
}

type collector struct {
	Known
	distinctive, words, secretFiles map[string]bool
	// secretKeys holds the keys of the Helm values that end up in a Secret.
	secretKeys map[string]bool
}

// New gathers the secrets of the whole repository: of the units that were rendered, and of every other file.
func New(known Known) *Redactor {
	c := &collector{
		Known: known, distinctive: map[string]bool{}, words: map[string]bool{},
		secretFiles: map[string]bool{}, secretKeys: map[string]bool{},
	}
	charts := map[string]bool{}
	var stopped []string
	for _, u := range known.Units {
		c.addUnit(u)
		for _, release := range u.Releases {
			charts[release.Dir] = charts[release.Dir] || release.Source.Local()
			if u.Stop != nil && release.Source.Local() && !slices.Contains(stopped, release.Dir) {
				stopped = append(stopped, release.Dir)
			}
		}
	}
	for _, side := range known.Sides {
		c.addSide(side, charts)
	}
	for _, u := range known.Units {
		c.addValues(u)
	}
	for _, side := range known.Sides {
		c.addChangedFiles(side.Tree())
		for _, chart := range stopped {
			// A chart that stops can quote its own defaults.
			c.addPasswords(string(tree.Text(side.Tree().Content(path.Join(chart, "values.yaml")))))
		}
	}
	c.spareNames()
	return &Redactor{distinctive: replacerOf(c.distinctive), words: c.words, secretFiles: c.secretFiles}
}

func replacerOf(secrets map[string]bool) *strings.Replacer {
	if len(secrets) == 0 {
		return nil
	}
	// The longest goes first, so that a value inside another does not leave the rest showing.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(secrets), longestFirst) {
		pairs = append(pairs, text, Hidden+strings.Repeat("\n", strings.Count(text, "\n")))
	}
	return strings.NewReplacer(pairs...)
}

// seek has texts hidden everywhere, also in the forms that a template or an error gives them.
func (c *collector) seek(texts ...string) {
	for _, text := range texts {
		quoted := strconv.Quote(text)
		for _, form := range []string{text, quoted[1 : len(quoted)-1],
			base64.StdEncoding.EncodeToString([]byte(text))} {
			c.distinctive[form] = true
		}
	}
}

// addSecret takes a value that is known to be secret. An ordinary word is sought only if
// it is a password, or too long to be there by chance.
func (c *collector) addSecret(key, value string) {
	const shortestWord, unlikelyWord = 6, 16
	c.seek(credential.Parts(value)...)
	word := strings.TrimSpace(value)
	if len(word) < shortestWord || token.FindString(word) != word || credential.Distinctive(word) {
		return
	}
	if credential.Surely(key, word) ||
		len(word) >= unlikelyWord && !credential.IsSetting(key) && !strings.ContainsAny(word, "./") {
		c.words[word], c.words[base64.StdEncoding.EncodeToString([]byte(value))] = true, true
	}
}

func (c *collector) addUnit(u *unit.Rendered) {
	var held []string
	for _, o := range u.Objects {
		if credential.IsSecret(o.Root()) {
			held = append(held, c.addSecretObject(o.Root())...)
		}
	}
	// A value that is part of a Secret is one under whatever key.
	for _, release := range u.Releases {
		for _, layer := range release.Layers {
			object.WrapJSON(layer.Values).Walk(func(n object.Node) bool {
				value := n.Scalar()
				isPart := func(whole string) bool {
					return whole == value || credential.Distinctive(value) && strings.Contains(whole, value)
				}
				if value != "" && slices.ContainsFunc(held, isPart) {
					c.secretKeys[n.Key()] = true
				}
				return true
			})
		}
	}
}

// addSecretObject returns the Secret's values.
func (c *collector) addSecretObject(secret object.Node) (values []string) {
	secret.Walk(func(n object.Node) bool {
		field := n.Path()
		if !credential.IsPrivate(field) {
			return len(field) == 0 || field[0].Key == "metadata"
		}
		if len(field) > 2 || n.Written() && !n.Exists() {
			// Braces round a value make a key of it.
			c.seek(credential.Parts(n.Key())...)
		}
		value := n.Scalar()
		if plain, err := base64.StdEncoding.DecodeString(value); err == nil && field[0].Key == "data" {
			value = string(plain)
		}
		if value != "" {
			c.addSecret(n.Key(), value)
			values = append(values, value)
		}
		return true
	})
	return values
}

func (c *collector) addValues(u *unit.Rendered) {
	for _, release := range u.Releases {
		for _, layer := range release.Layers {
			object.WrapJSON(layer.Values).Walk(func(n object.Node) bool {
				if value := n.Scalar(); layer.Secret || c.secretKeys[n.Key()] || credential.Surely(n.Key(), value) {
					c.addSecret(n.Key(), value)
				}
				return true
			})
		}
	}
}

// addSide takes what the units that were not rendered hold, as far as their files show it.
func (c *collector) addSide(side Side, charts map[string]bool) {
	values, makers := side.Secrets()
	c.seek(values...)
	for _, file := range makers {
		chart, _, isTemplate := strings.Cut("./"+file, "/templates/")
		switch {
		case slices.Contains(kustomize.FileNames, path.Base(file)):
			c.addGenerators(side.Tree(), file)
		case isTemplate && charts[path.Clean(chart)]:
			for _, key := range credential.KeysForSecrets(string(tree.Text(side.Tree().Content(file)))) {
				c.secretKeys[key] = true
			}
		}
	}
}

func (c *collector) addGenerators(files *tree.Tree, kustomization string) {
	for document, err := range object.EachDocument(files.Content(kustomization)) {
		if err != nil {
			continue
		}
		for _, generator := range object.WrapJSON(document.JSON).Find("secretGenerator[]") {
			for _, entry := range slices.Concat(generator.Find("envs[]"), generator.Find("env"),
				generator.Find("files[]")) {
				file := path.Join(path.Dir(kustomization), entry.Str()[strings.Index(entry.Str(), "=")+1:])
				c.secretFiles[file] = true
				if content := files.Content(file); tree.Withheld(content) == "" {
					for line := range strings.Lines(string(tree.Text(content))) {
						c.seek(credential.InSecretLine(strings.ToValidUTF8(line, "\n"))...)
					}
				}
			}
		}
	}
}

// addChangedFiles reads the changed files line by line, since one that does not parse reaches no Secret.
func (c *collector) addChangedFiles(files *tree.Tree) {
	for _, file := range c.Files {
		if !manifests.HasExtension(file) {
			continue
		}
		text := string(tree.Text(files.Content(file)))
		for setting := range credential.Settings(text, func(key string) bool { return c.secretKeys[key] }) {
			c.addSecret(setting.Key, text[setting.Start:setting.End])
		}
		c.addPasswords(text)
	}
}

// addPasswords takes the values under the keys that take nothing but a credential.
func (c *collector) addPasswords(text string) {
	for setting := range credential.Settings(text, credential.IsSure) {
		if value := text[setting.Start:setting.End]; credential.Surely(setting.Key, value) {
			c.addSecret(setting.Key, value)
		}
	}
}

// spareNames gives up on a password such as "postgres" that also names an object or a folder, and so shows anyway.
func (c *collector) spareNames() {
	spare := func(name string) {
		delete(c.distinctive, name)
		if len(c.words) == 0 {
			return
		}
		delete(c.words, name)
		for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune("-_./", r) }) {
			delete(c.words, part)
		}
	}
	spare("password/secret")
	for _, file := range c.Files {
		spare(file)
	}
	for _, u := range c.Units {
		for _, o := range u.Objects {
			spare(o.Name)
			spare(o.Namespace)
		}
	}
}
