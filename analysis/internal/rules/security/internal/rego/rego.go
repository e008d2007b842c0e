// Package rego compiles and evaluates Rego that nobody has vouched for. A policy reaches no network, file,
// environment or clock. Its time and memory are bounded by the worker in which it runs.
package rego

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	opa "github.com/open-policy-agent/opa/v1/rego"

	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

// Program is a set of compiled modules with their data. It evaluates one thing at a time.
type Program struct {
	compiler *ast.Compiler
	store    *watchedStore
	prepared map[string]opa.PreparedEvalQuery
	// lacked says what the running evaluation asked for and could not have.
	lacked string
}

// Compile takes modules by their file names. version is "v0", "v1", or "" to take each in the one that it is
// written in. The error is an *admission.Fault.
func Compile(sources map[string]string, version string, data map[string]any) (*Program, error) {
	orders := [][]ast.RegoVersion{{ast.RegoV1, ast.RegoV0}, {ast.RegoV0, ast.RegoV1}}
	switch version {
	case "v0":
		orders = [][]ast.RegoVersion{{ast.RegoV0}}
	case "v1":
		orders = [][]ast.RegoVersion{{ast.RegoV1}}
	}
	var faults []error
	// A module can parse in both versions, and use a function that only the older has.
	for _, versions := range orders {
		compiler, err := compileAs(sources, versions)
		if err == nil {
			p := &Program{compiler: compiler, prepared: map[string]opa.PreparedEvalQuery{}}
			p.store = newStore(p, data)
			return p, nil
		}
		faults = append(faults, err)
	}
	return nil, faults[0]
}

func compileAs(sources map[string]string, versions []ast.RegoVersion) (*ast.Compiler, error) {
	modules := map[string]*ast.Module{}
	for _, file := range slices.Sorted(maps.Keys(sources)) {
		module, err := parse(file, sources[file], versions)
		if err != nil {
			return nil, err
		}
		if err := withhold(module); err != nil {
			return nil, faultOf(file, err)
		}
		modules[file] = module
	}
	compiler := ast.NewCompiler().WithCapabilities(confinement().capabilities).WithDefaultRegoVersion(versions[0])
	if compiler.Compile(modules); compiler.Failed() {
		return nil, faultOf("", compiler.Errors)
	}
	return compiler, nil
}

// Parse checks the syntax of one module, in either version. The error is an *admission.Fault.
func Parse(file, source string) error {
	_, err := parse(file, source, []ast.RegoVersion{ast.RegoV1, ast.RegoV0})
	return err
}

// parse tries the versions in turn. Of their faults it gives the one that lies furthest down, since a module
// fails early in the version that it is not written in.
func parse(file, source string, versions []ast.RegoVersion) (*ast.Module, error) {
	var furthest *admission.Fault
	for _, version := range versions {
		options := ast.ParserOptions{RegoVersion: version, ProcessAnnotation: true}
		module, err := ast.ParseModuleWithOpts(file, source, options)
		if err == nil {
			return module, nil
		}
		if fault := faultOf(file, err); furthest == nil || fault.Line > furthest.Line {
			furthest = fault
		}
	}
	return nil, furthest
}

func faultOf(file string, err error) *admission.Fault {
	first, _ := errors.AsType[*ast.Error](err)
	if all, is := errors.AsType[ast.Errors](err); is && len(all) > 0 {
		first = all[0]
	}
	if first == nil {
		return &admission.Fault{File: file, Message: err.Error()}
	}
	fault := &admission.Fault{File: file, Message: first.Message}
	if at := first.Location; at != nil && at.File != "" {
		fault.File, fault.Line = at.File, at.Row
	}
	return fault
}

// Rule is the name of a rule, with that of its package.
type Rule struct {
	// Package is written without "data.".
	Package, Name string
}

// Rules lists the rules, in order and each once.
func (p *Program) Rules() []Rule {
	var rules []Rule
	seen := map[Rule]bool{}
	for _, file := range slices.Sorted(maps.Keys(p.compiler.Modules)) {
		for _, written := range p.compiler.Modules[file].Rules {
			rule := Rule{p.PackageOf(file), written.Head.Ref()[0].String()}
			if !seen[rule] {
				seen[rule], rules = true, append(rules, rule)
			}
		}
	}
	return rules
}

// PackageOf returns the package of one of the modules.
func (p *Program) PackageOf(file string) string {
	return p.compiler.Modules[file].Package.Path.String()[len("data."):]
}

// Eval returns the value of a rule, or nil if it has none. The error is a reason that quotes no input.
func (p *Program) Eval(ctx context.Context, rule Rule, input any) (any, error) {
	text := "data." + rule.Package + "." + rule.Name
	query, known := p.prepared[text]
	if !known {
		options := append(p.standIns(), opa.Query(text), opa.Compiler(p.compiler), opa.Store(p.store),
			opa.Capabilities(confinement().capabilities))
		var err error
		if query, err = opa.New(options...).PrepareForEval(ctx); err != nil {
			return nil, errors.New("`" + rule.Name + "` is no rule that can be asked for")
		}
		p.prepared[text] = query
	}
	p.lacked = ""
	results, err := query.Eval(ctx, opa.EvalInput(input))
	switch {
	case p.lacked != "":
		return nil, errors.New(p.lacked)
	case err != nil:
		return nil, errors.New("its evaluation ends in an error")
	case len(results) == 0:
		return nil, nil
	}
	return results[0].Expressions[0].Value, nil
}

// Messages reads the value of a rule such as deny: a set of strings, or of objects with a msg.
func Messages(value any) (messages []string) {
	items, _ := value.([]any)
	for _, item := range items {
		if fields, is := item.(map[string]any); is {
			item = fields["msg"]
		}
		if message, _ := item.(string); message != "" {
			messages = append(messages, message)
		}
	}
	return messages
}

// Refusals makes the verdict of a rule's messages. text is the Rego of the policy.
func Refusals(check string, messages []string, text string, request *admission.Request) admission.Verdict {
	if len(messages) > 0 && admission.MentionsUnknown(text, request.Object) {
		return admission.NotRun(admission.DependsOnValue)
	}
	var verdict admission.Verdict
	for _, message := range messages {
		if request.Object.Kind == "Secret" {
			message = "its message is left out, since it could quote the Secret."
		}
		verdict.Refusals = append(verdict.Refusals, admission.Refusal{Check: check, Message: message, ByMessage: true})
	}
	return verdict
}
