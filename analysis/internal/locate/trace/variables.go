package trace

import (
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

var variable = regexp.MustCompile(`(\$+)\{([A-Za-z_]\w*)`)

// withVariables puts the definitions of the Flux variables that the deciding spot uses in front of it.
func (t *Tracer) withVariables(q query, trail Trail) Trail {
	if len(trail) == 0 || trail[0].Role != Relay || trail[0].Node == nil || q.unit == nil || q.unit.Owner == nil {
		return trail
	}
	var definitions Trail
	for _, use := range variable.FindAllStringSubmatch(trail[0].Node.Raw(), -1) {
		if escaped := len(use[1])%2 == 0; !escaped {
			definitions = append(definitions, t.definition(q.unit, use[2])...)
		}
	}
	return append(definitions, trail...)
}

// definition traces a variable. As in Flux, one in the Kustomization wins, and then the last source that has it.
func (t *Tracer) definition(u *unit.Rendered, name string) Trail {
	postBuild := u.Owner.Get("spec", "postBuild")
	if inline := postBuild.Get("substitute", name); inline.Exists() {
		return t.field(u.Owner, inline.Path())
	}
	for _, source := range slices.Backward(postBuild.Get("substituteFrom").Items()) {
		holder := t.referencedObject(u, object.ID{
			Kind: source.Get("kind").Str(), Namespace: u.Owner.Namespace, Name: source.Get("name").Str(),
		})
		for _, section := range []string{"stringData", "data"} {
			if value := holder.Get(section, name); value.Exists() {
				return t.field(holder, value.Path())
			}
		}
	}
	return nil
}
