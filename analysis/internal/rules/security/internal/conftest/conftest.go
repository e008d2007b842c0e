// Package conftest judges objects by a repository's Rego, as conftest does.
package conftest

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"dario.cat/mergo"
	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/discover/regofiles"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/rego"
)

// Engine has one policy for a repository, which Find makes.
var Engine = &admission.Engine{Name: "conftest", Covers: covers, Compile: compile, OnFiles: true}

// Find returns the policy of a tree, or nil. Rego that one of the globs names is a part of it.
func Find(files *tree.Tree, globs []string) *admission.Policy {
	settings := regofiles.Read(files, globs)
	if !slices.ContainsFunc(files.Paths(), settings.IsPolicy) {
		return nil
	}
	p := &admission.Policy{Engine: Engine.Name, Name: Engine.Name, Files: map[string]string{}}
	p.Settings = object.Wrap(settings).JSON()
	for _, file := range files.Paths() {
		if settings.IsPolicy(file) || settings.IsData(file) {
			p.Files[file] = string(files.Content(file))
		}
	}
	return p
}

// ofKubernetes matches the fields by which a policy knows an object. conftest also judges Terraform and Dockerfiles.
var ofKubernetes = regexp.MustCompile(`[."](kind|apiVersion|metadata|spec)\b`)

func covers(p *admission.Policy, _ *object.Object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.Files)), ofKubernetes.MatchString)
}

// judging matches the names of the rules that conftest asks for. What follows the word names them in an exception.
var judging = regexp.MustCompile(`^(deny|violation|warn)((?:_[a-zA-Z0-9]+)*)$`)

// suite is a compiled policy.
type suite struct {
	program *rego.Program
	rules   []rego.Rule
	// text is the Rego that is no test.
	text string
}

func compile(p *admission.Policy) (admission.Judge, error) {
	var settings regofiles.Settings
	if err := json.Unmarshal(p.Settings, &settings); err != nil || settings.Broken {
		return nil, errors.New("`" + regofiles.SettingsFile + "` does not parse")
	}
	var s suite
	modules, data := map[string]string{}, map[string]any{}
	for _, file := range slices.Sorted(maps.Keys(p.Files)) {
		if regofiles.IsRego(file) {
			if modules[file] = p.Files[file]; !strings.HasSuffix(file, "_test.rego") {
				s.text += p.Files[file]
			}
			continue
		}
		var more map[string]any
		if yaml.Unmarshal([]byte(p.Files[file]), &more) != nil || mergo.Merge(&data, more) != nil {
			return nil, errors.New("its data in `" + file + "` does not parse")
		}
	}
	var err error
	if s.program, err = rego.Compile(modules, settings.RegoVersion, data); err != nil {
		return nil, err
	}
	s.rules = slices.DeleteFunc(s.program.Rules(), func(r rego.Rule) bool { return !judging.MatchString(r.Name) })
	elsewhere := len(s.rules) > 0
	s.rules = slices.DeleteFunc(s.rules, func(r rego.Rule) bool {
		return !settings.AllNamespaces && !slices.Contains(settings.Namespace, r.Package)
	})
	switch {
	case settings.Combine:
		return nil, errors.New("it judges all files combined")
	case elsewhere && len(s.rules) == 0:
		return nil, errors.New("its rules lie in packages that `namespace` in `conftest.toml` does not name")
	}
	return s.judge, nil
}

func (s suite) judge(ctx context.Context, request *admission.Request) (verdict admission.Verdict) {
	for _, rule := range s.rules {
		verdict.Add(s.apply(ctx, rule, request))
	}
	return verdict
}

func (s suite) apply(ctx context.Context, rule rego.Rule, request *admission.Request) admission.Verdict {
	input := request.Object.Content()
	value, err := s.program.Eval(ctx, rule, input)
	if err != nil {
		return admission.NotRun(err.Error())
	}
	messages := rego.Messages(value)
	if len(messages) == 0 {
		return admission.Verdict{}
	}
	exceptions, err := s.program.Eval(ctx, rego.Rule{Package: rule.Package, Name: "exception"}, input)
	if err != nil {
		return admission.NotRun(err.Error())
	}
	name := judging.FindStringSubmatch(rule.Name)
	for _, excepted := range object.Wrap(exceptions).Items() {
		if slices.Contains(excepted.Strings(), strings.TrimPrefix(name[2], "_")) {
			return admission.Verdict{}
		}
	}
	action := admission.Deny
	if name[1] == "warn" {
		action = admission.Warn
	}
	return rego.Refusals(rule.Package+"."+rule.Name, messages, s.text, request).With(action)
}
