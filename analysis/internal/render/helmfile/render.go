package helmfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

// releaseSpec is what helmfile does with one release.
type releaseSpec struct {
	// Chart has no Dir if the chart cannot be named.
	Chart       helm.Spec
	Uninstalled bool `json:",omitempty"`
	// Plain is set when the chart's folder holds manifests or a kustomization.
	Plain bool `json:",omitempty"`
	// Twin is set when the chart is one of the tree, in place of a published one.
	Twin  *unit.StandIn `json:",omitempty"`
	Notes []string      `json:",omitempty"`
	Stop  *unit.Stop    `json:",omitempty"`
	// IfMissing takes the place of a stop at a missing file, which a hook may write.
	IfMissing *unit.Stop `json:",omitempty"`
}

// Inputs implements unit.Spec.
func (s releaseSpec) Inputs() []unit.Input {
	if s.Chart.Release.Dir == "" {
		return s.Chart.Unreachable(s.Stop).Inputs()
	}
	return s.Chart.Inputs()
}

// Render implements unit.Spec.
func (s releaseSpec) Render(env unit.Env) *unit.Result {
	files, err := env.Open(unit.Source{})
	if err != nil {
		return unit.Stopped(err)
	}
	own := newScope(files, "")
	if s.Chart.Values, err = own.withoutSecrets(s.Chart.Values); err != nil {
		return unit.Stopped(err)
	}
	release := &s.Chart.Release
	release.Incomplete = cmp.Or(release.Incomplete, own.lack())
	release.Lenient = release.Incomplete != ""
	var result *unit.Result
	switch {
	case s.Uninstalled:
		return &unit.Result{}
	case s.Stop != nil:
		result = s.Chart.Unreachable(s.Stop).Render(env)
	case s.Plain:
		result = s.renderFolder(env, files)
	default:
		result = s.Chart.Render(env)
	}
	if stop := result.Stop; s.Stop == nil && stop != nil && stop.File == "" && len(result.Releases) > 0 &&
		result.Releases[0].Chart == "" {
		// The chart itself could not be had.
		stop.Field = object.Keys("spec", "version")
	}
	result.Stop = s.explained(result)
	result.Notes, result.StandIns = append(result.Notes, s.Notes...), append(result.StandIns, own.standIns...)
	if s.Twin != nil {
		result.Notes = append(result.Notes, strings.ToUpper(s.Twin.Reason[:1])+s.Twin.Reason[1:]+".")
		result.StandIns = append(result.StandIns, *s.Twin)
	}
	return result
}

// withoutSecrets puts text with placeholders in place of each file that holds secrets or references to them.
func (s *scope) withoutSecrets(given []helm.Values) (all []helm.Values, _ error) {
	for _, values := range given {
		if values.Path == "" || values.Set != "" {
			all = append(all, values)
			continue
		}
		hidden, err := s.hiddenText(values)
		if unheld, is := errors.AsType[notInGit](err); is {
			s.assume(valuesStandIn(unheld))
			continue
		} else if err != nil {
			return nil, err
		}
		if hidden != "" {
			s.assume(secretsStandIn)
			values.Place.File, values.Path, values.Text = values.Path, "", hidden
		}
		all = append(all, values)
	}
	return all, nil
}

// hiddenText returns "" for a file that can be used as it is.
func (s *scope) hiddenText(values helm.Values) (string, error) {
	if values.Place.Secret {
		secrets, err := s.secretValues(values.Path)
		if err != nil {
			return "", err
		}
		encoded, err := json.Marshal(secrets)
		return string(encoded), err
	}
	content, err := s.read(values.Path)
	if hidden := hideReferences(content); hidden != content {
		return hidden, nil
	}
	return "", err
}

// renderFolder renders the manifests or the kustomization that helmfile would make a chart of.
func (s releaseSpec) renderFolder(env unit.Env, files tree.FS) *unit.Result {
	release := s.Chart.Release
	if kustomize.FileIn(files, release.Dir) != "" {
		if len(s.Chart.Values) > 0 {
			return unit.Stopped(unit.Skipped("leadline does not follow the values that helmfile gives a kustomization"))
		}
		return kustomize.Spec{
			Dir: release.Dir, Helm: release.Helm,
			KubernetesVersion: release.KubernetesVersion, KubernetesAssumed: release.KubernetesAssumed,
		}.Render(env)
	}
	var names []string
	err := tree.Walk(files, release.Dir, func(name string, entry tree.Entry) error {
		if entry.Kind == tree.File && yamlName.MatchString(name) {
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		return unit.Stopped(err)
	}
	if slices.ContainsFunc(names, func(name string) bool {
		return isTemplate(name) || path.Dir(name) == path.Join(release.Dir, "templates")
	}) {
		return unit.Stopped(unit.Skipped("%s has templates and no Chart.yaml", release.Dir))
	}
	return manifests.Spec{Files: names}.Render(env)
}
