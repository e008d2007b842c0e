// Package operator runs the catalog's checks, which say what an operator or its definitions refuse.
package operator

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/kube/expression"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Failure is a field that fails a check.
type Failure struct {
	At object.Node
	// Text finishes a sentence that starts with the field's name.
	Text string
}

// Run applies a check to fields. The error is for an expression that was stopped.
func Run(check catalog.Check, fields []object.Node, variables expression.Variables) (failed []Failure, err error) {
	for _, field := range fields {
		here := variables.At(field)
		if variables.OldSelf.Exists() {
			here.OldSelf = variables.OldSelf.At(field.Path())
		}
		switch holds, unknown := here.Bool(check.Rule); {
		case errors.Is(unknown, expression.ErrTooCostly):
			return failed, fmt.Errorf("a check of the catalog was not run on `%s`, since %w", field.Object.ID, unknown)
		case unknown == nil && !holds:
			failed = append(failed, Failure{field, here.Fill(check.Says)})
		}
	}
	return failed, nil
}

// Refusals lists why an object is refused as a new one or, if running is set, only as an update of that one.
// defined says whether the kind's own definition was asked.
func Refusals(running, o *object.Object, defined bool) (faults []schema.Fault, stopped error) {
	variables := expression.Of(o)
	variables.OldObject, variables.OldSelf = expression.NewObject(running), running.Root()
	for _, check := range o.Entry().Checks {
		isAsked := check.By == catalog.Webhook || (check.By == catalog.Definition && !defined)
		if !isAsked || check.OfUpdate() != (running != nil) || (o.Origin.Fragment && running == nil) {
			continue
		}
		failed, err := Run(check, o.Root().FindAll(check.At), variables)
		stopped = cmp.Or(stopped, err)
		for _, failure := range failed {
			if check.ReadsOldSelf() && !running.Root().At(failure.At.Path()).Exists() {
				// As in a definition, a rule about the old value does not apply where there was none.
				continue
			}
			fault := schema.Fault{At: failure.At, Text: failure.Text, Code: check.Rule}
			if check.Varies {
				fault.Doubt = schema.OtherOperator
			}
			faults = append(faults, fault)
		}
	}
	return faults, stopped
}
