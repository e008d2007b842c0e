// Package gatekeeper judges requests by ConstraintTemplates and their constraints, as Gatekeeper's webhook does.
package gatekeeper

import (
	"context"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

const (
	templateGroup   = "templates.gatekeeper.sh"
	constraintGroup = "constraints.gatekeeper.sh"
)

// Engine has a policy for each constraint, whose parts are the constraint and its template. Each template is also
// an inert policy by itself.
var Engine = &admission.Engine{
	Name:  "Gatekeeper",
	Reads: func(o *object.Object) bool { return o.Group == templateGroup || o.Group == constraintGroup },
	Find:  find,
	Covers: func(p *admission.Policy, o *object.Object) bool {
		return !p.Inert && matchOf(p.Parts[0]).namesKind(o)
	},
	Compile: compile,
	Exempt:  exempt,
	Mutator: mutator,
}

func find(cluster admission.Cluster) (found []*admission.Policy) {
	for _, template := range cluster.Declared(templateGroup, "ConstraintTemplate") {
		found = append(found, &admission.Policy{Name: template.Name, Parts: []*object.Object{template}, Inert: true})
		kind := template.Get("spec", "crd", "spec", "names", "kind").Str()
		for _, constraint := range cluster.Declared(constraintGroup, kind) {
			parts := []*object.Object{constraint, template}
			found = append(found, &admission.Policy{Name: constraint.Name, Parts: parts})
		}
	}
	return found
}

func compile(p *admission.Policy) (admission.Judge, error) {
	constraint, template := p.Parts[0], p.Parts[len(p.Parts)-1]
	var spec struct {
		Match match `json:"match"`
	}
	if !p.Inert {
		if err := admission.DecodeKnown(constraint.Get("spec"), &spec); err != nil {
			return nil, err
		}
	}
	schema := template.Get("spec", "crd", "spec", "validation", "openAPIV3Schema")
	check, err := compileTemplate(template, withDefaults(constraint.Get("spec", "parameters"), schema))
	if err != nil {
		return nil, err
	}
	action := actionOf(constraint)
	return func(ctx context.Context, r *admission.Request) admission.Verdict {
		return spec.Match.takes(r).Then(func() admission.Verdict { return check(ctx, r).With(action) })
	}, nil
}

// withDefaults fills in the defaults that a template's schema has for the parameters.
func withDefaults(value, schema object.Node) any {
	if value.IsList() {
		items := []any{}
		for _, item := range value.Items() {
			items = append(items, withDefaults(item, schema.Get("items")))
		}
		return items
	}
	if value.Exists() && !value.IsMap() {
		return value.Value
	}
	fields := map[string]any{}
	for key, property := range schema.Get("properties").Fields() {
		if fallback := property.Get("default"); fallback.Exists() {
			fields[key] = withDefaults(fallback, property)
		}
	}
	for key, field := range value.Fields() {
		if field.Exists() {
			fields[key] = withDefaults(field, schema.Get("properties", key))
		}
	}
	return fields
}

// admissionPoints lists the places of enforcement that see a request.
var admissionPoints = []string{"*", "validation.gatekeeper.sh", "vap.k8s.io"}

func actionOf(constraint *object.Object) admission.Action {
	actions := []string{constraint.Get("spec", "enforcementAction").Str()}
	for _, scoped := range constraint.Get("spec", "scopedEnforcementActions").Items() {
		atAdmission := func(point object.Node) bool { return slices.Contains(admissionPoints, point.Str()) }
		if actions[0] == "scoped" && slices.ContainsFunc(scoped.Find("enforcementPoints[].name"), atAdmission) {
			actions = append(actions, scoped.Get("action").Str())
		}
	}
	switch {
	case actions[0] == "" || slices.Contains(actions, "deny"):
		return admission.Deny
	case slices.Contains(actions, "warn"):
		return admission.Warn
	}
	return admission.Audit
}

// exempt reports whether the webhook passes over the request's namespace.
func exempt(cluster admission.Cluster, r *admission.Request) bool {
	if r.Object.Namespace == "gatekeeper-system" ||
		r.Namespace.Get("metadata", "labels", "admission.gatekeeper.sh/ignore").Written() {
		return true
	}
	for _, config := range cluster.Declared("config.gatekeeper.sh", "Config") {
		for _, entry := range config.Get("spec", "match").Items() {
			processes := entry.Get("processes").Strings()
			if (slices.Contains(processes, "*") || slices.Contains(processes, "webhook")) &&
				inNamespaces(entry.Get("excludedNamespaces").Strings(), r) == admission.Yes {
				return true
			}
		}
	}
	return false
}

func mutator(cluster admission.Cluster, r *admission.Request) *object.Object {
	for _, kind := range []string{"Assign", "AssignMetadata", "AssignImage", "ModifySet"} {
		for _, o := range cluster.Declared("mutations.gatekeeper.sh", kind) {
			isKind := func(n object.Node) bool { return n.Str() == r.Object.Kind }
			applies := kind == "AssignMetadata" || slices.ContainsFunc(o.Get("spec").Find("applyTo[].kinds[]"), isKind)
			if applies && matchOf(o).takes(r) != admission.No {
				return o
			}
		}
	}
	return nil
}
