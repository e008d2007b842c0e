package helmfile

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// loading is what a file and its bases are read with.
type loading struct {
	dir string
	// env is the environment as the parts before have made it.
	env environment
	// overrides are the values from the helmfile that includes this one.
	overrides map[string]any
	isBase    bool
}

// load reads a helmfile with its bases. It returns nil for one that helmfile passes over in this environment.
func (s *scope) load(file string, overrides map[string]any) (*state, error) {
	l := loading{dir: path.Dir(file), env: environment{Name: s.environment}, overrides: overrides}
	l.env.Values = mergeMaps(nil, overrides)
	st, err := s.loadFile(file, l)
	if st != nil && len(st.Environments) == 0 && overrides == nil && s.environment != defaultEnvironment {
		return nil, err
	}
	return st, err
}

// loadFile renders a file's parts in turn, each with the values that those before it have set.
func (s *scope) loadFile(file string, l loading) (*state, error) {
	content, err := s.read(file)
	if err != nil {
		return nil, err
	}
	parts := partsOf(file, content)
	s.legacy = s.legacy || isLegacy(file, parts)
	s.noteByteOrderMark(file)
	whole := &state{file: file, dir: l.dir}
	for _, part := range parts {
		st, err := s.loadPart(part, l, len(whole.Environments) > 0)
		if err != nil {
			return nil, err
		}
		whole.overlay(st, false)
		whole.env, l.env = st.env, st.env
		_, declared := whole.Environments[s.environment]
		if !declared && len(whole.Environments) > 0 && !l.isBase && s.environment != defaultEnvironment {
			return nil, nil
		}
	}
	return whole, nil
}

var plainKey = regexp.MustCompile(`(?m)^[a-zA-Z]+:`)

// noteByteOrderMark tells of a mark that hides a file's only key, since helmfile looks for one at the margin.
func (s *scope) noteByteOrderMark(file string) {
	content, _ := s.files.ReadFile(file)
	if bytes.HasPrefix(content, []byte("\ufeff")) && !plainKey.Match(content) {
		s.note("`" + file + "` has a byte order mark before its only key, and helmfile 1.x refuses that. " +
			"Save it without the mark.")
	}
}

func partsOf(file, content string) (parts []text) {
	line := 1
	for part := range strings.SplitSeq(content, "\n---\n") {
		parts = append(parts, text{content: part, start: place{file, line}})
		line += strings.Count(part, "\n") + 2
	}
	return parts
}

func (s *scope) loadPart(part text, l loading, hasEnvironments bool) (_ *state, err error) {
	if s.legacy || isTemplate(part.start.file) {
		if part, err = s.renderPart(part, l, hasEnvironments); err != nil {
			return nil, err
		}
	}
	st, err := parseState(part, s.legacy)
	if err != nil {
		return nil, err
	}
	return s.complete(st, l)
}

// complete lays a part over its bases, and gives it its environment.
func (s *scope) complete(own *state, l loading) (_ *state, err error) {
	st := &state{}
	for _, name := range own.Bases {
		base, err := s.loadBase(name, l)
		if err != nil {
			return nil, err
		}
		st.overlay(base, true)
	}
	st.overlay(own, true)
	st.env, err = s.environmentOf(st, l)
	return st, err
}

func (s *scope) loadBase(name entry, l loading) (*state, error) {
	if l.isBase {
		return nil, name.at.failed("helmfile does not let a base have bases of its own")
	}
	files, err := s.expand(l.dir, name, "", "base")
	if err != nil {
		return nil, err
	}
	if isPattern(name.Path) {
		return nil, name.at.failed("helmfile takes no pattern for a base")
	}
	l.isBase = true
	return s.loadFile(files[0], l)
}

// renderPart renders a part once, as helmfile 1.x does. Helmfile 0.x first takes a rough look at the part's own
// values, which is done here where the file shows that version, or where the part cannot do without.
func (s *scope) renderPart(part text, l loading, hasEnvironments bool) (text, error) {
	setsValues := strings.Contains(part.content, "Values") &&
		(hasKey(part, "environments", "values") || (!hasEnvironments && !l.isBase && hasKey(part, "bases")))
	if setsValues && (s.legacy || (hasKey(part, "environments") && hasKey(part, "releases"))) {
		return s.render(part, l.dir, s.foreseen(part, l).data())
	}
	printed, err := s.render(part, l.dir, l.env.data())
	if stop, _ := errors.AsType[*unit.Stop](err); stop != nil && stop.NeedsValues && setsValues {
		if again, otherErr := s.render(part, l.dir, s.foreseen(part, l).data()); otherErr == nil {
			s.note("`" + part.start.file + "` uses values that the same part sets, which only helmfile 0.x allows.")
			return again, nil
		}
	}
	return printed, err
}

// foreseen is the environment that a part would make, as far as that can be told before it has its values.
func (s *scope) foreseen(part text, l loading) environment {
	rough := s.fork()
	st, err := rough.complete(rough.roughState(part, l), l)
	if err != nil {
		// The real reading meets the same fault.
		return l.env
	}
	s.lacksValues = rough.lacksValues
	return st.env
}

// roughState renders a part with its faults ignored, for the keys that lead to values. It never fails.
func (s *scope) roughState(part text, l loading) *state {
	keys := []string{"environments", "bases", "values"}
	printed := part
	if s.legacy || isTemplate(part.start.file) {
		var complete bool
		if printed, complete = s.renderRoughly(part, l.dir, l.env.data()); !complete {
			if alone, complete := s.renderRoughly(onlyKeys(part, keys...), l.dir, l.env.data()); complete {
				printed = alone
			}
		}
	}
	for _, try := range []text{printed, onlyKeys(printed, keys...), onlyKeys(printed, "environments")} {
		if st, _ := parseState(try, s.legacy); st != nil {
			return st
		}
	}
	return &state{}
}
