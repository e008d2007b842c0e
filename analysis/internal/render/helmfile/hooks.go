package helmfile

import (
	"cmp"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// hook is a command that helmfile runs at some events, and that leadline never does.
type hook struct {
	Events  []string `yaml:"events"`
	Command string   `yaml:"command"`

	at place
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (h *hook) UnmarshalYAML(node *yaml.Node) error {
	type fields hook
	h.at.line = node.Line
	return node.Decode((*fields)(h))
}

func hooksIn(file string, hooks []hook) {
	for i := range hooks {
		hooks[i].at.file = file
	}
}

// reporter matches the programs that only tell people of a run. A script of the repository is never taken for one.
var reporter = regexp.MustCompile(
	`^(/[\w/]*/)?(echo|printf|true|date|sleep|logger|(\w+[-_])*(log|notify|announce)([-_]\w+)*)$`)

// checkHooks stops at a hook that runs before the chart and its values are read, since that can write them.
func (s *scope) checkHooks(hooks []hook) error {
	for _, h := range hooks {
		if slices.Contains(h.Events, "prepare") && !reporter.MatchString(h.Command) {
			return h.at.skipped("a `prepare` hook can change what is rendered, " +
				"and leadline runs nothing that a repository names")
		}
	}
	if len(hooks) > 0 {
		s.note("The hooks of a helmfile are not run, and what they do is not checked.")
	}
	return nil
}

// withoutSharedHooks lets a release render without the `prepare` hook of its helmfile, which mostly readies the
// cluster. It returns the stop for a chart or file that is then missing, or nil if there is no such hook.
func (s *scope) withoutSharedHooks(st *state, r release) *unit.Stop {
	err := s.checkHooks(st.Hooks)
	if err == nil {
		return nil
	}
	stop := unit.StopFor(err)
	s.assume(unit.StandIn{
		Reason: "the `prepare` hook in `" + stop.File + "` is not run, and is taken to write no file",
		Remedy: "If it only readies the cluster, run it at the releases' `presync` instead.",
		// A file that may be missing can be one that the hook writes.
		LacksValues: tolerates(cmp.Or(r.MissingFileHandler, st.MissingFileHandler)),
	})
	return stop
}
