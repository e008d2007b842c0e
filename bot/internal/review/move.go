package review

import (
	"context"
	"slices"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

// Move is what a target branch's move can affect. It is stored as JSON, so a field keeps its name.
type Move struct {
	Tip string
	// Everything is set when the reach is unknown, or the configuration changed.
	Everything bool
	Clusters   []string
}

// Affects reports whether a review that reached these clusters could now end otherwise.
func (m Move) Affects(clusters []string) bool {
	return m.Everything || slices.ContainsFunc(clusters, func(cluster string) bool {
		return slices.Contains(m.Clusters, cluster)
	})
}

// Then joins a move with the one that followed it.
func (m Move) Then(next Move) Move {
	return Move{
		Tip: next.Tip, Everything: m.Everything || next.Everything,
		Clusters: sortedSet(slices.Concat(m.Clusters, next.Clusters)),
	}
}

// reach tells what a branch's move from one commit to another can affect.
func (r Reviewer) reach(ctx context.Context, from, to string) (Move, error) {
	everything := Move{Tip: to, Everything: true}
	// A branch that was rewritten changes merge bases too.
	if base, err := r.Repo.MergeBase(ctx, from, to); err != nil || base != from {
		return everything, ctx.Err()
	}
	for _, name := range []string{config.RepoFile, config.OtherRepoFile} {
		if _, changed, err := r.changes(from, to).file(ctx, name, report.Head); changed || err != nil {
			return everything, err
		}
	}
	trees, err := r.trees(ctx, from, to)
	if err != nil {
		return everything, err
	}
	if _, err := r.configure(ctx, trees[to], trees[to], trees[to]); err != nil {
		return everything, err
	}
	clusters, err := analysis.Reach(ctx, trees[from], trees[to], r.Options)
	if err != nil {
		return everything, err
	}
	return Move{Tip: to, Clusters: clusters}, nil
}
