package github

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"strconv"

	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/vcs"
)

const queueQuery = `query($owner: String!, $name: String!, $branch: String!, $after: String) {
  repository(owner: $owner, name: $name) { mergeQueue(branch: $branch) {
    entries(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { pullRequest { number } headCommit { oid } }
    }
  } }
}`

type queuePage struct {
	Repository struct {
		// MergeQueue is nil for a branch without one.
		MergeQueue *struct {
			Entries struct {
				PageInfo pageInfo
				Nodes    []struct {
					PullRequest struct{ Number int }
					HeadCommit  struct{ OID string }
				}
			}
		}
	}
}

// Queue implements vcs.Forge.
func (c *Client) Queue(ctx context.Context, repo vcs.Repo, branch string) ([]vcs.QueueEntry, error) {
	s := c.session(repo)
	entries, _, err := s.queue(ctx, branch)
	if errors.Is(err, vcs.ErrForbidden) {
		// The query needs "Merge queues: read", which the token of a GitHub Actions job cannot have.
		return s.queueFromBranches(ctx, branch)
	}
	return entries, err
}

func (s session) queue(ctx context.Context, branch string) (entries []vcs.QueueEntry, exists bool, err error) {
	vars := variables{Owner: s.owner, Name: s.name, Branch: branch}
	for {
		data, err := graphQL[queuePage](ctx, s, queueQuery, vars)
		switch {
		case errors.Is(err, vcs.ErrUnsupported):
			return nil, false, nil // a server from before merge queues
		case err != nil, data.Repository.MergeQueue == nil:
			return nil, false, err
		}
		page := data.Repository.MergeQueue.Entries
		for _, node := range page.Nodes {
			entries = append(entries, vcs.QueueEntry{Number: node.PullRequest.Number, Commit: node.HeadCommit.OID})
		}
		if !page.PageInfo.HasNextPage {
			return entries, true, nil
		}
		vars.After = page.PageInfo.EndCursor
	}
}

// queueRef matches the branch of an entry. It names the target, the pull request and the commit that it is built on.
var queueRef = regexp.MustCompile(`^refs/heads/gh-readonly-queue/(.+)/pr-(\d+)-([0-9a-f]+)$`)

// queueFromBranches follows the queue's branches from the target's tip, which leaves out those of earlier queues.
// It cannot see an entry that has no commit yet.
func (s session) queueFromBranches(ctx context.Context, branch string) ([]vcs.QueueEntry, error) {
	refs, err := pages(func(page gh.ListOptions) ([]*gh.Reference, *gh.Response, error) {
		return s.Git.ListMatchingRefs(ctx, s.owner, s.name, &gh.ReferenceListOptions{
			Ref: "heads/gh-readonly-queue/" + branch + "/pr-", ListOptions: page,
		})
	})
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	builtOn := map[string][]vcs.QueueEntry{}
	for _, ref := range refs {
		if match := queueRef.FindStringSubmatch(ref.GetRef()); match != nil && match[1] == branch {
			number, _ := strconv.Atoi(match[2]) // digits only
			entry := vcs.QueueEntry{Number: number, Commit: ref.GetObject().GetSHA()}
			builtOn[match[3]] = append(builtOn[match[3]], entry)
		}
	}
	target, err := get[struct{ Commit struct{ SHA string } }](
		ctx, s.Client, "repos/"+s.owner+"/"+s.name+"/branches/"+url.PathEscape(branch),
	)
	if err != nil {
		return nil, err
	}
	return following(builtOn, target.Commit.SHA), nil
}

// following takes from builtOn the entries on top of a commit, each before those that are built on it. A commit
// has two while GitHub has yet to delete the branch of one that left.
func following(builtOn map[string][]vcs.QueueEntry, commit string) (entries []vcs.QueueEntry) {
	next := builtOn[commit]
	delete(builtOn, commit)
	for _, entry := range next {
		entries = append(append(entries, entry), following(builtOn, entry.Commit)...)
	}
	return entries
}
