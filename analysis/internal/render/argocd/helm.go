package argocd

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

func (r *render) helm() *unit.Result {
	if chartFile := path.Join(r.dir, "Chart.yaml"); r.files.Stat(chartFile) != tree.File {
		return r.helmStopped(r.missingUnderPath("the chart file", chartFile))
	}
	spec, stop := r.helmSpec()
	if stop = cmp.Or(r.refusal(spec.Release), stop); stop != nil {
		return spec.Unreachable(stop).Render(r.env)
	}
	result := spec.Render(r.env)
	if spec.Release.Incomplete != "" {
		result.Notes = append(result.Notes, "Some values are left out: "+spec.Release.Incomplete+".")
	}
	return result
}

// helmStopped is the result for a chart that is out of reach. Its values are still read, for the rules.
func (r *render) helmStopped(stop *unit.Stop) *unit.Result {
	spec, inValues := r.helmSpec()
	inValues = cmp.Or(r.refusal(spec.Release), inValues)
	if inValues != nil && inValues.Status == unit.StatusFailed && stop.Status == unit.StatusSkipped {
		stop = inValues
	}
	return spec.Unreachable(stop).Render(r.env)
}

// helmSpec lists the values in rising order of precedence. Those that cannot be found
// are left out, and the stop says why.
func (r *render) helmSpec() (helm.Spec, *unit.Stop) {
	settings := r.settings.Get(helmTool)
	spec := helm.Spec{Release: unit.Release{
		Name:                 cmp.Or(settings.Get("releaseName").Scalar(), r.Application.Name),
		Namespace:            cmp.Or(settings.Get("namespace").Scalar(), r.Namespace),
		Source:               r.source.Location.Source,
		Dir:                  r.dir,
		KubernetesVersion:    cmp.Or(settings.Get("kubeVersion").Scalar(), r.KubernetesVersion),
		KubernetesAssumed:    r.KubernetesAssumed && !settings.Get("kubeVersion").Exists(),
		Helm:                 r.Helm,
		Runner:               unit.BuildAndTemplate,
		APIVersions:          settings.Get("apiVersions").Strings(),
		NoCluster:            len(settings.Get("apiVersions").Items()) > 0,
		SkipCRDs:             settings.Get("skipCrds").Bool(),
		SkipTests:            settings.Get("skipTests").Bool(),
		SkipSchemaValidation: settings.Get("skipSchemaValidation").Bool(),
	}}
	files, filesStop := r.valuesFiles(settings, &spec.Release)
	fromFiles, parametersStop := r.fileParameters(settings)
	inline, inlineStop := r.inlineValues(settings)
	spec.Values = slices.Concat(
		files, inline,
		r.parameters(settings, helm.Typed), r.parameters(settings, helm.String), fromFiles,
	)
	return spec, cmp.Or(filesStop, parametersStop, inlineStop)
}

// refusal is what stops a chart whatever it holds, so that it counts for one out of reach too.
func (r *render) refusal(release unit.Release) *unit.Stop {
	badName := helm.CheckName(release.Name)
	switch written := r.settings.Get(helmTool, "releaseName"); {
	case badName == nil:
		return r.checkRevisions()
	case written.Scalar() != "":
		return r.blame(badName, written)
	}
	badName.Reason += ". The Application's name is taken for it, unless `helm.releaseName` gives another"
	return unit.StopAtField(badName, object.Keys("metadata", "name"))
}

// clusterMetadata matches a parameter of an ApplicationSet that no cluster in git could fill in.
var clusterMetadata = regexp.MustCompile(`\{\{ *metadata\.[^}]*\}\}|\$\{(cluster\.|server of )[^}]*\}`)

func parses(text string) bool {
	_, err := object.Documents([]byte(text))
	return err == nil
}

// inlineValues gives valuesObject, or values if there is none: Argo CD never merges the two.
func (r *render) inlineValues(settings object.Node) ([]helm.Values, *unit.Stop) {
	if values := settings.Get("valuesObject"); values.Exists() {
		return []helm.Values{{Text: string(values.JSON()), Place: r.layerOf(values)}}, nil
	}
	values := settings.Get("values")
	if values.Str() == "" {
		return nil, nil
	}
	if clusterMetadata.MatchString(values.Str()) {
		// What does not parse with a word in their place is at fault itself.
		if !parses(values.Str()) && parses(clusterMetadata.ReplaceAllString(values.Str(), "word")) {
			stop := unit.Skipped("its values need labels or annotations of a cluster that the repository does not show")
			return nil, r.blame(stop.WithRemedy(unit.ListClusters), values)
		}
	}
	layer := r.layerOf(values)
	layer.Embedded = true
	return []helm.Values{{Text: values.Str(), Place: layer}}, nil
}

func (r *render) parameters(settings object.Node, kind helm.SetKind) []helm.Values {
	var values []helm.Values
	for _, parameter := range settings.Get("parameters").Items() {
		name := parameter.Get("name").Scalar()
		if name != "" && parameter.Get("forceString").Bool() == (kind == helm.String) {
			text := escapeCommas(r.expand(parameter.Get("value").Scalar()))
			values = append(values, helm.Values{Set: name, As: kind, Text: text, Place: r.layerOf(parameter)})
		}
	}
	return values
}

var commaEscaper = strings.NewReplacer(`\,`, `\,`, `,`, `\,`)

// escapeCommas keeps a comma from ending the value, unless the value is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return commaEscaper.Replace(value)
}

func (r *render) fileParameters(settings object.Node) ([]helm.Values, *unit.Stop) {
	var values []helm.Values
	for _, parameter := range settings.Get("fileParameters").Items() {
		file, err := r.fileNamed(parameter.Get("path").Str())
		if err == nil {
			err = r.require(file)
		}
		if err != nil {
			return values, r.blame(err, parameter.Get("path"))
		}
		values = append(values, helm.Values{
			Set: parameter.Get("name").Scalar(), As: helm.FromFile,
			Source: file.source, Path: file.path, Place: r.layerOf(parameter),
		})
	}
	return values, nil
}
