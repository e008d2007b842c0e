package helmfile

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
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
