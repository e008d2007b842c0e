package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config/memo"
	"github.com/leadline-bot/leadline/vcs/git"
)

const (
	// maxSubmoduleDepth is how many submodules can lie inside one another.
	maxSubmoduleDepth = 4
	// maxSubmodules bounds the submodules of one review, since a few that each hold many can make millions.
	maxSubmodules = 500
)

// superproject is a repository that has submodules, at the place where it is checked out.
type superproject struct {
	// top is the source that it is, or lies in at dir.
	top   unit.Source
	dir   string
	depth int
	// address is what its relative addresses start from, and clone the user's own copy. Either can be missing.
	address string
	clone   *git.Repo
}

// submodules is what a review remembers of them.
type submodules struct {
	files memo.Map[submoduleKey, *tree.Tree]

	mu    sync.Mutex
	count int
	notes map[string]bool
}

type submoduleKey struct {
	superproject
	git.Module
	commit string
	files  *tree.Tree
}

// WithSubmodules returns a revision of the repository under review, with submodules that are fetched when read.
// base is the revision that it is compared with, or nil.
func (f *Fetcher) WithSubmodules(ctx context.Context, files, base *tree.Tree) *tree.Tree {
	return files.Opening(func(m tree.Submodule) (*tree.Tree, error) {
		in := f.superprojectOf(unit.Source{})
		if base != nil && !slices.Contains([]string{"", m.URL}, base.SubmoduleAt(m.Path).URL) {
			// The user's copy came from the old address, and does not show that the new one has the commit.
			in.clone = nil
		}
		return f.opener(ctx, in)(m)
	})
}

// Notes lists, in order, what a reader should know of the submodules that were read.
func (f *Fetcher) Notes() []string {
	f.submodules.mu.Lock()
	defer f.submodules.mu.Unlock()
	return slices.Sorted(maps.Keys(f.submodules.notes))
}

func (f *Fetcher) superprojectOf(source unit.Source) superproject {
	in := superproject{top: source, address: source.URL}
	if source.Kind == unit.Git {
		return in
	}
	if len(f.origins) > 0 {
		in.address = f.origins[0]
	}
	if f.self != nil && !f.self.Bare() {
		in.clone = f.self
	}
	return in
}

func (f *Fetcher) opener(ctx context.Context, in superproject) tree.Opener {
	return func(m tree.Submodule) (files *tree.Tree, err error) {
		if err = m.Fault; err == nil {
			key := submoduleKey{in, m.Module, m.Commit, m.Files}
			files, err = f.submodules.files.Get(ctx, key, func() (*tree.Tree, error) {
				return f.openSubmodule(ctx, in, m)
			})
		}
		if err != nil {
			return nil, in.explain(m, err)
		}
		return files, nil
	}
}

func (f *Fetcher) openSubmodule(ctx context.Context, in superproject, m tree.Submodule) (*tree.Tree, error) {
	if err := f.submodules.admit(in, m); err != nil {
		return nil, err
	}
	address, refusal := submoduleAddress(in.address, m.URL)
	inner := superproject{top: in.top, dir: path.Join(in.dir, m.Path), depth: in.depth + 1, address: address}
	if in.clone != nil && m.Files == nil {
		inner.clone = in.clone.CloneOf(ctx, m.Module, m.Commit)
	}
	files, err := m.Files, refusal
	switch {
	case files != nil:
		err = nil
	case inner.clone != nil:
		files, err = f.readClone(ctx, inner, m.Commit)
	case refusal == nil:
		source := unit.Source{Kind: unit.Git, URL: address, Ref: m.Commit}
		if files, err = f.fetch(ctx, source); isRepositoryFault(err) {
			err = unit.Failed("%v. Push the commit there, or correct the address in `%s`", err, git.ModulesFile)
		}
	}
	if err != nil {
		return nil, err
	}
	return files.Opening(f.opener(ctx, inner)), nil
}

// admit says why a submodule is not read, wherever its files could be had.
func (s *submodules) admit(in superproject, m tree.Submodule) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch s.count++; {
	case in.depth >= maxSubmoduleDepth:
		return unit.Errored("it lies more than %d submodules deep, which is the limit", maxSubmoduleDepth)
	case s.count > maxSubmodules:
		return unit.Errored("the review reads more than %d submodules, which is the limit", maxSubmodules)
	case m.URL == "":
		return unit.Failed("`%s` gives no address for it", git.ModulesFile)
	case m.Update == "none":
		return unit.Skipped("it has `update = none`, so git does not check it out").
			WithRemedy("Remove that line from `" + git.ModulesFile + "`.")
	case m.Commit == "" && m.Files == nil:
		return unit.Skipped("it is not checked out, and a folder does not tell its commit").
			WithRemedy("Run `git submodule update --init`, or review two revisions of the git repository.")
	}
	return nil
}

// readClone reads a commit from the user's own copy of a submodule.
func (f *Fetcher) readClone(ctx context.Context, submodule superproject, commit string) (*tree.Tree, error) {
	f.onClose(submodule.clone.Close)
	if submodule.clone.SeemsUnpushed(ctx, commit) {
		f.submodules.note(fmt.Sprintf("The submodule `%s` was read from your copy, where no remote branch holds "+
			"commit %.12s. Push that commit, or the deployment will fail.", submodule.dir, commit))
	}
	files, err := tree.FromCommit(ctx, submodule.clone, commit, f.limits.FileSize)
	if err != nil {
		return nil, unit.Errored("your copy of it does not list commit %.12s", commit)
	}
	return files, nil
}

func (s *submodules) note(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.notes == nil {
		s.notes = map[string]bool{}
	}
	s.notes[text] = true
}

// explain makes the stop for a submodule that cannot be read.
func (in superproject) explain(m tree.Submodule, err error) *unit.Stop {
	stop, dir := unit.StopFor(err), path.Join(in.dir, m.Path)
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		stop.Status = unit.StatusError
	}
	name := "`" + dir + "`"
	if !in.top.Local() {
		name += " of " + credential.BareAddresses(in.top.String())
	}
	stop.Reason = fmt.Sprintf("the submodule %s cannot be read: %s", name, stop.Reason)
	if !in.top.Local() || stop.Status != unit.StatusFailed {
		return stop
	}
	stop.File = dir
	if fault, is := errors.AsType[git.ModulesError](err); is {
		stop.File, stop.Line = path.Join(in.dir, git.ModulesFile), fault.Line
	}
	return stop
}
