package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/redact"
	"github.com/leadline-bot/leadline/analysis/report"
)

// RenderAll renders every unit of one tree.
func RenderAll(
	ctx context.Context, files *tree.Tree, options discover.Options, showSecrets bool,
) (*report.Rendering, error) {
	g, err := discover.All(ctx, files, options)
	if err != nil {
		return nil, err
	}
	return rendering(g, showSecrets), errors.Join(append(files.Failures(), context.Cause(ctx))...)
}

func rendering(g *discover.Graph, showSecrets bool) *report.Rendering {
	var units []*unit.Rendered
	for _, n := range g.Nodes() {
		if isUnit(n.Rendered()) {
			units = append(units, n.Rendered())
		}
	}
	secrets := redactorOf(discover.Revision{Graph: g}, units)
	result := &report.Rendering{Units: []report.RenderedUnit{}}
	for _, u := range units {
		listed := report.RenderedUnit{Unit: describe(u), Objects: []json.RawMessage{}, Notes: secrets.All(u.Notes)}
		secrets.Unit(&listed.Unit)
		for _, o := range u.Objects {
			content := o.JSON
			if !showSecrets {
				content = secrets.Object(o).JSON()
			}
			listed.Objects = append(listed.Objects, content)
		}
		result.Units = append(result.Units, listed)
	}
	slices.SortFunc(result.Units, func(a, b report.RenderedUnit) int { return cmp.Compare(a.ID, b.ID) })
	return result
}

// redactorOf hides the secrets of one tree, and of the repositories that deploy it.
func redactorOf(revision discover.Revision, units []*unit.Rendered) *redact.Redactor {
	sides := []redact.Side{revision}
	for _, deployer := range revision.Deployers() {
		sides = append(sides, deployer)
	}
	return redact.New(redact.Known{Sides: sides, Units: units})
}
