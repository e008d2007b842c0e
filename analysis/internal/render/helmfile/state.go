package helmfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/config/spelling"
)

// state is what a helmfile says.
type state struct {
	Environments       map[string]environmentSpec `yaml:"environments"`
	Values             []entry                    `yaml:"values"`
	Bases              []entry                    `yaml:"bases"`
	Helmfiles          []nestedFile               `yaml:"helmfiles"`
	Repositories       []repository               `yaml:"repositories"`
	Releases           []release                  `yaml:"releases"`
	Templates          map[string]release         `yaml:"templates"`
	DefaultInherit     oneOrMany[string]          `yaml:"defaultInherit"`
	Defaults           defaults                   `yaml:"helmDefaults"`
	Hooks              []hook                     `yaml:"hooks"`
	CommonLabels       map[string]string          `yaml:"commonLabels"`
	APIVersions        []string                   `yaml:"apiVersions"`
	KubeVersion        string                     `yaml:"kubeVersion"`
	KubeContext        string                     `yaml:"kubeContext"`
	Namespace          string                     `yaml:"namespace"`
	Chart              string                     `yaml:"chart"`
	MissingFileHandler string                     `yaml:"missingFileHandler"`
	LockFile           string                     `yaml:"lockFilePath"`
	Rest               map[string]yaml.Node       `yaml:",inline"`

	// file is the helmfile, and dir the folder that its paths start from, as do those of its bases.
	file, dir string
	env       environment
}

// stateKeys lists the keys of a helmfile: those above, and those that change no render.
var stateKeys = strings.Fields(`environments values bases helmfiles repositories releases templates defaultInherit
	helmDefaults hooks commonLabels apiVersions kubeVersion kubeContext namespace chart missingFileHandler lockFilePath
	helmBinary kustomizeBinary missingFileHandlerConfig filepath renderedvalues`)

type environmentSpec struct {
	Values             []entry `yaml:"values"`
	Secrets            []entry `yaml:"secrets"`
	KubeContext        string  `yaml:"kubeContext"`
	MissingFileHandler string  `yaml:"missingFileHandler"`
	MergeStrategy      string  `yaml:"mergeStrategy"`
}

type defaults struct {
	KubeContext          string   `yaml:"kubeContext"`
	PostRenderer         string   `yaml:"postRenderer"`
	Args                 []string `yaml:"args"`
	SyncArgs             []string `yaml:"syncArgs"`
	Force                *bool    `yaml:"force"`
	ReuseValues          *bool    `yaml:"reuseValues"`
	SkipCRDs             *bool    `yaml:"skipCRDs"`
	TakeOwnership        *bool    `yaml:"takeOwnership"`
	SkipSchemaValidation *bool    `yaml:"skipSchemaValidation"`
}

type repository struct {
	Name      string `yaml:"name"`
	URL       string `yaml:"url"`
	OCI       bool   `yaml:"oci"`
	PlainHTTP bool   `yaml:"plainHttp"`
	Username  string `yaml:"username"`
}

