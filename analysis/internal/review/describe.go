package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/redact"
	"github.com/leadline-bot/leadline/analysis/report"
)

// reachedUnits describes the units that the change reaches, with their notes.
func (r *run) reachedUnits(c *comparison) (units []report.Unit, notes []string) {
	units = []report.Unit{}
	for i, sides := range c.units {
		onlyUnseen := sides.After == nil && c.pairs[i].Doubtful
		if !onlyUnseen && (isUnit(sides.Before) || isUnit(sides.After)) {
			listed, more := describeReached(sides)
			listed.Blocking = r.Policy.Blocks(listed)
			units, notes = append(units, listed), append(notes, more...)
		}
	}
	return units, notes
}

func sortedSet(lists ...[]string) []string {
	set := append([]string{}, slices.Concat(lists...)...)
	slices.Sort(set)
	return slices.Compact(set)
}

func (c *comparison) rendered() []*unit.Rendered {
	var all []*unit.Rendered
	for _, sides := range c.units {
		all = append(all, sides.Before, sides.After)
	}
	return slices.DeleteFunc(all, func(side *unit.Rendered) bool { return side == nil })
}

// isUnit is false for nil, and for a folder whose files turn out to be the settings of some tool.
func isUnit(u *unit.Rendered) bool {
	return u != nil && (u.Kind != unit.KindManifests || u.Stop != nil || len(u.Objects)+len(u.Notes) > 0)
}

func describe(u *unit.Rendered) report.Unit {
	listed := report.Unit{
		ID: u.ID, Kind: report.UnitKind(u.Kind), Cluster: u.ClusterName, Path: u.Path,
		Status: report.Status(u.Status()), Evidence: u.Evidence,
	}
	if u.Stop != nil {
		listed.Reason = u.Stop.Reason
	}
	if u.Parent != nil {
		listed.Parent = u.Parent.ID
	}
	for _, o := range u.Objects {
		listed.NotComparable += len(o.Random)
	}
	return listed
}

func describeCoverage(file model.CoveredFile) report.Coverage {
	return report.Coverage{Path: file.Path, Status: report.CoverageStatus(file.Status), Reason: file.Reason}
}

func describeReached(sides model.UnitChange) (report.Unit, []string) {
	latest := cmp.Or(sides.After, sides.Before)
	listed, notes := describe(latest), slices.Clone(latest.Notes)
	if before := sides.Before; latest.Stop == nil && before != nil && before.Stop != nil {
		// Trying again can mend an outage. A render that runs away at base must not block the
		// change that mends it.
		if before.Status() == unit.StatusError && !before.Stop.Runaway {
			listed.Status, listed.Reason = report.StatusError, "at base: "+before.Stop.Reason
		} else {
			notes = append(notes, fmt.Sprintf("`%s` did not render at base, so its objects are not compared: %s",
				listed.ID, before.Stop.Reason))
		}
	}
	return listed, notes
}

// unreached renders and describes the units of head that are not listed yet.
func unreached(c *comparison, listed []report.Unit) []report.Unit {
	reached := map[string]bool{}
	for _, u := range listed {
		reached[u.ID] = true
	}
	rest := slices.DeleteFunc(slices.Clone(c.head.Nodes()), func(n *discover.Node) bool { return reached[n.ID] })
	discover.RenderAll(rest)
	var units []report.Unit
	for _, n := range rest {
		if isUnit(n.Rendered()) {
			u := describe(n.Rendered())
			u.Unreached = true
			units = append(units, u)
		}
	}
	return units
}

func (r *run) describeChange(change model.Change, cluster string, secrets *redact.Redactor) report.Change {
	o := change.Either()
	described := report.Change{
		Unit: o.Unit, Cluster: cluster, Object: report.ObjectRef(o.Ref()),
		Action: report.Modified, Fields: []report.FieldChange{},
	}
	switch {
	case change.Before == nil:
		described.Action = report.Added
	case change.After == nil:
		described.Action = report.Removed
	}
	if r.FieldsOnly && described.Action != report.Modified {
		return described
	}
	before, after := secrets.Object(change.Before), secrets.Changed(change.Before, change.After, change.Fields)
	for _, field := range change.Fields {
		field = secrets.Field(o, field)
		described.Fields = append(described.Fields, report.FieldChange{
			Path: secrets.Prose(field.String()), Before: jsonOf(before.At(field)), After: jsonOf(after.At(field)),
		})
	}
	if !r.FieldsOnly {
		described.Before, described.After = yamlOf(before), yamlOf(after)
	}
	return described
}

func jsonOf(n object.Node) json.RawMessage {
	if !n.Exists() {
		return nil
	}
	return n.JSON()
}

func yamlOf(n object.Node) string {
	if !n.Exists() {
		return ""
	}
	// What came from JSON can be written as YAML.
	text, _ := yaml.Marshal(n.Value)
	return string(text)
}
