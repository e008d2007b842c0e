package main

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/vcs/git"
)

// change holds the trees that one review compares.
type change struct {
	// target is where the configuration is read, and base its merge base with head.
	target, base, head *analysis.Tree
	// workDir is where fixes are written.
	workDir string
	close   func()
}

func (f *reviewFlags) open(ctx context.Context, options *analysis.Options) (*change, error) {
	limits := analysis.WithLimits(options.Limits)
	if f.baseDir != "" {
		c := &change{workDir: f.headDir, close: func() {}}
		var err error
		if c.base, err = analysis.Folder(f.baseDir, limits); err != nil {
			return nil, err
		}
		c.target = c.base
		c.head, err = analysis.Folder(f.headDir, limits)
		return c, err
	}
	repo, err := openRepo(ctx, f.repo, options)
	if err != nil {
		return nil, err
	}
	if repo.Bare() && f.fix {
		return nil, errors.New("--fix needs a working tree, and the repository is bare")
	}
	c := &change{workDir: repo.Dir(), close: func() { _ = repo.Close() }}
	return c, f.readRevisions(ctx, repo, c, limits)
}

func (f *reviewFlags) readRevisions(ctx context.Context, repo *git.Repo, c *change, limits analysis.TreeOption) error {
	target, err := f.target(ctx, repo)
	if err != nil {
		return err
	}
	head, err := repo.Resolve(ctx, cmp.Or(f.head, "HEAD"))
	if err != nil {
		return err
	}
	base, err := repo.MergeBase(ctx, target, head)
	if err != nil {
		return err
	}
	var reading errgroup.Group
	read := func(into **analysis.Tree, commit string) {
		reading.Go(func() (err error) {
			*into, err = analysis.Commit(ctx, repo, commit, limits)
			return err
		})
	}
	read(&c.base, base)
	if target != base {
		read(&c.target, target)
	}
	if f.head == "" && !repo.Bare() {
		c.head, err = analysis.WorkingTree(ctx, repo, limits)
	} else {
		read(&c.head, head)
	}
	err = cmp.Or(reading.Wait(), err)
	c.target = cmp.Or(c.target, c.base)
	return err
}

// target is the commit of --base, or else of --target-branch, or else of the default branch.
func (f *reviewFlags) target(ctx context.Context, repo *git.Repo) (string, error) {
	name := cmp.Or(f.base, f.targetBranch)
	if name == "" {
		branch, err := repo.DefaultBranch(ctx)
		if err != nil {
			return "", err
		}
		name = branch
	} else if f.base == "" {
		if id, err := repo.Resolve(ctx, "origin/"+name); err == nil {
			return id, nil
		}
	}
	return repo.Resolve(ctx, name)
}

func openRepo(ctx context.Context, dir string, options *analysis.Options) (*git.Repo, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	if options.Sources.Offline {
		repo.StayOffline()
	}
	describeRepo(ctx, repo, options)
	return repo, nil
}

// describeRepo tells the options what the repository calls itself.
func describeRepo(ctx context.Context, repo *git.Repo, options *analysis.Options) {
	options.Origins = repo.Remotes(ctx)
	if options.TargetBranch != "" {
		options.DefaultBranch = repo.DefaultBranchName(ctx)
	}
}
