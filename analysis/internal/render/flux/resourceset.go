package flux

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func (p planner) resourceSet() unit.Plan {
	plan := unit.Plan{Kind: unit.KindFluxKustomization, Applier: operatorApplier(true), Generator: true}
	providers, stop := p.providers()
	var inputs []inputSet
	for _, provider := range providers {
		inputs = append(inputs, provider.inputs...)
	}
	if stop == nil && p.spec("inputStrategy", "name").Str() == "Permute" {
		inputs, stop = permute(providers)
	}
	if stop != nil {
		plan.Spec = unit.Stopping(stop)
		return plan
	}
	if len(inputs) == 0 {
		inputs = []inputSet{nil}
	}
	spec := resourceSetSpec{Origin: p.origin(), Metadata: p.commonMetadata()}
	// The inputs came from JSON, so they encode.
	spec.Sets, _ = json.Marshal(inputs)
	for _, step := range append(p.spec("steps").Items(), p.spec()) {
		for _, resource := range step.Get("resources").Items() {
			// The resource came from JSON, so it converts.
			text, _ := yaml.JSONToYAML(resource.JSON())
			spec.Templates = append(spec.Templates, resourceTemplate{string(text), resource.Path()})
		}
		if text := step.Get("resourcesTemplate"); text.Str() != "" {
			spec.Templates = append(spec.Templates, resourceTemplate{text.Str(), text.Path()})
		}
	}
	plan.Spec = spec
	return plan
}

// resourceSetSpec runs each template of a ResourceSet on each set of inputs.
type resourceSetSpec struct {
	Templates []resourceTemplate
	Sets      json.RawMessage
	Origin    object.Origin
	Metadata  commonMetadata
}

// resourceTemplate is a template, and the field of the ResourceSet that holds it.
type resourceTemplate struct {
	Text  string
	Field object.Path
}

// templatePosition matches a position in the reprinted template, which is not that in the file.
var templatePosition = regexp.MustCompile(`^template: resources[:\d]* (executing "resources" )?`)

// Inputs implements unit.Spec.
func (resourceSetSpec) Inputs() []unit.Input { return nil }

// Render implements unit.Spec.
func (s resourceSetSpec) Render(unit.Env) *unit.Result {
	var sets []inputSet
	if err := json.Unmarshal(s.Sets, &sets); err != nil {
		return unit.Stopped(err)
	}
	result := &unit.Result{}
	seen := map[object.ID]bool{}
	for _, t := range s.Templates {
		objects, err := t.execute(sets)
		if err != nil {
			stop := unit.Failed("%s does not render: %s", t.Field, templatePosition.ReplaceAllString(err.Error(), ""))
			stop.Field = t.Field
			return &unit.Result{Stop: stop}
		}
		for _, o := range objects {
			if !seen[o.ID] && o.Annotation(OperatorGroup+"/reconcile") != "disabled" {
				seen[o.ID], o.Origin = true, s.Origin
				result.Objects = append(result.Objects, o)
			}
		}
	}
	return s.Metadata.apply(result)
}

func (t resourceTemplate) execute(sets []inputSet) ([]*object.Object, error) {
	var current inputSet
	parsed, err := template.New("resources").Delims("<<", ">>").Option("missingkey=error").
		Funcs(sprig.HermeticTxtFuncMap()).
		Funcs(template.FuncMap{
			"inputs":  func() any { return current },
			"slugify": slugify, "toYaml": toYAML, "mustToYaml": toYAML,
		}).
		Parse(t.Text)
	if err != nil {
		return nil, err
	}
	var objects []*object.Object
	for _, current = range sets {
		var text bytes.Buffer
		if err := parsed.Execute(&text, nil); err != nil {
			return nil, err
		}
		documents, err := object.Documents(text.Bytes())
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			more, err := document.Objects(object.Origin{})
			// The operator ignores a document that is not an object.
			if err != nil && !errors.Is(err, object.ErrNotObject) {
				return nil, err
			}
			objects = append(objects, more...)
		}
	}
	return objects, nil
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return string(text), err
}

// slugify makes a label's value of text, cutting it between words.
func slugify(text string) string {
	const longest = 63
	if object.HasPlaceholder(text) {
		return text
	}
	slug := joinWords(text, "-")
	if len(slug) <= longest {
		return slug
	}
	if end := strings.LastIndexByte(slug[:longest+1], '-'); end > 0 {
		return slug[:end]
	}
	return slug[:longest]
}
