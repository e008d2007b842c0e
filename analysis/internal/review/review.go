// Package review runs the stages of a review: discover, render, diff, rules, judge, locate.
package review

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/judge"
	"github.com/leadline-bot/leadline/analysis/internal/locate"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/report"
)

// Options say how a change is reviewed.
type Options struct {
	// Graph is what both sides are discovered with.
	Graph    discover.Options
	Families []*rules.Family
	Author   string
	// All also renders and lists the units that the change does not reach.
	All bool
	// FieldsOnly leaves the YAML of changed objects out of the report.
	FieldsOnly bool
	// Stage is told when a stage begins.
	Stage func(name string)
	// Logger is told where leadline crashed.
	Logger *slog.Logger
}

// Change is the trees of one review.
type Change struct {
	Base, Head *tree.Tree
	// Moved is set when the target has moved on from Base.
	Moved *Moved
}

// run is one review, which can compare several pairs of trees.
type run struct {
	Options
	policy judge.Policy

	mu sync.Mutex
	// crashes lists the panics of rules, in any comparison or trial.
	crashes []*unit.Stop
}

// reviewer compares one base with a head, and with the trial heads that locate findings and prove fixes.
type reviewer struct {
	*run
	*comparison
	// headOptions is what the real head was built with.
	headOptions discover.Options
}

// judged is a comparison whose problems the judge has ruled on.
type judged struct {
	*reviewer
	checked  outcome
	located  *locate.Located
	problems []report.Problem
	findings []report.Finding
}

// Run reviews a change.
func Run(ctx context.Context, change Change, options Options) (*report.Report, error) {
	if err := rules.Validate(options.Families); err != nil {
		return nil, err
	}
	r := newRun(options)
	reviewer, err := r.discover(ctx, change.Base, change.Head)
	if err != nil {
		return nil, err
	}
	r.Stage("rules")
	checked := reviewer.check(ctx, reviewer.comparison, nil)
	r.Stage("locate")
	own := reviewer.judge(ctx, checked, r.Graph.Limits.Trials)
	own.findings = own.located.Findings(true)
	merged, err := r.reviewMerge(ctx, change, own)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	return r.report(change, own, merged), context.Cause(ctx)
}

func newRun(options Options) *run {
	policy := judge.Policy{Config: options.Graph.Config, Branch: options.Graph.Self.TargetBranch,
		Author: options.Author}
	return &run{Options: options, policy: policy}
}

// Reach lists the clusters of the units that a change reaches.
func Reach(ctx context.Context, base, head *tree.Tree, options Options) ([]string, error) {
	reviewer, err := newRun(options).discover(ctx, base, head)
	if err != nil {
		return nil, err
	}
	var clusters []string
	for _, pair := range reviewer.pairs {
		clusters = append(clusters, pair.Either().Cluster)
	}
	return sortedSet(clusters), errors.Join(append(reviewer.failures(), context.Cause(ctx))...)
}

// judge finds the cause of each problem, since a silence can name a path, and has each ruled on by itself.
func (r *reviewer) judge(ctx context.Context, checked outcome, trials int) *judged {
	review := locate.Review{Base: r.base, Head: r.head, Files: r.files, Detect: r.detect, Trials: trials}
	located := locate.Causes(ctx, review, checked.found)
	unread := len(r.base.Tree().Failures())+len(r.head.Tree().Failures()) > 0
	if unread && len(checked.found) > 0 {
		checked.notes = append(checked.notes, "Findings that could rest on a file that cannot be read are only notes.")
	}
	return &judged{reviewer: r, checked: checked, located: located, problems: r.policy.Rule(located.Problems, unread)}
}

// discover builds both graphs, and again whenever a reached unit turns out to hold owners or to hide a folder.
func (r *run) discover(ctx context.Context, base, head *tree.Tree) (*reviewer, error) {
	options := r.Graph
	for {
		r.Stage("discover")
		before, after, headOptions, err := discover.BuildBoth(ctx, base, head, options)
		if err != nil {
			return nil, err
		}
		r.Stage("render")
		compared := compare(before, after, discover.Scope{All: r.All}, r.Graph.Config)
		var reached []*discover.Node
		for _, pair := range compared.pairs {
			reached = append(reached, pair.Before, pair.After)
		}
		if !expandFurther(&options, reached) && !unclaim(&options, compared) {
			return &reviewer{run: r, comparison: compared, headOptions: headOptions}, nil
		}
	}
}

// expandFurther adds the units that hide owners to those that are expanded, and reports whether there were any.
func expandFurther(options *discover.Options, nodes []*discover.Node) bool {
	var ids []string
	for _, n := range nodes {
		if n != nil && n.HidesOwners() {
			ids = append(ids, n.ID)
		}
	}
	return grow(&options.Expand, ids)
}

// unclaim has the folders of owners that render on neither side judged by themselves, and reports whether
// there were any.
func unclaim(options *discover.Options, c *comparison) bool {
	var unchecked, ids []string
	for _, file := range c.coverage.Files {
		if file.Status.Gap() {
			unchecked = append(unchecked, file.Path)
		}
	}
	for i, pair := range c.pairs {
		// A unit that the change itself stops is reported as that.
		if len(unchecked) == 0 || pair.After == nil || pair.After.Rendered().Stop == nil || c.units[i].NewlyFails() ||
			pair.Before != nil && pair.Before.Rendered().Stop == nil {
			continue
		}
		if pair.After.HidesRoot(unchecked) || pair.Before != nil && pair.Before.HidesRoot(unchecked) {
			ids = append(ids, pair.After.ID)
		}
	}
	return grow(&options.Unclaimed, ids)
}

// grow replaces a set, which graphs that were built with it still read, by a larger one.
func grow(set *map[string]bool, ids []string) (grew bool) {
	larger := map[string]bool{}
	maps.Copy(larger, *set)
	for _, id := range ids {
		larger[id] = true
	}
	grew, *set = len(larger) > len(*set), larger
	return grew
}

// detect reviews a trial head. With rules named, it looks only at the named units.
func (r *reviewer) detect(
	ctx context.Context, trial *tree.Tree, only []string, units []string,
) ([]model.Found, model.Revision, error) {
	options := r.headOptions
	options.Scratch = true
	head, err := discover.Build(ctx, trial, options)
	if err != nil {
		return nil, nil, err
	}
	var scope discover.Scope
	if only != nil {
		scope.Only = units
	}
	return r.check(ctx, compare(r.base, head, scope, r.Graph.Config), only).found, head, context.Cause(ctx)
}
