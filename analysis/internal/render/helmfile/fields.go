package helmfile

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// maxRounds is how often helmfile fills in the fields of a release, which can use each other.
const maxRounds = 6

func (r release) data() *releaseData {
	return &releaseData{
		Name: r.Name, Namespace: r.Namespace, Chart: r.Chart, ChartVersion: r.Version, KubeContext: r.KubeContext,
		Labels: r.Labels,
	}
}

// filler runs the templates in fields, and keeps the first error.
type filler struct {
	*scope
	dir  string
	data templateData
	err  error
}

func (f *filler) fill(field string, at place) string {
	if f.err != nil {
		return field
	}
	var printed text
	printed, f.err = f.render(text{content: field, start: at}, f.dir, &f.data)
	return printed.content
}

// filledIn runs the templates in the fields that say what a release is.
func (s *scope) filledIn(written release, st *state, data *templateData) (release, error) {
	f, r := filler{scope: s, dir: st.dir, data: *data}, written
	for range maxRounds {
		f.data.Release = r.data()
		if r.KubeContext == "" {
			f.data.Release.KubeContext = st.Defaults.KubeContext
		}
		before := r.data()
		r, r.Labels = written, map[string]string{}
		for _, field := range []*string{&r.Name, &r.Namespace, &r.Chart, &r.Version} {
			*field = strings.TrimSpace(f.fill(*field, r.at))
		}
		for _, key := range sortedKeys(written.Labels) {
			r.Labels[key] = f.fill(written.Labels[key], r.at)
		}
		if f.err != nil {
			return r, f.err
		}
		if reflect.DeepEqual(before, r.data()) {
			return f.withInstalled(r)
		}
	}
	return r, r.at.failed("the fields of the release `%s` use each other in a circle", written.Name)
}

// withInstalled takes a release to be installed if git does not show whether it is.
func (f *filler) withInstalled(r release) (release, error) {
	if r.InstalledTemplate == "" {
		return r, nil
	}
	answer := f.fill(r.InstalledTemplate, r.at)
	installed := object.HasPlaceholder(answer)
	if f.err == nil && !installed && yaml.Unmarshal([]byte(answer), &installed) != nil {
		return r, r.at.failed("`installedTemplate` of the release `%s` gives neither true nor false", r.Name)
	}
	r.Installed = &installed
	return r, f.err
}

// withValues runs the templates in the fields that give a release its values.
func (f *filler) withValues(r release) (release, error) {
	r.Values, r.Secrets = slices.Concat(r.ValuesTemplate, r.Values), slices.Clone(r.Secrets)
	for i, e := range r.Values {
		if r.Values[i].Path = f.fill(e.Path, e.at); e.Inline != nil && i < len(r.ValuesTemplate) {
			r.Values[i].Inline = f.fillMap(e)
		}
	}
	for i, e := range r.Secrets {
		r.Secrets[i].Path = f.fill(e.Path, e.at)
	}
	r.Set = slices.Concat(r.SetTemplate, r.Set)
	for i := range r.SetTemplate {
		p := &r.Set[i]
		p.Name, p.Value, p.File = f.fill(p.Name, r.at), f.fill(p.Value, r.at), f.fill(p.File, r.at)
		p.Values = slices.Clone(p.Values)
		for j, value := range p.Values {
			p.Values[j] = f.fill(value, r.at)
		}
	}
	return r, f.err
}

// fillMap runs a map of valuesTemplate as one template, in the form that YAML gives it.
func (f *filler) fillMap(e entry) map[string]any {
	written, err := toYAML(e.Inline)
	printed := text{content: f.fill(written, e.at), start: e.at, lines: []int{e.at.line}}
	var values map[string]any
	if err == nil {
		values, err = printed.values(f.legacy)
	}
	if f.err == nil {
		f.err = err
	}
	return values
}

// meetsCondition looks up a key such as cache.enabled among the environment's values.
func (s *scope) meetsCondition(r release, values map[string]any) (bool, error) {
	if r.Condition == "" {
		return true, nil
	}
	parent, wellFormed := strings.CutSuffix("."+r.Condition, ".enabled")
	if !wellFormed {
		return false, r.at.failed("the `condition` of the release `%s` must end in `.enabled`", r.Name)
	}
	holder, _ := lookUp(strings.TrimPrefix(parent, "."), values)
	switch enabled := object.Wrap(holder).Get("enabled"); {
	case !enabled.Known(), !enabled.Written() && s.lacksValues:
		return true, nil
	case object.Wrap(holder).IsMap():
		return enabled.Bool(), nil
	}
	stop := r.at.failed("the `condition` of the release `%s` needs the map `%s`, which the environment `%s` lacks",
		r.Name, parent[1:], s.environment)
	stop.NeedsValues = true
	return false, stop
}

// isSelected reports whether a release has all the labels of any one selector, such as "tier=web,name!=old".
func (r release) isSelected(selectors []string) bool {
	labels := united(r.Labels, map[string]string{
		"name": r.Name, "namespace": r.Namespace, "chart": r.Chart[strings.LastIndexByte(r.Chart, '/')+1:],
	})
	fails := func(term string) bool {
		key, wanted, _ := strings.Cut(term, "=")
		key, negated := strings.CutSuffix(key, "!")
		value, has := labels[key]
		return (has && value == wanted) == negated
	}
	return len(selectors) == 0 || slices.ContainsFunc(selectors, func(selector string) bool {
		return !slices.ContainsFunc(strings.Split(selector, ","), fails)
	})
}
