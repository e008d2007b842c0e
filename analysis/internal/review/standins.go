package review

import (
	"bytes"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/judge/alone"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// aboutOneUnit lists the rules that, like those marked Alone, do not depend on which units share a cluster.
var aboutOneUnit = []string{
	"render-failed", "not-checked", "leftover-default", "apply-options-conflict", "apply-size-limit",
	"namespace-missing",
}

// despiteStandIns keeps as errors the problems that hold for any value. One that a stand-in could cause, or that
// the real thing could cure, is a warning. One that is only about the stand-in is dropped.
func (c *comparison) despiteStandIns(all []model.Found, rule *rules.Rule) (kept []model.Found) {
	for _, found := range all {
		standIn := c.standInOf(found.At)
		for _, other := range found.Also {
			standIn = standIn.Join(c.standInOf(other))
		}
		grave := found.Severity == model.Error || found.IfKeyWritten == model.Error
		switch {
		case standIn == nil:
		case c.madeUp(fieldOf(found.At).Scalar(), standIn), c.clashesByGuess(found, rule):
			continue
		case grave && !c.holdsForAnyValue(found, rule, standIn):
			if found.IfKeyWritten = ""; found.Severity == model.Error {
				found.Severity = model.Warning
				found.Message += " That rests on a stand-in: " + standIn.Sentences()
			}
		case found.Severity == model.Warning && standIn.LacksValues && c.isDefaultOfNewUnit(found.At):
			found.Severity = model.Note
		}
		kept = append(kept, found)
	}
	return kept
}

// clashes lists the rules about two objects that want the same thing.
var clashes = []string{"duplicate-object", "address-conflict", "lb-port-conflict", "route-conflict"}

// clashesByGuess reports whether two units clash only if their stand-ins are one cluster. Sets that install the
// same thing in two ways are there for different clusters.
func (c *comparison) clashesByGuess(found model.Found, rule *rules.Rule) bool {
	guessed := func(at model.Subject) bool { return c.standInOf(at) != nil && c.standInOf(at).Cluster != "" }
	return slices.Contains(clashes, rule.ID) && slices.ContainsFunc(found.Also, func(other model.Subject) bool {
		return other.Unit != found.At.Unit && (guessed(other) || guessed(found.At))
	})
}

func fieldOf(at model.Subject) object.Node {
	if at.Object == nil || len(at.Field) == 0 {
		return object.Node{}
	}
	return at.Object.Root().At(at.Field)
}

func (c *comparison) standInOf(at model.Subject) *unit.StandIn {
	side := c.head
	if at.Base {
		side = c.base
	}
	if at.Object != nil && at.Object.Unit != at.Unit {
		// The object is the unit's owner.
		return side.StandIn(at.Unit, nil)
	}
	return side.StandIn(at.Unit, at.Object)
}

func (c *comparison) holdsForAnyValue(found model.Found, rule *rules.Rule, standIn *unit.StandIn) bool {
	at, u := found.At, c.head.Unit(found.At.Unit)
	elsewhere := func(other model.Subject) bool { return other.Unit != at.Unit }
	switch {
	case u == nil:
		// No real cluster may ever have had the unit.
		return false
	case rule.Alone:
	case !slices.Contains(aboutOneUnit, rule.ID):
		// It holds if all that takes part in it comes with the unit.
		if len(found.Also) == 0 || slices.ContainsFunc(found.Also, elsewhere) || standIn.LacksValues {
			return false
		}
	case u.Status() == unit.StatusFailed:
		return c.failsForAnyValue(u, at, standIn)
	}
	if !standIn.LacksValues || at.Object == nil || at.Object.Origin.Template == "" {
		return true
	}
	// The values that are lacking can fill a field, or keep an object.
	field := fieldOf(at)
	return !at.Base && (len(at.Field) == 0 || field.Scalar() != "" || len(field.Map())+len(field.Items()) > 0)
}

// failsForAnyValue reports whether the fault that a unit stops at lies in the repository's own text.
func (c *comparison) failsForAnyValue(u *unit.Rendered, at model.Subject, standIn *unit.StandIn) bool {
	switch stop := u.Stop; {
	case stop.File != "" && len(alone.Sides{Base: c.base, Head: c.head}.Syntax(stop.File, false)) > 0:
		return true
	case stop.NeedsValues:
		return false
	case stop.File == "" && stop.Missing != "":
		// The owner names the path, and no real cluster may take it.
		return standIn.FixedPaths || slices.Contains(standIn.Paths, stop.Missing)
	case at.Layer != nil:
		value := object.WrapJSON(at.Layer.Values).At(at.Field)
		return value.AllKnown() && !c.madeUp(value.Scalar(), standIn) && (!standIn.LacksValues || !value.IsMap())
	case stop.File == "" && len(u.Releases) > 0 && holdsAny(stop.Reason, standIn.Texts):
		return false
	}
	return !standIn.LacksValues || len(u.Releases) == 0
}

// madeUp reports whether a value comes from a stand-in: it holds one's text, and no changed file has it.
func (c *comparison) madeUp(value string, standIn *unit.StandIn) bool {
	return holdsAny(value, standIn.Texts) && !c.writes(value)
}

// isDefaultOfNewUnit reports whether a new unit has something from its chart that the change did not write.
func (c *comparison) isDefaultOfNewUnit(at model.Subject) bool {
	if at.Object == nil || at.Object.Origin.Template == "" || c.base.Unit(at.Unit) != nil {
		return false
	}
	value := fieldOf(at).Scalar()
	return !slices.Contains(c.files, at.Object.Origin.Path) && (value == "" || !c.writes(value))
}

// writes reports whether a changed file holds a text.
func (c *comparison) writes(text string) bool {
	return slices.ContainsFunc(c.files, func(file string) bool {
		return bytes.Contains(c.head.Tree().Content(file), []byte(text))
	})
}

func holdsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// doubtLostStandIns keeps a stand-in cluster that only base has from looking like a deletion.
func (c *comparison) doubtLostStandIns() {
	owners := map[string][]object.ID{}
	for i, pair := range c.pairs {
		if before := pair.Before; pair.After == nil && before.LostStandIn(c.head.Graph) {
			c.pairs[i].Doubtful, c.unknownAtHead[before.ID] = true, true
			owners[before.Owner.Unit] = append(owners[before.Owner.Unit], before.Owner.ID)
		}
	}
	c.changes = slices.DeleteFunc(c.changes, func(change model.Change) bool {
		return change.After == nil && slices.Contains(owners[change.Before.Unit], change.Before.ID)
	})
}