// entry is an item of a list of values or files: a path, or a map.
type entry struct {
	Path   string
	Inline map[string]any
	at     place
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (e *entry) UnmarshalYAML(node *yaml.Node) error {
	if e.at.line = node.Line; node.Kind == yaml.ScalarNode {
		return node.Decode(&e.Path)
	}
	return node.Decode(&e.Inline)
}

// nestedFile is an item of helmfiles.
type nestedFile struct {
	entry              entry
	Path               string   `yaml:"path"`
	Selectors          []string `yaml:"selectors"`
	SelectorsInherited bool     `yaml:"selectorsInherited"`
	Values             []entry  `yaml:"values"`
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (n *nestedFile) UnmarshalYAML(node *yaml.Node) (err error) {
	type fields nestedFile
	if n.Path = node.Value; node.Kind != yaml.ScalarNode {
		err = node.Decode((*fields)(n))
	}
	n.entry = entry{Path: n.Path, at: place{line: node.Line}}
	return err
}

// oneOrMany is a list whose only item may be written without one.
type oneOrMany[T any] []T

// UnmarshalYAML implements yaml.Unmarshaler.
func (list *oneOrMany[T]) UnmarshalYAML(node *yaml.Node) error {
	return (&yaml.Node{Kind: yaml.SequenceNode, Content: itemsOf(node)}).Decode((*[]T)(list))
}

// parseState reads one part of a helmfile.
func parseState(part text, old bool) (*state, error) {
	documents, err := part.documents(old)
	if err != nil {
		return nil, err
	}
	whole := &state{}
	for _, document := range documents {
		var one state
		if err := part.decode(document, &one); err != nil {
			return nil, err
		}
		one.writtenIn(part.start.file)
		takeKeyLines(one.Rest, document)
		whole.overlay(&one, true)
		if err := checkKeys(one.Rest, stateKeys, part.start.file); err != nil {
			return whole, err
		}
	}
	return whole, nil
}

// takeKeyLines gives each field the line of its key, since a map or a list starts below that.
func takeKeyLines(fields map[string]yaml.Node, holder *yaml.Node) {
	for i := 0; i < len(holder.Content); i += 2 {
		key := holder.Content[i]
		if field, has := fields[key.Value]; has {
			field.Line = key.Line
			fields[key.Value] = field
		}
	}
}

// checkKeys fails for a slip of the pen, which helmfile refuses. Any other key may be one of a newer helmfile.
func checkKeys(written map[string]yaml.Node, known []string, file string) error {
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if slices.Contains(known, key) {
			continue
		}
		at := place{file, written[key].Line}
		if nearest := spelling.Nearest(key, known); nearest != "" {
			return at.failed("helmfile refuses the key `%s`. Did you mean `%s`?", key, nearest)
		}
		return at.skipped("leadline does not know the key `%s`, and helmfile may refuse it", key)
	}
	return nil
}

// writtenIn completes the places, which decoding gave only their lines.
func (st *state) writtenIn(file string) {
	entriesIn(file, st.Values, st.Bases)
	hooksIn(file, st.Hooks)
	for _, spec := range st.Environments {
		entriesIn(file, spec.Values, spec.Secrets)
	}
	for i, nested := range st.Helmfiles {
		st.Helmfiles[i].entry.at.file = file
		entriesIn(file, nested.Values)
	}
	for i := range st.Releases {
		st.Releases[i].writtenIn(file)
	}
	for name, template := range st.Templates {
		template.writtenIn(file)
		st.Templates[name] = template
	}
}

func entriesIn(file string, lists ...[]entry) {
	for _, list := range lists {
		for i := range list {
			list[i].at.file = file
		}
	}
}

// overlay lays another state over this one. A base's lists are added to, while those of a later part replace.
func (st *state) overlay(top *state, add bool) {
	st.Values, st.Bases = joined(st.Values, top.Values, add), joined(st.Bases, top.Bases, add)
	st.Helmfiles, st.Hooks = joined(st.Helmfiles, top.Helmfiles, add), joined(st.Hooks, top.Hooks, add)
	st.Repositories = joined(st.Repositories, top.Repositories, add)
	st.Releases, st.APIVersions = joined(st.Releases, top.Releases, add), joined(st.APIVersions, top.APIVersions, add)
	st.DefaultInherit = joined(st.DefaultInherit, top.DefaultInherit, add)
	st.Templates, st.CommonLabels = united(st.Templates, top.Templates), united(st.CommonLabels, top.CommonLabels)
	st.KubeVersion, st.KubeContext = cmp.Or(top.KubeVersion, st.KubeVersion), cmp.Or(top.KubeContext, st.KubeContext)
	st.Namespace, st.Chart = cmp.Or(top.Namespace, st.Namespace), cmp.Or(top.Chart, st.Chart)
	st.MissingFileHandler = cmp.Or(top.MissingFileHandler, st.MissingFileHandler)
	st.LockFile = cmp.Or(top.LockFile, st.LockFile)
	st.Defaults.overlay(top.Defaults, add)
	below := st.Environments
	st.Environments = united(below, top.Environments)
	for name, spec := range top.Environments {
		if add {
			st.Environments[name] = below[name].with(spec)
		}
	}
}

func (d *defaults) overlay(top defaults, add bool) {
	d.KubeContext, d.PostRenderer = cmp.Or(top.KubeContext, d.KubeContext), cmp.Or(top.PostRenderer, d.PostRenderer)
	d.Args, d.SyncArgs = joined(d.Args, top.Args, add), joined(d.SyncArgs, top.SyncArgs, add)
	d.Force, d.ReuseValues = cmp.Or(top.Force, d.Force), cmp.Or(top.ReuseValues, d.ReuseValues)
	d.SkipCRDs, d.TakeOwnership = cmp.Or(top.SkipCRDs, d.SkipCRDs), cmp.Or(top.TakeOwnership, d.TakeOwnership)
	d.SkipSchemaValidation = cmp.Or(top.SkipSchemaValidation, d.SkipSchemaValidation)
}

func (e environmentSpec) with(top environmentSpec) environmentSpec {
	return environmentSpec{
		Values: slices.Concat(e.Values, top.Values), Secrets: slices.Concat(e.Secrets, top.Secrets),
		KubeContext: cmp.Or(top.KubeContext, e.KubeContext), MergeStrategy: cmp.Or(top.MergeStrategy, e.MergeStrategy),
		MissingFileHandler: cmp.Or(top.MissingFileHandler, e.MissingFileHandler),
	}
}

func joined[L ~[]T, T any](below, top L, add bool) L {
	if add || len(top) == 0 {
		return slices.Concat(below, top)
	}
	return top
}

func united[T any](below, top map[string]T) map[string]T {
	all := map[string]T{}
	maps.Copy(all, below)
	maps.Copy(all, top)
	return all
}

func isSet(flag *bool) bool { return flag != nil && *flag }
