// Package review reviews a merge request in a git repository, and works out where its comments can go.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/git"
)

// ErrBrokenConfig is returned while the target's .leadline.yaml is broken, for every change that leaves it as it is.
var ErrBrokenConfig = errors.New(
	"the target branch's configuration is broken, so only a change that mends it will be reviewed")

// Reviewer reviews commits of one repository.
type Reviewer struct {
	Repo    *git.Repo
	Forge   vcs.Capabilities
	Options analysis.Options
	// ParseConfig parses the target's .leadline.yaml. Without it, Options.Config holds and the file is not read.
	ParseConfig func(data []byte) (config.Repo, error)
}

// Result is all that publishing needs of a review, so that it can be repeated without the repository.
type Result struct {
	Report *report.Report
	// Target is the tip of the target branch that was judged.
	Target string
	// Placements holds, by fingerprint, the findings that lie in the forge's diff.
	Placements map[string]Placement
	// ConfigFault says what is wrong with the target's .leadline.yaml, if this change rewrites it.
	ConfigFault string
	Inline      config.Level
	Accept      config.Accept
	// Loans lists the private bases that were read. Encode leaves them out.
	Loans []Loan
}

// Review judges head against its merge base with target, and merged into target if that has moved on.
func (r Reviewer) Review(ctx context.Context, target, head string) (*Result, error) {
	base, err := r.Repo.MergeBase(ctx, target, head)
	if err != nil {
		return nil, err
	}
	trees, err := r.trees(ctx, base, head, target)
	if err != nil {
		return nil, err
	}
	result := &Result{Target: target}
	if result.ConfigFault, err = r.configure(ctx, trees[base], trees[head], trees[target]); err != nil {
		return nil, err
	}
	settings := r.Options.Config
	result.Inline, result.Accept = cmp.Or(settings.Comments.Inline, config.Warning), settings.Accept

	r.Options.Target = trees[target]
	if result.Report, err = analysis.Review(ctx, trees[base], trees[head], r.Options); err != nil {
		return nil, err
	}
	result.Placements, err = r.place(ctx, result.Report.Findings, r.changes(base, head), trees[head])
	return result, err
}

// configure puts the target's configuration in the options. It returns the fault of a file that head rewrites.
func (r *Reviewer) configure(ctx context.Context, base, head, target *analysis.Tree) (fault string, err error) {
	r.Options.DefaultBranch, r.Options.Published = r.Repo.DefaultBranchName(ctx), true
	if r.ParseConfig == nil {
		return "", nil
	}
	settings, ignored, err := analysis.ReadTargetConfig(base, head, target, r.ParseConfig)
	if broken, ok := errors.AsType[*analysis.ConfigError](err); ok {
		return "", fmt.Errorf("%w. See `%s`, %w", ErrBrokenConfig, broken.File, broken.Err)
	}
	r.Options.Config = settings
	if ignored != nil {
		fault = ignored.Err.Error()
	}
	return fault, err
}

// Tree returns the files of a commit.
func (r Reviewer) Tree(ctx context.Context, commit string) (*analysis.Tree, error) {
	return analysis.Commit(ctx, r.Repo, commit, analysis.WithLimits(r.Options.Limits))
}

// trees returns the files of some commits, by commit.
func (r Reviewer) trees(ctx context.Context, commits ...string) (_ map[string]*analysis.Tree, err error) {
	trees := map[string]*analysis.Tree{}
	for _, commit := range sortedSet(commits) {
		if trees[commit], err = r.Tree(ctx, commit); err != nil {
			return nil, err
		}
	}
	return trees, nil
}

// Clusters lists the clusters of the units that a report reaches.
func Clusters(r *report.Report) (clusters []string) {
	for _, unit := range r.Units {
		clusters = append(clusters, unit.Cluster)
	}
	return sortedSet(clusters)
}

func sortedSet(items []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(items)))

}
