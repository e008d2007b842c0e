package helmfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// valuesOf lists a release's values, lowest first. Templates are run here, while plain files are only named,
// so that a change to one reaches no other release. After an error it returns the values that it could list.
func (s *scope) valuesOf(st *state, r release) (all []helm.Values, err error) {
	f := filler{scope: s, dir: st.dir, data: *st.env.data()}
	f.data.Namespace, f.data.KubeContext, f.data.Chart = st.Namespace, st.KubeContext, st.Chart
	f.data.Release = r.data()
	f.data.Release.KubeContext = cmp.Or(st.KubeContext, r.KubeContext, st.Defaults.KubeContext)
	if r, err = f.withValues(r); err != nil {
		return nil, err
	}
	add := func(values helm.Values, fault error) {
		if unheld, is := errors.AsType[notInGit](fault); is {
			s.assume(valuesStandIn(unheld))
		} else if err = cmp.Or(err, fault); fault == nil && values.Path+values.Text+values.Set != "" {
			values.Text = hideReferences(values.Text)
			all = append(all, values)
		}
	}
	for i, e := range slices.Concat(r.Values, r.Secrets) {
		secret := i >= len(r.Values)
		if e.Inline != nil {
			add(inlineValues(r, e, secret))
			continue
		}
		e.Path = r.ValuesPathPrefix + e.Path
		add(f.fileValues(e, cmp.Or(r.MissingFileHandler, st.MissingFileHandler), secret))
	}
	for _, p := range r.Set {
		add(p.values(r, st.dir, helm.Typed))
	}
	for _, p := range r.SetString {
		add(p.values(r, st.dir, helm.String))
	}
	for _, p := range r.Env {
		p.Value = s.unknownVariable(p.Value)
		add(p.values(r, st.dir, helm.Typed))
	}
	return all, err
}

// fieldOf leads to a key of a release in its helmfile.
func fieldOf(r release, key string) object.Path {
	return object.Keys("releases").Join(object.Step{Item: true, Name: r.Name}).Child(key)
}

func inlineValues(r release, e entry, secret bool) (helm.Values, error) {
	encoded, err := json.Marshal(copyMap(e.Inline))
	if err != nil {
		return helm.Values{}, e.at.failed("these values cannot be given to Helm: %v", err)
	}
	if secret {
		return helm.Values{}, notInGit{unit.Skipped("the secrets written in `%s` are not read", e.at.file)}
	}
	return helm.Values{Text: string(encoded), Place: unit.Layer{File: e.at.file, Field: fieldOf(r, "values")}}, nil
}

// fileValues returns no values for a file that is missing and may be.
func (f *filler) fileValues(e entry, handler string, secret bool) (helm.Values, error) {
	if reference.MatchString(e.Path) {
		return helm.Values{}, notInGit{unit.Skipped("one of its values files is in a secret store")}
	}
	files, err := f.expand(f.dir, e, handler, "values file")
	switch {
	case err != nil || len(files) == 0:
		return helm.Values{}, err
	case len(files) > 1:
		return helm.Values{}, e.at.failed("helmfile takes only one file for `%s`, and %d match", e.Path, len(files))
	case secret || !isTemplate(files[0]):
		return helm.Values{Path: files[0], Place: unit.Layer{Secret: secret}}, nil
	}
	content, err := f.read(files[0])
	if err != nil {
		return helm.Values{}, err
	}
	printed, err := f.render(wholeFile(files[0], content), path.Dir(files[0]), &f.data)
	if err != nil {
		return helm.Values{}, err
	}
	// Here a fault still has the template's line.
	if _, err := printed.values(true); err != nil {
		return helm.Values{}, err
	}
	return helm.Values{Text: printed.content, Place: unit.Layer{File: files[0]}}, nil
}

var escaper = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`)

// values returns no values for a parameter that has none, which helmfile leaves out.
func (p parameter) values(r release, dir string, as helm.SetKind) (helm.Values, error) {
	field := fieldOf(r, "set").Join(object.Step{Item: true, Name: p.Name})
	values := helm.Values{Set: escaper.Replace(p.Name), As: as, Place: unit.Layer{File: p.writtenIn, Field: field}}
	switch {
	case p.Value != "":
		values.Text = escaper.Replace(hideReferences(p.Value))
	case p.File != "":
		file, ok := inTree(dir, p.File)
		if !ok {
			return values, notInGit{unit.Skipped("git does not hold the file `%s`", shown(p.File))}
		}
		values.Path, values.As = file, helm.FromFile
	case len(p.Values) > 0:
		items := make([]string, len(p.Values))
		for i, item := range p.Values {
			items[i] = escaper.Replace(hideReferences(item))
		}
		values.Text = "{" + strings.Join(items, ",") + "}"
	default:
		return helm.Values{}, nil
	}
	return values, nil
}
