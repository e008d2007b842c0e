// Package review reviews a merge request in a git repository, and works out where its comments can go.
package review

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/git"
)

// Reviewer reviews commits of one repository.
type Reviewer struct {
	Repo    *git.Repo
	Forge   vcs.Capabilities
	Options analysis.Options
	// Configure reads the target's .leadline.yaml. With an error it returns what holds in its place.
	Configure func(data []byte) (config.Repo, error)
}

// Result is all that publishing needs of a review, so that it can be repeated without the repository.
type Result struct {
	Report *report.Report
	// Target is the tip of the target branch that was judged.
	Target string
	// Placements holds, by fingerprint, the findings that lie in the forge's diff.
	Placements map[string]Placement
	// ConfigFault says why the target's .leadline.yaml was set aside.
	ConfigFault string
	Inline      config.Level
	Accept      config.Accept
}

// Review judges head against its merge base with target, and merged into target if that has moved on.
func (r Reviewer) Review(ctx context.Context, target, head string) (*Result, error) {
	base, err := r.Repo.MergeBase(ctx, target, head)
	if err != nil {
		return nil, err
	}
	result := &Result{Target: target}
	if result.ConfigFault, err = r.configure(ctx, target); err != nil {
		return nil, err
	}
	settings := r.Options.Config
	result.Inline, result.Accept = cmp.Or(settings.Comments.Inline, config.Warning), settings.Accept

	trees, err := r.trees(ctx, base, head, target)
	if err != nil {
		return nil, err
	}
	r.Options.Target = trees[2]
	if result.Report, err = analysis.Review(ctx, trees[0], trees[1], r.Options); err != nil {
		return nil, err
	}
	result.Placements, err = r.place(ctx, result.Report.Findings, base, head)
	return result, err
}

// configure takes the configuration from a commit. A broken file must not block its own repair,
// so its fault is only told.
func (r *Reviewer) configure(ctx context.Context, commit string) (fault string, err error) {
	tree, err := r.Tree(ctx, commit)
	if err != nil {
		return "", err
	}
	r.Options.DefaultBranch = r.Repo.DefaultBranchName(ctx)
	_, data, unreadable := config.ReadRepoFile(tree.ReadFile)
	if errors.Is(unreadable, fs.ErrNotExist) {
		unreadable = nil
	} else if analysis.Unreadable(unreadable) {
		// The defaults can be laxer than what the file says.
		return "", unreadable
	}
	r.Options.Config, err = r.Configure(data)
	if err = cmp.Or(unreadable, err); err != nil {
		return err.Error(), nil
	}
	return "", nil
}

// Tree returns the files of a commit.
func (r Reviewer) Tree(ctx context.Context, commit string) (*analysis.Tree, error) {
	return analysis.Commit(ctx, r.Repo, commit, analysis.WithLimits(r.Options.Limits))
}

func (r Reviewer) trees(ctx context.Context, commits ...string) ([]*analysis.Tree, error) {
	trees := make([]*analysis.Tree, len(commits))
	for i, commit := range commits {
		var err error
		if first := slices.Index(commits, commit); first < i {
			trees[i] = trees[first]
		} else if trees[i], err = r.Tree(ctx, commit); err != nil {
			return nil, err
		}
	}
	return trees, nil
}

// Clusters lists the clusters of the units that a report reaches.
func Clusters(r *report.Report) []string {
	var clusters []string
	for _, unit := range r.Units {
		clusters = append(clusters, unit.Cluster)
	}
	slices.Sort(clusters)
	return slices.Compact(clusters)
}
