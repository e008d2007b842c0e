package gatekeeper

import (
	"context"
	"errors"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/rego"
)

// compileTemplate prepares a template's code. Gatekeeper prefers CEL where a template has both kinds.
func compileTemplate(template *object.Object, parameters any) (admission.Judge, error) {
	targets := template.Get("spec", "targets").Items()
	if len(targets) != 1 {
		return nil, errors.New("its template has not one target")
	}
	source := targets[0]
	for _, code := range targets[0].Get("code").Items() {
		switch code.Get("engine").Str() {
		case "K8sNativeValidation":
			return compileCEL(code.Get("source"), parameters)
		case "Rego":
			source = code.Get("source")
		}
	}
	return compileRego(source, parameters)
}

func compileRego(source object.Node, parameters any) (admission.Judge, error) {
	main := source.Get("rego")
	if !main.Exists() || !main.Known() || !source.Get("libs").AllKnown() {
		return nil, errors.New("git does not show the code of its template")
	}
	modules, places, text := map[string]string{}, map[string]object.Path{}, ""
	for _, module := range append(source.Get("libs").Items(), main) {
		name := module.Path().String()
		modules[name], places[name] = module.Str(), module.Path()
		text += module.Str()
	}
	program, err := rego.Compile(modules, "", nil)
	if fault, is := errors.AsType[*admission.Fault](err); is {
		return nil, &admission.Fault{Field: places[fault.File], Line: fault.Line, Message: fault.Message}
	}
	violation := rego.Rule{Package: program.PackageOf(main.Path().String()), Name: "violation"}
	return func(ctx context.Context, r *admission.Request) admission.Verdict {
		review := r.Review()
		if r.Namespace != nil {
			review["namespaceObject"] = r.Namespace.Content()
		}
		value, err := program.Eval(ctx, violation, map[string]any{"review": review, "parameters": parameters})
		switch messages := rego.Messages(value); {
		case err != nil:
			return admission.NotRun(err.Error())
		case strings.Contains(text, "userInfo"):
			return admission.NotRun(admission.DependsOnUser)
		case len(messages) > 0 && r.ReadsUnknown(text, nil):
			return admission.NotRun(admission.DependsOnValue)
		default:
			return rego.Refusals(violation.Name, messages, text, r)
		}
	}, nil
}

func compileCEL(source object.Node, parameters any) (admission.Judge, error) {
	var spec admissionv1.ValidatingAdmissionPolicySpec
	if err := admission.DecodeKnown(source, &spec); err != nil {
		return nil, err
	}
	spec.ParamKind = &admissionv1.ParamKind{}
	spec.Variables = slices.Insert(spec.Variables, 0,
		admissionv1.Variable{Name: "anyObject", Expression: "object"},
		admissionv1.Variable{Name: "params", Expression: "params.spec.parameters"},
	)
	program := admission.NewProgram(spec)
	content := map[string]any{"spec": map[string]any{"parameters": parameters}}
	constraint := admission.Rewritten(&object.Object{}, content)
	return func(ctx context.Context, r *admission.Request) admission.Verdict {
		return program.Judge(ctx, r, constraint)
	}, nil
}
