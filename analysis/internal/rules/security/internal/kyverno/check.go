package kyverno

import (
	"bytes"
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

// check is what a validation and each of its loops can hold.
type check struct {
	Pattern    any   `json:"pattern"`
	AnyPattern []any `json:"anyPattern"`
	Deny       *struct {
		Conditions conditions `json:"conditions"`
	} `json:"deny"`
	ForEach []loop `json:"foreach"`
}

type loop struct {
	check
	List          string         `json:"list"`
	ElementScope  *bool          `json:"elementScope"`
	Context       []contextEntry `json:"context"`
	Preconditions conditions     `json:"preconditions"`
}

// run evaluates the check. Its patterns are for target.
func (c check) run(s *scope, target object.Node) outcome {
	switch {
	case c.Deny != nil:
		return when(c.Deny.Conditions.hold(s), func() outcome {
			return c.Deny.Conditions.refusal(s)
		}).orPassed()
	case c.Pattern != nil:
		return matchAny(s, []any{c.Pattern}, target)
	case c.AnyPattern != nil:
		return matchAny(s, c.AnyPattern, target)
	case c.ForEach != nil:
		return each(c.ForEach, func(_ int, l loop) outcome { return l.run(s, target) })
	}
	return notRun("it has a kind of validation that leadline does not run")
}

func (o outcome) orPassed() outcome {
	if o.status == skipped {
		return outcome{}
	}
	return o
}

// matchAny passes if one pattern does. Otherwise it gives the failure that lies deepest in the object.
func matchAny(s *scope, patterns []any, target object.Node) outcome {
	best := outcome{status: skipped}
	for _, written := range patterns {
		var result outcome
		if pattern, err := s.substitute(written); err != nil {
			result = notRun(err.Error())
		} else {
			result = match(pattern, target)
		}
		deeper := result.status == failed && best.status == failed &&
			len(result.refusals[0].Field) > len(best.refusals[0].Field)
		if result.status == passed {
			return result
		} else if result.status > best.status || deeper {
			best = result
		}
	}
	return best
}

func (l loop) run(s *scope, target object.Node) outcome {
	listed, err := s.search(l.List)
	if isUnknown(err) {
		return notRun(err.Error())
	}
	// Kyverno passes over a list that it cannot evaluate.
	elements, isList := listed.([]any)
	if !isList {
		elements = []any{listed}
	}
	return each(elements, func(i int, element any) outcome {
		if element == nil {
			return outcome{status: skipped}
		}
		inner := s.in(element, i).with(l.Context)
		_, isMap := element.(map[string]any)
		scoped := isMap && (l.ElementScope == nil || *l.ElementScope)
		result := when(l.Preconditions.hold(inner), func() outcome {
			if scoped {
				return l.check.run(inner, object.Wrap(element))
			}
			return l.check.run(inner, target)
		})
		if result.status == failed {
			l.place(&result, inner, element, scoped)
		}
		return result
	})
}

// place has a failure point at the element in the object, and keeps the scope for the rule's message.
func (l loop) place(result *outcome, inner *scope, element any, scoped bool) {
	if result.scope != nil {
		return
	}
	result.scope = inner
	refusal := &result.refusals[0]
	at, found := find(inner.request.Object, element)
	switch {
	case !found && (scoped || l.Deny != nil):
		refusal.Field = admission.FieldRead(l.List)
	case l.Deny != nil:
		refusal.Field = at.Join(l.Deny.Conditions.fieldOfElement()...)
	case scoped:
		refusal.Field = at.Join(refusal.Field...)
	}
}

// find returns the first place at which an object has a value.
func find(o *object.Object, value any) (at object.Path, found bool) {
	wanted := object.Wrap(value)
	encoded := wanted.JSON()
	found = o.Root().Any(func(n object.Node) bool {
		alike := len(n.Map()) == len(wanted.Map()) && n.Scalar() == wanted.Scalar()
		if alike && at == nil && bytes.Equal(n.JSON(), encoded) {
			at = n.Path()
		}
		return at != nil
	})
	return at, found
}

// in returns the scope of one turn of a loop.
func (s *scope) in(element any, index int) *scope {
	inner := s.child()
	inner.depth++
	for _, suffix := range []string{"", fmt.Sprint(s.depth)} {
		inner.values["element"+suffix], inner.values["elementIndex"+suffix] = element, float64(index)
	}
	return inner
}
