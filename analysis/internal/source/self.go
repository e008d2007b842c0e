package source

import (
	"context"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// openSelf reads the repository under review at another ref.
func (f *Fetcher) openSelf(ctx context.Context, source unit.Source) (*tree.Tree, error) {
	if f.self == nil {
		return nil, unit.Skipped("a folder has no other revisions").
			WithRemedy("Review two revisions of the git repository.")
	}
	commit, err := f.resolveSelf(ctx, source)
	switch {
	// A working clone often lacks tags and branches that the repository has.
	case isRepositoryFault(err) && !f.self.Bare():
		return nil, unit.Skipped("this clone lacks that revision").WithRemedy(unit.FetchRefs)
	case err != nil:
		return nil, err
	}
	return f.commits.Get(ctx, commit, func() (*tree.Tree, error) {
		return tree.FromCommit(ctx, f.self, commit, f.limits.FileSize)
	})
}

func (f *Fetcher) resolveSelf(ctx context.Context, source unit.Source) (string, error) {
	known, err := f.selfRefs.Get(ctx, struct{}{}, func() (refs, error) {
		listing, err := f.self.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)",
			"refs/heads", "refs/tags", "refs/remotes/origin")
		return parseRefs(listing), err
	})
	if err != nil {
		return "", err
	}
	var revision string
	if source.Ref == "HEAD" || (source.Ref == "" && source.Range == "") {
		if revision, err = f.self.DefaultBranch(ctx); err != nil {
			return "", unit.Skipped("its default branch is unknown").
				WithRemedy("Run `git remote set-head origin --auto`.")
		}
	} else if revision, err = known.find(source); err != nil {
		return "", err
	}
	commit, err := f.self.Resolve(ctx, revision)
	if err != nil && ctx.Err() == nil {
		return "", unit.Failed("it has no commit %s", revision)
	}
	return commit, err
}
