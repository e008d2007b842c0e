package helmfile

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// survey asks what a helmfile, or a folder of them, is run for. It answers also for one that does not render.
type survey struct{ Path string }

// overview is the answer to a survey.
type overview struct {
	// IsHelmfile is false for a file that only has the name of one.
	IsHelmfile   bool
	Environments []string
	// Includes has a pattern for all that may be one of its bases or nested helmfiles.
	Includes []string
}

// anyEnvironment is the name under which a survey renders. It shows where a file takes whatever name it is given.
const anyEnvironment = "anyenvironment"

// Inputs implements unit.Spec.
func (s survey) Inputs() []unit.Input { return Run{Path: s.Path}.Inputs() }

// Render implements unit.Spec.
func (s survey) Render(env unit.Env) *unit.Result {
	files, err := env.Open(unit.Source{})
	if err != nil {
		return unit.Stopped(err)
	}
	defer unit.TimeChart(env)()
	var found overview
	for _, file := range helmfilesAt(files, s.Path) {
		newScope(files, anyEnvironment).survey(file, loading{dir: path.Dir(file)}, &found)
	}
	slices.Sort(found.Environments)
	found.Environments = slices.Compact(found.Environments)
	encoded, err := json.Marshal(found)
	if err != nil {
		return unit.Stopped(err)
	}
	return &unit.Result{Data: encoded}
}

func (s *scope) survey(file string, l loading, found *overview) {
	content, err := s.read(file)
	if err != nil {
		return
	}
	parts := partsOf(file, content)
	s.legacy, l.env.Name = s.legacy || isLegacy(file, parts), anyEnvironment
	for _, part := range parts {
		found.IsHelmfile = found.IsHelmfile || hasKey(part, "releases", "helmfiles", "bases")
		for _, pattern := range includedPatterns(part) {
			found.Includes = append(found.Includes, path.Join(l.dir, pattern))
		}
		if !hasKey(part, "environments", "bases") {
			continue
		}
		st := s.roughState(part, l)
		for name, spec := range st.Environments {
			if name == anyEnvironment {
				found.Environments = append(found.Environments, s.namesWithValues(l.dir, spec)...)
			} else {
				found.Environments = append(found.Environments, name)
			}
		}
		for _, base := range st.Bases {
			if name, ok := inTree(l.dir, base.Path); ok && !l.isBase {
				s.survey(name, loading{dir: l.dir, isBase: true}, found)
			}
		}
	}
}

// namesWithValues lists the environments that have a file, where a values file is named after the environment.
func (s *scope) namesWithValues(dir string, spec environmentSpec) (names []string) {
	for _, e := range spec.Values {
		file, ok := inTree(dir, e.Path)
		if !ok || !strings.Contains(file, anyEnvironment) {
			continue
		}
		expression := strings.NewReplacer(anyEnvironment, `([^/]+)`, `\*`, `[^/]*`).Replace(regexp.QuoteMeta(file))
		named, err := regexp.Compile("^" + expression + "$")
		if err != nil {
			continue
		}
		for _, found := range glob(s.files, strings.ReplaceAll(file, anyEnvironment, "*")) {
			// A file that all environments share can lie beside theirs.
			shared := slices.ContainsFunc(spec.Values, func(e entry) bool { return path.Join(dir, e.Path) == found })
			if match := named.FindStringSubmatch(found); match != nil && !shared {
				names = append(names, match[1])
			}
		}
		if len(names) > 0 {
			break
		}
	}
	return names
}
