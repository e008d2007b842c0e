package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/leadline-bot/leadline/config/spelling"
)

// checker judges single values, by the `check` tag of their field.
type checker struct {
	// rules holds the known rule ids and families. When it is empty, any name passes.
	rules []string
}

var kubernetesVersion = regexp.MustCompile(`^v?1\.\d{1,3}(\.\d{1,6})?([-+].*)?$`)

// choices lists the values of each check that allows only a fixed set.
var choices = map[string][]string{
	"failOn":      {string(Error), string(Warning), string(Never)},
	"inline":      {string(Error), string(Warning), string(Note), string(Never)},
	"ruleLevel":   {string(Error), string(Warning), string(Note), string(Off)},
	"helmVersion": {"3", "4"},
	"logLevel":    {"debug", "info", "warn", "error"},
}

func (c checker) value(check, text string) error {
	if allowed, fixed := choices[check]; fixed && !slices.Contains(allowed, text) {
		return fmt.Errorf("`%s` is not one of %s", text, strings.Join(allowed, ", "))
	}
	switch check {
	case "rule":
		return c.rule(text)
	case "glob":
		if !doublestar.ValidatePattern(text) {
			return fmt.Errorf("`%s` is not a valid glob", text)
		}
	case "version":
		return CheckKubernetesVersion(text)
	}
	return nil
}

// CheckKubernetesVersion returns an error unless text is a version such as 1.33 or v1.33.2+k3s1.
func CheckKubernetesVersion(text string) error {
	if !kubernetesVersion.MatchString(text) {
		return fmt.Errorf("`%s` is not a Kubernetes version such as %s", text, DefaultKubernetesVersion)
	}
	return nil
}

func (c checker) rule(name string) error {
	if len(c.rules) == 0 || slices.Contains(c.rules, name) {
		return nil
	}
	return fmt.Errorf("unknown rule `%s`; the nearest known rule is `%s`", name, spelling.Closest(name, c.rules))
}

func require(present bool, message string) error {
	if present {
		return nil
	}
	return errors.New(message)
}

func (g Gate) validate() error    { return require(g.FailOn != "", "a gate needs `failOn`") }
func (c Cluster) validate() error { return require(c.Name != "", "a cluster needs a `name`") }
func (u Unit) validate() error    { return require(u.Chart != "", "a unit needs a `chart`") }
func (s Self) validate() error    { return require(s.URL != "", "an entry of `self` needs a `url`") }

func (s Silence) validate() error {
	return require(s.Rule != "" && s.Reason != "" && (s.Path != "" || s.Object != ""),
		"an entry of `silence` needs a `rule`, a `reason`, and a `path` or an `object`")
}

func (m Mirror) validate() error {
	return require(m.URL != "" && m.Place != "", "a mirror needs a `url` and a `place`")
}

func (c Credential) validate() error { return require(c.URL != "", "a credential needs a `url`") }

func (p Plugin) validate() error {
	selects := p.Name != "" || p.Files != ""
	return require(len(p.Command) > 0 && selects, "a plugin needs a `command`, and a `name` or `files`")
}
