package helmfile

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

// release is an item of releases, or a template for some.
type release struct {
	Name                 string               `yaml:"name"`
	Namespace            string               `yaml:"namespace"`
	Chart                string               `yaml:"chart"`
	Directory            string               `yaml:"directory"`
	Version              string               `yaml:"version"`
	Installed            *bool                `yaml:"installed"`
	InstalledTemplate    string               `yaml:"installedTemplate"`
	Condition            string               `yaml:"condition"`
	Labels               map[string]string    `yaml:"labels"`
	KubeContext          string               `yaml:"kubeContext"`
	KubeVersion          string               `yaml:"kubeVersion"`
	APIVersions          []string             `yaml:"apiVersions"`
	MissingFileHandler   string               `yaml:"missingFileHandler"`
	ValuesPathPrefix     string               `yaml:"valuesPathPrefix"`
	Values               []entry              `yaml:"values"`
	ValuesTemplate       []entry              `yaml:"valuesTemplate"`
	Secrets              []entry              `yaml:"secrets"`
	Set                  []parameter          `yaml:"set"`
	SetString            []parameter          `yaml:"setString"`
	SetTemplate          []parameter          `yaml:"setTemplate"`
	Env                  []parameter          `yaml:"env"`
	Needs                []entry              `yaml:"needs"`
	Hooks                []hook               `yaml:"hooks"`
	Inherit              oneOrMany[bequest]   `yaml:"inherit"`
	Force                *bool                `yaml:"force"`
	ReuseValues          *bool                `yaml:"reuseValues"`
	TakeOwnership        *bool                `yaml:"takeOwnership"`
	SkipSchemaValidation *bool                `yaml:"skipSchemaValidation"`
	Rest                 map[string]yaml.Node `yaml:",inline"`

	at place
	// unmet is set if one of its needs names no release.
	unmet error
}

// unsupportedKeys change a release's objects in a way that leadline does not follow.
var unsupportedKeys = strings.Fields(
	`jsonPatches strategicMergePatches transformers dependencies postRenderer forceNamespace chartPath`)

// releaseKeys lists the keys of a release in any version of helmfile.
var releaseKeys = append(strings.Fields(`name namespace chart directory version installed installedTemplate condition
	labels kubeContext kubeVersion apiVersions missingFileHandler valuesPathPrefix values valuesTemplate secrets set
	setString setTemplate env hooks inherit force reuseValues skipSchemaValidation
	adopt atomic cascade cleanupOnFail createNamespace deleteTimeout deleteWait description devel
	disableAutoDetectedKubeVersionForDiff disableOpenAPIValidation disableValidation disableValidationOnInstall
	enableDNS forceConflicts forceGoGetter historyMax insecureSkipTLSVerify keyring kubedogBurst kubedogQPS
	missingFileHandlerConfig needs plainHttp postRendererArgs recreatePods skipDeps skipKinds skipRefresh suppressDiff
	suppressOutputLineRegex syncReleaseLabels takeOwnership tillerNamespace tillerless tillerlessTemplate timeout tls
	tlsCACert tlsCert tlsKey trackFailOnError trackKinds trackLogs trackMode trackResources trackTimeout unitTests
	updateStrategy verify verifyTemplate wait waitForJobs waitRetries waitTemplate`), unsupportedKeys...)

// parameter is an item of set or its like.
type parameter struct {
	Name   string   `yaml:"name"`
	Value  string   `yaml:"value"`
	File   string   `yaml:"file"`
	Values []string `yaml:"values"`

	writtenIn string
}

// bequest is an item of inherit.
type bequest struct {
	Template string   `yaml:"template"`
	Except   []string `yaml:"except"`
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (r *release) UnmarshalYAML(node *yaml.Node) error {
	type fields release
	r.at.line = node.Line
	for i := 1; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if value := node.Content[i]; node.Content[i-1].Value == "installed" && object.HasPlaceholder(value.Value) {
			// A release that may be installed is rendered.
			value.SetString("true")
			value.Tag = "!!bool"
		}
	}
	err := node.Decode((*fields)(r))
	takeKeyLines(r.Rest, node)
	return err
}

func (r *release) writtenIn(file string) {
	r.at.file = file
	entriesIn(file, r.Values, r.ValuesTemplate, r.Secrets, r.Needs)
	hooksIn(file, r.Hooks)
	for _, list := range [][]parameter{r.Set, r.SetString, r.SetTemplate, r.Env} {
		for i := range list {
			list[i].writtenIn = file
		}
	}
}

