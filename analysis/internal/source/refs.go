package source

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

var (
	commitPrefix = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	commitID     = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// refs maps the full names of a repository's refs to object ids.
type refs map[string]string

func parseRefs(listing []byte) refs {
	parsed := refs{}
	for line := range strings.Lines(string(listing)) {
		if columns := strings.Fields(line); len(columns) == 2 && commitPrefix.MatchString(columns[0]) {
			parsed[columns[1]] = columns[0]
		}
	}
	return parsed
}

// find returns the object id, perhaps a short one, that a source selects.
// Only an id ever reaches git, never the text that a repository wrote.
func (r refs) find(source unit.Source) (string, error) {
	if source.Ref == "" {
		var tags []string
		for _, name := range slices.Sorted(maps.Keys(r)) {
			if tag, isTag := strings.CutPrefix(name, "refs/tags/"); isTag {
				tags = append(tags, tag)
			}
		}
		tag, err := pickTag(tags, source.Range)
		return r["refs/tags/"+tag], err
	}
	branch := strings.TrimPrefix(source.Ref, "refs/heads/")
	for _, name := range []string{"refs/tags/" + source.Ref, "refs/remotes/origin/" + branch, "refs/heads/" + branch, source.Ref} {
		if id, found := r[name]; found {
			return id, nil
		}
	}
	if commitPrefix.MatchString(source.Ref) {
		return source.Ref, nil
	}
	return "", unit.Failed("it has no branch or tag named %s", source.Ref)
}

// openSelf reads the repository under review at another ref.
func (f *Fetcher) openSelf(ctx context.Context, source unit.Source) (*tree.Tree, error) {
	if f.self == nil {
		return nil, unit.Skipped("a folder has no other revisions").
			Until("Review two revisions of the git repository.")
	}
	commit, err := f.resolveSelf(ctx, source)
	switch {
	// A working clone often lacks tags and branches that the repository has.
	case isFault(err) && !f.self.Bare():
		return nil, unit.Skipped("this clone lacks that revision").Until(unit.FetchRefs)
	case err != nil:
		return nil, err
	}
	return f.commits.Get(ctx, commit, func() (*tree.Tree, error) {
		return tree.FromCommit(ctx, f.self, commit, f.limits.FileSize)
	})
}

func (f *Fetcher) resolveSelf(ctx context.Context, source unit.Source) (string, error) {
	known, err := f.selfRefs.Get(ctx, struct{}{}, func() (refs, error) {
		listing, err := f.self.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes/origin")
		return parseRefs(listing), err
	})
	if err != nil {
		return "", err
	}
	var revision string
	if source.Ref == "HEAD" || source.Ref == "" && source.Range == "" {
		if revision, err = f.self.DefaultBranch(ctx); err != nil {
			return "", unit.Skipped("its default branch is unknown").Until("Run `git remote set-head origin --auto`.")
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
