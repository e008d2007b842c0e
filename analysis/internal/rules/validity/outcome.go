package validity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/delivery"
	"github.com/leadline-bot/leadline/config"
)

// candidate is an object to check, with the way in which it reaches the API server.
type candidate struct {
	model.Change
	way delivery.Way
}

// outcomeOf is what becomes of the object for one fault.
func (c candidate) outcomeOf(fault schema.Fault) unit.Outcome {
	if fault.Leaves != nil && c.way.Outcome(fault.Leaves.Defect) == unit.Refused {
		return unit.Refused
	}
	return c.way.Outcome(fault.Defect)
}

// harmful leaves out the faults that have no effect under the object's applier.
func (c candidate) harmful(pass *rules.Pass, faults []schema.Fault) []schema.Fault {
	return slices.DeleteFunc(faults, func(fault schema.Fault) bool {
		// An applier that passes objects through their types also strips their status.
		if c.way.Applier.Typed && c.After.Kind != schema.CRDKind && fault.At.Path().HasPrefix(object.Keys("status")) {
			return true
		}
		switch outcome := c.outcomeOf(fault); {
		case outcome == unit.Refused:
			return false
		case fault.Defect == unit.RepeatedItem:
			return isLeftToDuplicateEnv(pass, fault)
		default:
			return fault.Defect.ClientSide() == unit.Taken && (outcome == unit.Taken || !c.way.Applier.Known())
		}
	})
}

// isLeftToDuplicateEnv reports whether the configuration has its own word on a repeated variable that may be taken.
func isLeftToDuplicateEnv(pass *rules.Pass, fault schema.Fault) bool {
	const id = "duplicate-env"
	path, level := fault.At.Path(), pass.Config.RuleLevel(id, "best-practice")
	isVariable := len(path) > 3 && path[len(path)-3].Key == "env"
	return isVariable && (pass.Config.Rules[id] != "" || (level != "" && level != config.Off))
}

// verdict says what the applier will do about a fault, and how grave that is.
func (c candidate) verdict(pass *rules.Pass, fault schema.Fault) model.Problem {
	o, applier, outcome := c.After, c.way.Applier, c.outcomeOf(fault)
	what := schema.Name(fault.At.Path()) + " " + fault.Text
	if left := fault.Leaves; left != nil && c.way.Outcome(fault.Defect) != unit.Refused {
		what += ", and then " + schema.Name(left.At.Path()) + " " + left.Text
	}
	switch handling := c.way.Handling; {
	case handling.Ignored != "":
		return model.Problem{
			Severity: model.Note,
			Message:  fmt.Sprintf("In `%s`, %s. It is never applied, since %s.", o.ID, what, handling.Ignored),
		}
	case handling.CreateOnly && c.Before != nil && applier.Known():
		return model.Problem{
			Severity: model.Warning,
			Message: fmt.Sprintf("In `%s`, %s. %s does not update it, so only a new install meets that.",
				o.ID, what, applier.Tool),
		}
	case outcome == unit.Refused, fault.Defect == unit.Overflow && !applier.Known():
		how := ""
		if fault.Leaves == nil && fault.Defect.ClientSide() != unit.Refused && fault.Defect != unit.MergedItem &&
			c.way.Method == unit.ServerSide {
			how = " under server-side apply"
		}
		return model.Problem{
			Message: fmt.Sprintf("The API server will refuse `%s`%s: %s.%s", o.ID, how, what, applier.Aftermath()),
		}
	}
	problem := model.Problem{Severity: model.Warning, Message: c.letThrough(fault, outcome, what)}
	switch isOwnMistake := !applier.Known() && fault.Defect != unit.RepeatedItem; {
	case isOwnMistake && !delivery.Vendors(o):
		problem.Severity = model.Error
	case fault.Defect == unit.OddLabel,
		fault.Dropped && (isOwnMistake || fault.Slip()) && !isTemplatesKey(pass, o, fault):
		problem.IfKeyWritten = model.Error
	}
	return problem
}

// letThrough is the message for a fault that the applier takes, or may take.
func (c candidate) letThrough(fault schema.Fault, outcome unit.Outcome, what string) string {
	id, tool := c.After.ID, c.way.Applier.Tool
	switch {
	case tool == "" && fault.Dropped:
		return fmt.Sprintf("The API server will refuse `%s` or drop the field: %s.", id, what)
	case outcome == unit.Unsettled:
		return fmt.Sprintf("In `%s`, %s. Server-side apply %s, and client-side apply %s.%s", id, what,
			deed(fault, fault.Defect.ServerSide()), deed(fault, fault.Defect.ClientSide()), delivery.Unsure)
	case fault.Dropped:
		return fmt.Sprintf("In `%s`, %s. %s applies the object, and the field is dropped.", id, what, tool)
	case fault.Defect == unit.MergedItem:
		return fmt.Sprintf("In `%s`, %s. %s applies the update with the two items merged into one, "+
			"and a new install would be refused.", id, what, tool)
	case fault.Defect == unit.KeptKey, fault.Defect == unit.KeptAddress:
		return fmt.Sprintf("In `%s`, %s. %s applies the update, since the running object makes up for that, "+
			"and a new install would be refused.", id, what, tool)
	case fault.Defect == unit.OddLabel:
		return fmt.Sprintf("In `%s`, %s. %s applies the object without any of its labels.", id, what, tool)
	case fault.Defect == unit.Overflow:
		return fmt.Sprintf("In `%s`, %s. %s applies the object, and the number is cut to 32 bits.", id, what, tool)
	}
	return fmt.Sprintf("In `%s`, %s. %s applies the object, but a patch of that list can fail or lose an item, "+
		"and server-side apply would refuse it.", id, what, tool)
}

func deed(fault schema.Fault, outcome unit.Outcome) string {
	switch {
	case outcome == unit.Refused:
		return "refuses the object"
	case outcome == unit.Taken:
		return "takes it"
	case fault.Dropped:
		return "drops the field"
	case fault.Defect == unit.MergedItem:
		return "merges the two items"
	}
	return "cuts the number to 32 bits"
}

// isTemplatesKey reports whether a vendor's template puts a field in the wrong place, and the values only fill it.
// They then hold it under a parent of another name. A block that is passed on whole keeps its name, more or less.
func isTemplatesKey(pass *rules.Pass, o *object.Object, fault schema.Fault) bool {
	own := pass.Head.Unit(o.Unit)
	if own == nil || o.Origin.Template == "" || !delivery.Vendors(o) || fault.Misspelt {
		return false
	}
	parentOf := func(n object.Node) string { return strings.ToLower(n.Path()[:len(n.Path())-1].LastKey()) }
	var holders []object.Node
	for _, release := range own.Releases {
		for _, layer := range release.Layers {
			object.WrapJSON(layer.Values).Walk(func(n object.Node) bool {
				if n.Key() == fault.At.Key() {
					holders = append(holders, n)
				}
				return true
			})
		}
	}
	return len(holders) > 0 && !slices.ContainsFunc(holders, func(n object.Node) bool {
		return len(n.Path()) > 1 && strings.Contains(parentOf(n), parentOf(fault.At))
	})
}
