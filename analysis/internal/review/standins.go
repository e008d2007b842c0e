package review

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/judge/alone"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// aboutOneUnit lists the rules that, like those marked Alone, do not depend on which units share a cluster.
// One of their problems that names a second unit does.
var aboutOneUnit = []string{
	"render-failed", "not-checked", "duplicate-object", "leftover-default", "apply-options-conflict",
	"apply-size-limit", "namespace-missing",
}

// lowerStandIn makes a warning of an error that a stand-in could cause, or that the real thing could cure.
func (c *comparison) lowerStandIn(found *model.Found, rule *rules.Rule) {
	if found.Severity != model.Error && found.IfKeyWritten != model.Error {
		return
	}
	standIn := c.standInOf(found.At)
	for _, other := range found.Also {
		standIn = standIn.Join(c.standInOf(other))
	}
	if standIn == nil || c.holdsForAnyValue(found, rule, standIn) {
		return
	}
	if found.IfKeyWritten = ""; found.Severity == model.Error {
		found.Severity = model.Warning
		found.Message += " That rests on a stand-in: " + standIn.Sentences()
	}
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

func (c *comparison) holdsForAnyValue(found *model.Found, rule *rules.Rule, standIn *unit.StandIn) bool {
	at, u := found.At, c.head.Unit(found.At.Unit)
	elsewhere := func(other model.Subject) bool { return other.Unit != at.Unit && c.standInOf(other) != nil }
	switch {
	case u == nil:
		// A stand-in comes and goes with the files that show it, so the unit may never have been.
		return false
	case rule.Alone:
	case !slices.Contains(aboutOneUnit, rule.ID) || slices.ContainsFunc(found.Also, elsewhere):
		return false
	case u.Status() == unit.StatusFailed:
		return c.failsForAnyValue(u, at, standIn)
	}
	if at.Object == nil || len(at.Field) == 0 {
		return !standIn.LacksValues || !at.Base
	}
	field := at.Object.Root().At(at.Field)
	unset := field.Scalar() == "" && len(field.Map())+len(field.Items()) == 0
	fromChart := at.Object.Origin.Template != ""
	return !madeUp(field.Scalar(), standIn) && (!standIn.LacksValues || !fromChart || !unset)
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
		return false
	case at.Layer != nil:
		value := object.WrapJSON(at.Layer.Values).At(at.Field)
		return value.AllKnown() && !madeUp(value.Scalar(), standIn) && (!standIn.LacksValues || !value.IsMap())
	case stop.File == "" && madeUp(stop.Reason, standIn):
		return false
	}
	return !standIn.LacksValues || len(u.Releases) == 0
}

func madeUp(text string, standIn *unit.StandIn) bool {
	return slices.ContainsFunc(standIn.Texts, func(made string) bool { return strings.Contains(text, made) })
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
