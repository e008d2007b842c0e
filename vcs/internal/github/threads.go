package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/vcs"
)

// Threads implements vcs.Forge. A thread's ID is that of its first comment, as
// in webhooks, and its Handle is the one that GraphQL knows it by.
func (c *Client) Threads(ctx context.Context, ref vcs.Ref) ([]vcs.Thread, error) {
	self, err := c.Account(ctx)
	if err != nil {
		return nil, err
	}
	s := c.session(ref.Repo)
	listed, err := s.reviewComments(ctx, ref.Number)
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	states, err := s.threadStates(ctx, ref.Number)
	if err != nil {
		return nil, err
	}
	var threads []vcs.Thread
	index := map[string]int{}
	for _, item := range listed {
		comment := threadComment(item, self)
		if _, started := index[comment.Thread]; !started {
			index[comment.Thread] = len(threads)
			state := states[comment.Thread]
			threads = append(threads, vcs.Thread{
				ID: comment.Thread, Handle: state.ID, Anchor: anchor(item),
				Outdated: state.IsOutdated, Resolved: state.IsResolved,
			})
		}
		thread := &threads[index[comment.Thread]]
		thread.Comments = append(thread.Comments, comment)
	}
	return threads, nil
}

func (s session) reviewComments(ctx context.Context, number int) ([]*gh.PullRequestComment, error) {
	return pages(func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return s.PullRequests.ListComments(ctx, s.owner, s.name, number, &gh.PullRequestListCommentsOptions{
			ListOptions: page,
		})
	})
}

func threadComment(comment *gh.PullRequestComment, self string) vcs.Comment {
	author := user(comment.GetUser())
	return vcs.Comment{
		ID: comment.GetID(), Thread: threadID(comment.GetID(), comment.GetInReplyTo()), Handle: comment.GetNodeID(),
		Author: author, Own: author.Login == self, Body: comment.GetBody(), Created: comment.GetCreatedAt().Time,
		Touched: !comment.GetUpdatedAt().Equal(comment.GetCreatedAt()),
	}
}

func threadID(comment, inReplyTo int64) string {
	return strconv.FormatInt(cmp.Or(inReplyTo, comment), 10)
}

func anchor(comment *gh.PullRequestComment) vcs.Anchor {
	a := vcs.Anchor{Path: comment.GetPath(), StartLine: comment.GetStartLine(), Line: comment.GetLine()}
	if a.Line == 0 {
		a.StartLine, a.Line = comment.GetOriginalStartLine(), comment.GetOriginalLine()
	}
	if comment.GetSide() == "LEFT" {
		a.Side = vcs.SideBase
	}
	return a
}

const threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved isOutdated comments(first: 1) { nodes { fullDatabaseId } } }
    }
  } }
}`

// threadState is what REST does not tell about a thread.
type threadState struct {
	ID                     string
	IsResolved, IsOutdated bool
	Comments               struct {
		Nodes []struct{ FullDatabaseID json.Number }
	}
}

type threadsPage struct {
	Repository struct {
		PullRequest struct {
			ReviewThreads struct {
				PageInfo pageInfo
				Nodes    []threadState
			}
		}
	}
}

// threadStates returns the state of each thread by the id of its first comment.
func (s session) threadStates(ctx context.Context, number int) (map[string]threadState, error) {
	states := map[string]threadState{}
	vars := variables{Owner: s.owner, Name: s.name, Number: number}
	for {
		data, err := graphQL[threadsPage](ctx, s, threadsQuery, vars)
		if err != nil {
			return nil, err
		}
		page := data.Repository.PullRequest.ReviewThreads
		for _, state := range page.Nodes {
			for _, first := range state.Comments.Nodes {
				states[first.FullDatabaseID.String()] = state
			}
		}
		if !page.PageInfo.HasNextPage {
			return states, nil
		}
		vars.After = page.PageInfo.EndCursor
	}
}

// Reply implements vcs.Forge.
func (c *Client) Reply(ctx context.Context, ref vcs.Ref, thread, body string) error {
	first, err := strconv.ParseInt(thread, 10, 64)
	if err != nil {
		return fmt.Errorf("thread %q: %w", thread, vcs.ErrNotFound)
	}
	s := c.session(ref.Repo)
	_, _, err = s.PullRequests.CreateCommentInReplyTo(ctx, s.owner, s.name, ref.Number, body, first)
	return err
}

// Resolve implements vcs.Forge.
func (c *Client) Resolve(ctx context.Context, ref vcs.Ref, thread vcs.Thread, resolved bool) error {
	mutation := "unresolveReviewThread"
	if resolved {
		mutation = "resolveReviewThread"
	}
	query := `mutation($thread: ID!) { ` + mutation + `(input: {threadId: $thread}) { thread { id } } }`
	_, err := graphQL[struct{}](ctx, c.session(ref.Repo), query, variables{Thread: thread.Handle})
	if errors.Is(err, vcs.ErrForbidden) {
		return fmt.Errorf("%w: resolving a thread needs write access to the repository's contents", vcs.ErrUnsupported)
	}
	return err
}