// releases returns those that a run acts on, with their templates filled in.
func (s *scope) releases(st *state, selectors []string) (chosen []release, _ error) {
	data := st.env.data()
	data.Namespace, data.KubeContext, data.Chart = st.Namespace, st.KubeContext, st.Chart
	var listed []release
	for _, written := range st.Releases {
		r, err := st.inherited(st.withDefaultInherit(written), nil)
		if err != nil {
			return nil, err
		}
		r.Labels, r.Chart = united(r.Labels, st.CommonLabels), cmp.Or(st.Chart, r.Directory, r.Chart)
		if r, err = s.filledIn(r, st, data); err != nil {
			return nil, err
		}
		r.Namespace = cmp.Or(st.Namespace, r.Namespace)
		listed = append(listed, r)
		enabled, err := s.meetsCondition(r, data.Values)
		switch {
		case err != nil:
			return nil, err
		case r.Name == "" || r.Chart == "":
			return nil, cmp.Or[error](checkKeys(r.Rest, releaseKeys, r.at.file),
				r.at.failed("a release needs a `name` and a `chart`"))
		case !enabled || !r.isSelected(selectors):
		case slices.ContainsFunc(chosen, r.isSameAs):
			return nil, r.at.failed("helmfile refuses the release `%s`, since it is listed twice", r.Name)
		default:
			chosen = append(chosen, r)
		}
	}
	for i, r := range chosen {
		chosen[i].unmet = s.checkNeeds(st, r, listed, data)
	}
	return chosen, nil
}

func (r release) isSameAs(other release) bool {
	return r.Name == other.Name && r.Namespace == other.Namespace && r.KubeContext == other.KubeContext
}

func (st *state) withDefaultInherit(r release) release {
	var first []bequest
	for _, name := range st.DefaultInherit {
		if !slices.ContainsFunc(r.Inherit, func(own bequest) bool { return own.Template == name }) {
			first = append(first, bequest{Template: name})
		}
	}
	r.Inherit = append(first, r.Inherit...)
	return r
}

// inherited lays a release over its templates. through lists the templates that led to it.
func (st *state) inherited(r release, through []string) (release, error) {
	var merged release
	for _, from := range r.Inherit {
		template, defined := st.Templates[from.Template]
		switch {
		case !defined:
			stop := r.at.failed("there is no template `%s` to inherit", from.Template)
			if nearest := spelling.Nearest(from.Template, sortedKeys(st.Templates)); nearest != "" {
				stop.Reason += ". Did you mean `" + nearest + "`?"
			}
			return r, stop
		case slices.Contains(through, from.Template) || len(through) > maxDepth:
			return r, r.at.failed("the template `%s` inherits itself, or lies more than %d deep",
				from.Template, maxDepth)
		}
		template, err := st.inherited(template, append(slices.Clip(through), from.Template))
		if err != nil {
			return r, err
		}
		if template, err = template.without(from.Except, r.at); err != nil {
			return r, err
		}
		merged = merged.under(template)
	}
	return merged.under(r), nil
}

func (r release) without(keys []string, at place) (release, error) {
	for _, key := range keys {
		switch key {
		case "labels":
			r.Labels = nil
		case "values":
			r.Values = nil
		case "valuesTemplate":
			r.ValuesTemplate = nil
		case "secrets":
			r.Secrets = nil
		case "set":
			r.Set = nil
		case "setString":
			r.SetString = nil
		case "setTemplate":
			r.SetTemplate = nil
		default:
			return r, at.failed("helmfile does not take `%s` under `except`", key)
		}
	}
	return r, nil
}

// under returns top with this release's fields below its own. The result shares no list with either.
func (r release) under(top release) release {
	return release{
		Name: cmp.Or(top.Name, r.Name), Namespace: cmp.Or(top.Namespace, r.Namespace), at: top.at,
		Chart: cmp.Or(top.Chart, r.Chart), Directory: cmp.Or(top.Directory, r.Directory),
		Version: cmp.Or(top.Version, r.Version), Condition: cmp.Or(top.Condition, r.Condition),
		KubeContext: cmp.Or(top.KubeContext, r.KubeContext), KubeVersion: cmp.Or(top.KubeVersion, r.KubeVersion),
		InstalledTemplate:  cmp.Or(top.InstalledTemplate, r.InstalledTemplate),
		MissingFileHandler: cmp.Or(top.MissingFileHandler, r.MissingFileHandler),
		ValuesPathPrefix:   cmp.Or(top.ValuesPathPrefix, r.ValuesPathPrefix),

		Installed: eitherSet(r.Installed, top.Installed), Force: eitherSet(r.Force, top.Force),
		ReuseValues:          eitherSet(r.ReuseValues, top.ReuseValues),
		TakeOwnership:        eitherSet(r.TakeOwnership, top.TakeOwnership),
		SkipSchemaValidation: eitherSet(r.SkipSchemaValidation, top.SkipSchemaValidation),

		Labels: united(r.Labels, top.Labels), Rest: united(r.Rest, top.Rest),
		APIVersions: slices.Concat(r.APIVersions, top.APIVersions), Hooks: slices.Concat(r.Hooks, top.Hooks),
		Values: slices.Concat(r.Values, top.Values), Secrets: slices.Concat(r.Secrets, top.Secrets),
		ValuesTemplate: slices.Concat(r.ValuesTemplate, top.ValuesTemplate), Env: slices.Concat(r.Env, top.Env),
		Set: slices.Concat(r.Set, top.Set), SetString: slices.Concat(r.SetString, top.SetString),
		SetTemplate: slices.Concat(r.SetTemplate, top.SetTemplate), Needs: slices.Concat(r.Needs, top.Needs),
	}
}

// eitherSet keeps an inherited true, as helmfile does even where the release says false.
func eitherSet(below, top *bool) *bool {
	if isSet(below) {
		return below
	}
	return cmp.Or(top, below)
}
