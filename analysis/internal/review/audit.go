package review

import (
	"context"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/diff"
	"github.com/leadline-bot/leadline/analysis/internal/diff/effect"
	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/judge"
	"github.com/leadline-bot/leadline/analysis/internal/locate"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/report"
)

// audit is a run on one tree. Rules see all of it as added to nothing, but no cause is searched for in that step,
// and no rule runs backwards.
type audit struct {
	*run
	// nothing is the graph of an empty tree, and paths lists all the files of the real one.
	nothing *discover.Graph
	paths   []string
}

// Audit says what is wrong in a tree as it stands, and what the Kubernetes version of the options would break.
func Audit(ctx context.Context, files *tree.Tree, options Options) (*report.Report, error) {
	if err := rules.Validate(options.Families); err != nil {
		return nil, err
	}
	options.Discovery.Open(files, files, files)
	nothing, err := discover.Nothing(ctx, options.Discovery)
	if err != nil {
		return nil, err
	}
	a := &audit{run: &run{Options: options}, nothing: nothing, paths: tree.Changed(nothing.Tree(), files)}
	a.Stage("discover")
	var whole *comparison
	_, err = discover.Inspected(ctx, files, a.Discovery, func(g *discover.Graph) []string {
		a.Stage("render")
		whole = a.survey(g, g.Nodes(), a.paths)
		return whole.coverage.Gaps()
	})
	if err != nil {
		return nil, err
	}
	a.Stage("rules")
	checked := a.check(ctx, whole, nil)
	var upgrade *judged
	if a.Discovery.KubeVersion != "" {
		if upgrade, err = a.judgeUpgrade(ctx, files, checked.found); err != nil {
			return nil, err
		}
		// What is left of the upgrade is graver, as where it removes an API that is deprecated today.
		checked.found = withoutSaid(checked.found, upgrade.checked.found)
	}
	standing := a.judgeStanding(ctx, whole, checked, auditTrial{a, whole}.detect)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return a.report(standing, upgrade), context.Cause(ctx)
}

// survey renders some units, shows their objects as added, and works out the coverage of some paths.
func (a *audit) survey(g *discover.Graph, nodes []*discover.Node, paths []string) *comparison {
	c := &comparison{
		base: discover.Revision{Graph: a.nothing}, head: discover.Revision{Graph: g}, files: a.paths, audit: true,
	}
	g.RenderCounted(nodes)
	var objects []*object.Object
	altered := map[string]bool{}
	for _, n := range nodes {
		pair := discover.Pair{After: n}
		c.pairs, c.units = append(c.pairs, pair), append(c.units, pair.Rendered())
		objects, altered[n.ID] = append(objects, n.Rendered().Objects...), len(n.Rendered().Objects) > 0
	}
	c.changes = diff.Objects(nil, objects)
	c.account(judge.Change{
		Base: c.base, Head: c.head, Paths: paths, Pairs: c.pairs, Altered: altered, Config: a.Policy.Config,
	})
	c.effects = effect.NewList(model.Delta{Base: c.base, Head: c.head})
	return c
}

// judgeUpgrade reviews the step from a tree to the same tree on the other Kubernetes version. It leaves out what is
// as wrong already.
func (a *audit) judgeUpgrade(ctx context.Context, files *tree.Tree, standing []model.Found) (*judged, error) {
	compared, err := a.discover(ctx, files, files)
	if err != nil {
		return nil, err
	}
	a.Stage("rules")
	checked := a.check(ctx, compared, nil)
	// What goes out of sight on the other version is unknown, and the report says so.
	checked.found = slices.DeleteFunc(checked.found, func(f model.Found) bool { return f.Rule == "not-checked" })
	checked.found = withoutSaid(checked.found, standing)
	return a.judgeStanding(ctx, compared, checked, trialRun{a.run, compared}.detect), nil
}

// withoutSaid drops the problems of which others say the same, and at least as gravely.
func withoutSaid(problems, others []model.Found) []model.Found {
	subject := func(found model.Found) string {
		found.Key = ""
		return found.AnyPosition()
	}
	gravest := map[string]int{}
	for _, found := range others {
		gravest[subject(found)] = max(gravest[subject(found)], found.Severity.Rank())
	}
	return slices.DeleteFunc(problems, func(found model.Found) bool {
		rank, said := gravest[subject(found)]
		return said && found.Severity.Rank() <= rank
	})
}

// judgeStanding has problems ruled on that no change caused, and proves the fixes of the gravest.
func (a *audit) judgeStanding(ctx context.Context, c *comparison, checked checkResult, detect locate.Detect) *judged {
	a.Stage("locate")
	one := a.judgeLocated(ctx, c, checked, locate.Review{
		Base: c.base, Head: c.head, Detect: detect, Trials: a.Discovery.Limits.Trials, Standing: true,
	})
	one.findings = one.located.Findings(true)
	return one
}

// auditTrial audits the edited trees by which fixes are proved.
type auditTrial struct {
	*audit
	real *comparison
}

// detect looks only at the named units, at those that the edit reaches, and at the edited files.
func (t auditTrial) detect(
	ctx context.Context, edited *tree.Tree, only, units []string,
) ([]model.Found, model.Revision, error) {
	g, err := discover.Trial(ctx, t.real.head.Graph, edited)
	if err != nil {
		return nil, nil, err
	}
	paths, wanted := tree.Changed(t.real.head.Tree(), edited), map[string]bool{}
	for _, pair := range discover.Reached(t.real.head.Graph, g, paths, discover.Scope{}) {
		wanted[pair.Either().ID] = true
	}
	for _, id := range units {
		wanted[id] = true
	}
	nodes := slices.DeleteFunc(slices.Clone(g.Nodes()), func(n *discover.Node) bool { return !wanted[n.ID] })
	part := t.survey(g, nodes, paths)
	return t.check(ctx, part, only).found, part.head, context.Cause(ctx)
}
